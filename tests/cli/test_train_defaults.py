"""What train does with no flags: scaling, the saved epoch, edge weights and resumed settings."""

import json
from pathlib import Path

import numpy as np
import pytest
from commands import (
    load_tensors,
    losses,
    metrics,
    model_bytes,
    refused,
    report,
    run,
    small_arrays,
    small_dataset,
    summary,
)

RANDOM = np.random.default_rng(2)
FLAGS = (RANDOM.random((40, 50)) < 0.5).astype(float)
EMBEDDING = RANDOM.normal(0.3, 0.5, (40, 50))
YEARS = RANDOM.integers(1990, 2020, (40, 1)).astype(float)
WORDS = (RANDOM.random((40, 400)) < 0.02).astype(float)
RARE_AMOUNTS = np.where(np.arange(40)[:, None] % 8 == 0, YEARS, 0)


def standard(columns):
    return (columns - columns.mean(0)) / columns.std(0)


SCALINGS = {
    "few columns": ([EMBEDDING[:, :5], FLAGS], [standard(EMBEDDING[:, :5]), FLAGS]),
    "an embedding": ([EMBEDDING], [EMBEDDING]),
    "a year beside an embedding": ([EMBEDDING, YEARS], [EMBEDDING, standard(YEARS)]),
    "many large columns": ([1e3 * EMBEDDING], [standard(EMBEDDING)]),
    "many tiny columns": ([1e-7 * EMBEDDING], [standard(EMBEDDING)]),
    "a year beside words": ([WORDS, YEARS], [WORDS, standard(YEARS)]),
    "a sparse amount": (
        [WORDS, RARE_AMOUNTS],
        [WORDS, RARE_AMOUNTS / np.sqrt((RARE_AMOUNTS**2).mean())],
    ),
}


@pytest.mark.parametrize(
    ("case", "ranks"), [(case, None) for case in SCALINGS] + [("a year beside words", 3)]
)
def test_columns_are_scaled_where_that_helps(case, ranks):
    given, scaled = SCALINGS[case]
    small_dataset(x=np.hstack(given))
    small_dataset("scaled", x=np.hstack(scaled))
    run("train data.h5 -o run --epochs 3", ranks)
    run("train scaled.h5 -o other --epochs 3 --normalize none")
    assert losses() == pytest.approx(losses("other"), rel=1e-4)


@pytest.mark.parametrize("ranks", [None, 3])
def test_the_unit_of_edge_features_does_not_matter(ranks):
    amounts = RANDOM.normal(size=(160, 2))
    small_dataset(edge_attr=amounts)
    small_dataset("cents", edge_attr=1e6 * amounts + 5e6)
    run("train data.h5 -o run --model edge --epochs 3")
    run("train cents.h5 -o other --model edge --epochs 3", ranks)
    assert losses("other") == pytest.approx(losses(), rel=1e-4)


@pytest.mark.parametrize(
    ("model", "ranks"), [("sage", None), ("sage", 3), ("sage-gcn", 2), ("gin", None), ("rgcn", 3)]
)
def test_a_weight_counts_as_that_many_edges(model, ranks):
    edges = small_arrays()["edge_index"]
    counts, types = np.arange(160) % 4 + 1, np.arange(160) % 2
    small_dataset(edge_weight=counts, edge_type=types)
    small_dataset("repeated", edge_index=edges.repeat(counts, 1), edge_type=types.repeat(counts))
    run(f"train data.h5 -o run --model {model} --epochs 3", ranks)
    run(f"train repeated.h5 -o other --model {model} --epochs 3")
    assert losses() == pytest.approx(losses("other"), rel=1e-4)


@pytest.mark.parametrize(("unit", "ranks"), [(2**13, None), (2**-20, 3)])
def test_a_plain_sum_forgets_a_far_unit_of_weights(unit, ranks):
    weights = np.linspace(0.2, 1.8, 160)
    small_dataset(edge_weight=weights)
    small_dataset("far", edge_weight=unit * weights)
    run("train data.h5 -o run --model gin --epochs 3")
    run("train far.h5 -o other --model gin --epochs 3", ranks)
    assert losses("other") == pytest.approx(losses(), rel=1e-4)
    run("predict run data.h5 -o run.csv --logits run.npy")
    run("predict other far.h5 -o other.csv --logits other.npy")
    assert np.load("other.npy") == pytest.approx(np.load("run.npy"), abs=1e-4)


