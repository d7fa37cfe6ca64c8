"""Losses and metrics against NumPy and scikit-learn."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from commands import (
    ROOT,
    losses,
    metrics,
    refused,
    run,
    save_tensors,
    small_dataset,
    summary,
    table,
)
from scipy.special import expit, log_softmax
from sklearn import metrics as reference

NODES = 300
TRAIN, VALID = np.arange(NODES // 2), np.arange(NODES // 2, NODES - 2)


def train_identity(logits, labels, flags="", ranks=None):
    """The model's logits are the features, and it does not learn."""
    small_dataset(nodes=NODES, x=logits, y=labels)
    width = logits.shape[1]
    weights = {
        "convs.0.lin_l.weight": np.zeros((width, width)),
        "convs.0.lin_l.bias": np.zeros(width),
        "convs.0.lin_r.weight": np.eye(width),
    }
    save_tensors("identity.safetensors", weights)
    model = "--layers 1 --lr 0 --epochs 1 --init-weights identity.safetensors"
    return run(f"train data.h5 -o run {model} {flags}", ranks)


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize("classes", [2, 4])
def test_classes_with_ties(classes, ranks):
    random = np.random.default_rng(classes)
    labels = np.minimum(random.integers(0, classes + 2, NODES), classes - 1)
    # A few different rows, so that many scores tie exactly.
    logits = random.normal(size=(12, classes)).astype(np.float32)[
        random.integers(0, 9, NODES) + labels
    ]
    train_identity(logits, labels, "--metric pr-auc --class-weights balanced", ranks)

    log_chances = log_softmax(logits.astype(float), axis=1)
    weights = (1 / np.bincount(labels[TRAIN]))[labels[TRAIN]]
    assert losses() == pytest.approx(
        [-np.average(log_chances[TRAIN, labels[TRAIN]], weights=weights)]
    )
    truth, predicted = labels[VALID], logits[VALID].argmax(1)
    ranked = np.eye(classes)[truth], log_chances[VALID]
    if classes == 2:
        ranked = truth, log_chances[VALID, 1]
    expected = {
        "accuracy": reference.accuracy_score(truth, predicted),
        "f1-micro": reference.f1_score(truth, predicted, average="micro"),
        "f1-macro": reference.f1_score(truth, predicted, average="macro"),
        "roc-auc": reference.roc_auc_score(*ranked),
        "pr-auc": reference.average_precision_score(*ranked),
    }
    scores = summary()["scores"]["valid"]
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-12)
    assert (summary()["metric"], summary()["valid"]) == ("pr-auc", scores["pr-auc"])
    precision, recall, *_ = reference.precision_recall_fscore_support(
        truth, predicted, zero_division=0
    )
    assert [own["precision"] for own in scores["per_class"]] == pytest.approx(precision)
    assert [own["recall"] for own in scores["per_class"]] == pytest.approx(recall)


@pytest.mark.parametrize("ranks", [None, 3])
def test_several_labels_with_a_constant_column_and_a_tied_one(ranks):
    random = np.random.default_rng(0)
    labels = (random.random((NODES, 4)) < [0.2, 0.5, 0.7, 0]).astype(float)
    logits = (labels + random.integers(-2, 2, labels.shape)).astype(np.float32)
    logits[:, 2] = 1
    labels[5, 1] = np.nan
    train_identity(logits, labels, "--class-weights 3,1,0.5,2", ranks)

    chances = expit(logits.astype(float))
    terms = [3, 1, 0.5, 2] * labels * np.log(chances) + (1 - labels) * np.log(1 - chances)
    assert losses() == pytest.approx([-np.nanmean(terms[TRAIN])])
    truth, predicted = labels[VALID], logits[VALID] > 0
    expected = {
        "accuracy": reference.accuracy_score(truth, predicted),
        "f1-micro": reference.f1_score(truth, predicted, average="micro"),
        "f1-macro": reference.f1_score(truth, predicted, average="macro", zero_division=0),
        "roc-auc": reference.roc_auc_score(truth[:, :3], logits[VALID, :3]),
        "pr-auc": reference.average_precision_score(truth[:, :3], logits[VALID, :3]),
        "classes_without_auc": 1,
    }
    scores = summary()["scores"]["valid"]
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-12)
    assert scores["per_class"][2]["roc-auc"] == 0.5
    assert summary()["metric"] == "f1-micro"

    run("predict run data.h5 -o out.csv", ranks)
    for row, own in zip(table("out.csv"), logits, strict=True):
        assert row["prediction"] == ";".join(str(task) for task in np.flatnonzero(own > 0))
        assert float(row["probability_1"]) == pytest.approx(expit(own[1]), abs=1e-6)


def test_a_rare_class_is_not_hidden_by_accuracy():
    labels = (np.arange(2000) % 100 == 0).astype(int)
    small_dataset(nodes=2000, x=np.stack([labels, np.ones(2000)], 1), y=labels)
    flags = "--model linear --layers 1 --epochs 100 --eval-every 100 --metric accuracy"
    flags += " --normalize none"
    warning = run(f"train data.h5 -o plain {flags}").stderr
    assert 'only one class, "0"' in warning
    assert summary("plain")["valid"] > 0.98
    assert summary("plain")["scores"]["valid"]["per_class"][1]["recall"] == 0
    assert (
        "one class" not in run(f"train data.h5 -o run {flags} --class-weights balanced", 3).stderr
    )
    scores = summary()["scores"]["valid"]
    assert (scores["f1-macro"], scores["pr-auc"]) == pytest.approx((1, 1))


def test_patience_ends_the_run_and_keeps_the_best_epoch():
    small_dataset(nodes=200)
    run("train data.h5 -o run --epochs 500 --eval-every 2 --patience 6", ranks=2)
    best = max((line for line in metrics() if "valid" in line), key=lambda line: line["valid"])
    assert summary()["stopped_early"]
    assert len(metrics()) == summary()["epochs"] == best["epoch"] + 6
    assert summary()["scores"]["valid"]["accuracy"] == best["valid"]


@pytest.mark.parametrize("density", [0.1, 1])
@pytest.mark.parametrize("kind", ["row", "standard"])
def test_normalising_equals_importing_normalised_features(kind, density):
    random = np.random.default_rng(0)
    features = (random.normal(5, 9, (40, 30)) * (random.random((40, 30)) < density)).astype(
        np.float32
    )
    features[:, 0] = 0.1 * (density == 1)
    exact = features.astype(float)
    if kind == "row":
        scaled = exact / np.maximum(np.abs(exact).sum(1, keepdims=True), 1e-30)
    else:
        scaled = (exact - exact.mean(0)) / np.where(exact.std(0) > 1e-9, exact.std(0), 1)
    small_dataset(x=features)
    small_dataset("scaled", x=scaled)
    run(f"train data.h5 -o run --epochs 3 --normalize {kind}", ranks=3)
    run("train scaled.h5 -o other --epochs 3 --normalize none")
    assert losses() == pytest.approx(losses("other"), rel=1e-4)


def test_requests_that_the_data_cannot_meet():
    small_dataset("unvalidated", valid_idx=None)
    refused("train unvalidated.h5 -o run --patience 5", "no validation nodes")
    small_dataset(valid_idx=np.array([21, 24]))
    refused("train data.h5 -o run --patience 5 --eval-every 0", "--eval-every")
    refused("train data.h5 -o run --metric roc-auc", "all 2 are alike", ranks=2)
    refused("train data.h5 -o run --class-weights 1,2", "2 weights", "3 classes")
    refused("train data.h5 -o run --class-weights 1,-2,1", '"-2"')
    small_dataset(
        "signed", edge_index=np.array([[0, 4, 1], [1, 2, 0]]), edge_weight=np.array([1, -3, 2])
    )
    refused("train signed.h5 -o run --model gcn", 'from "4" to "2" weighs -3', ranks=2)


def test_minesweeper_is_within_a_point_of_pyg(shared):
    run(f"import {shared}/data/labelled/minesweeper.npz --undirected -o data.h5")
    run("train data.h5 -o run --model sage --layers 3 --hidden 64 --metric roc-auc")
    assert summary()["test"] == pytest.approx(0.910, abs=0.01)


def test_the_plot_shows_each_runs_name_as_text():
    small_dataset()
    run("train data.h5 -o _a$x^$ --epochs 6")
    run("train data.h5 -o unfinished --epochs 3 --eval-every 0")
    Path("unfinished/summary.json").unlink()
    with open("unfinished/metrics.jsonl", "a") as log:
        log.write('{"epoch": 4, "lo')
    plot = [
        sys.executable,
        ROOT / "scripts/plot.py",
        "-o",
        "runs.svg",
    ]
    subprocess.run([*plot, "_a$x^$", "unfinished"], check=True, timeout=120)
    assert Path("runs.svg").read_text().count(">_a$x^$<") == 2
    failed = subprocess.run([*plot, "unfinished"], capture_output=True, text=True, timeout=120)
    assert (failed.returncode, "--force" in failed.stderr) == (2, True)