@pytest.mark.parametrize("ranks", [None, 3])
def test_gcn_takes_one_edge_feature_as_weights(ranks):
    weights = np.linspace(0.1, 5, 160)
    small_dataset(edge_weight=weights)
    small_dataset("attributed", edge_attr=weights[:, None])
    run("train data.h5 -o run --model gcn --epochs 3")
    run("train attributed.h5 -o other --model gcn --epochs 3", ranks)
    assert losses("other") == pytest.approx(losses(), rel=1e-5)


def test_constant_features_are_no_features():
    small_dataset(x=np.ones((40, 3)))
    small_dataset("bare", x=None)
    run("train data.h5 -o run --epochs 3", ranks=2)
    run("train bare.h5 -o other --epochs 3")
    assert losses() == pytest.approx(losses("other"), rel=1e-5)


@pytest.mark.parametrize("ranks", [None, 3])
def test_training_nodes_must_hear_something(ranks):
    small_dataset(edge_index=np.array([[*range(20), 3], [*range(20, 40), 3]]))
    refused("train data.h5 -o run", "direction", "--undirected", ranks=ranks)
    run("train data.h5 -o run --model linear --epochs 1", ranks)


@pytest.mark.parametrize("ranks", [None, 2])
def test_equal_scores_go_to_the_lower_validation_loss(ranks):
    small_dataset(x=np.eye(3)[np.arange(40) % 3])
    run("train data.h5 -o run --model linear --epochs 60 --eval-every 1", ranks)
    perfect = [line for line in metrics() if line["valid"] == 1]
    assert len(perfect) > 10
    assert summary()["best_epoch"] == min(perfect, key=lambda line: line["valid_loss"])["epoch"]
    assert summary()["best_epoch"] > perfect[0]["epoch"]


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_rare_class_is_chosen_by_ranking(ranks):
    labels = (np.arange(2000) % 50 == 0).astype(int)
    noisy = labels + np.random.default_rng(0).normal(0, 0.4, 2000)
    small_dataset(nodes=2000, x=noisy[:, None], y=labels)
    run("train data.h5 -o run --epochs 30", ranks)
    assert summary()["metric"] == "roc-auc"
    assert summary()["valid"] > 0.85


@pytest.mark.parametrize("ranks", [None, 2])
def test_starting_weights_compete(ranks):
    small_dataset(x=np.eye(3)[np.arange(40) % 3])
    run("train data.h5 -o good --epochs 60")
    run("train data.h5 -o run --init-weights good --epochs 2 --lr 30", ranks)
    assert (summary()["best_epoch"], summary()["valid"]) == (0, 1)
    for name, tensor in load_tensors("good/model.safetensors").items():
        assert (load_tensors("run/model.safetensors")[name] == tensor).all()


@pytest.mark.parametrize("model", ["sage", "gcn", "gin"])
def test_batch_norm_saves_the_same_model_on_any_ranks(model):
    small_dataset()
    flags = f"--model {model} --layers 3 --hidden 8 --norm batch --activation gelu --epochs 20"
    run(f"train data.h5 -o run {flags} --eval-every 0")
    run(f"train data.h5 -o other {flags} --eval-every 0", ranks=3)
    other = load_tensors("other/model.safetensors")
    for name, tensor in load_tensors("run/model.safetensors").items():
        assert other[name] == pytest.approx(tensor, rel=1e-3, abs=1e-4), name


@pytest.mark.parametrize("norm", ["batch", "layer"])
def test_a_variance_that_overflows_stops_the_run(norm):
    small_dataset(x=1e25 * EMBEDDING)
    refused(f"train data.h5 -o run --norm {norm} --normalize none", "epoch 1", code=1)


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_resumed_run_keeps_its_settings(ranks):
    small_dataset()
    flags = "--model gat --heads 2 --hidden 8 --layers 3 --lr 0.03 --dropout 0.2 --seed 4"
    flags += " --class-weights balanced --metric f1-macro --normalize row --eval-every 2"
    run(f"train data.h5 -o whole {flags} --epochs 8", ranks)
    run(f"train data.h5 -o run {flags} --epochs 4", ranks)
    run("train data.h5 -o run --resume --epochs 8", ranks)
    assert model_bytes() == model_bytes("whole")
    assert summary()["settings"] == summary("whole")["settings"]


def test_the_summary_says_what_made_the_run():
    small_dataset()
    run("train data.h5 -o run --epochs 1 --seed 7 --lr 0.25")
    made = json.loads(Path("run/summary.json").read_text())
    assert made["seed"] == 7
    assert made["version"].split("+")[0] in run("--version").stdout
    assert made["dataset_fingerprint"] == report("info data.h5")["fingerprint"]
    assert float(made["settings"]["lr"]) == 0.25
