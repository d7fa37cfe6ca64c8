"""Skips, the stem and the head, clipping, and degrees and labels as inputs."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from commands import (
    STOPPED,
    launch,
    load_tensors,
    logits,
    losses,
    model_bytes,
    refused,
    run,
    save_tensors,
    small_arrays,
    small_dataset,
    summary,
    tensor_bytes,
)

EVERYTHING = "--stem --head --skip linear --degree-input --label-input 0.5 --norm batch --clip 0.1"
RANDOM = np.random.default_rng(2)
LABELS = {
    "classes": np.arange(40) % 3,
    "numbers": RANDOM.normal(50, 9, (40, 2)),
    "several": RANDOM.integers(0, 2, (40, 3)),
}


def test_every_addition_computes_what_the_manual_says():
    small_dataset()
    flags = f"{EVERYTHING} --norm none --layers 1 --hidden 5 --normalize none --epochs 3"
    run(f"train data.h5 -o run {flags}")
    saved, arrays = load_tensors("run/model.safetensors"), small_arrays()
    sources, targets = arrays["edge_index"]

    def linear(name, rows):
        return rows @ saved[f"{name}.weight"].T + saved.get(f"{name}.bias", 0)

    degrees = np.log1p([np.bincount(ends, minlength=40) for ends in [targets, sources]]).T
    shown = np.isin(np.arange(40), arrays["train_idx"])[:, None]
    labels = np.hstack([np.eye(3)[arrays["y"]] * shown, shown])
    stem = linear("stem", arrays["x"]) + linear("degree_input", degrees)
    stem += linear("label_input", labels)
    sums = np.zeros((40, 5))
    np.add.at(sums, targets, stem[sources])
    means = sums / np.bincount(targets, minlength=40).clip(1)[:, None]
    hidden = linear("convs.0.lin_l", means) + linear("convs.0.lin_r", stem)
    expected = linear("head", (hidden + linear("skips.0", stem)).clip(0))
    assert logits(ranks=3) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("features", [{}, {"x": None}])
def test_additions_are_the_same_on_any_ranks_and_resume_and_repeat(features):
    small_dataset(**features)
    command = f"train data.h5 {EVERYTHING} --layers 3 --hidden 6 --dropout 0.3 --epochs 6"
    run(f"{command} -o run")
    run(f"{command} -o three", ranks=3)
    assert losses("three") == pytest.approx(losses(), rel=1e-4)
    assert launch(f"{command} -o halves --time-limit 0").returncode == STOPPED
    run("train data.h5 -o halves --resume")
    run("train --config run/config.toml -o again")
    assert model_bytes("halves") == model_bytes("again") == model_bytes()
    assert tomllib.loads(Path("run/config.toml").read_text())["layers"] == 3
    settings = summary()["settings"]
    assert [settings[key] for key in ["model", "layers", "hidden", "norm"]] == [
        "sage",
        3,
        6,
        "batch",
    ]
    run("train data.h5 -o more --init-weights run --epochs 0")
    assert tensor_bytes("more") == tensor_bytes()
    refused("train data.h5 -o other --init-weights run --head=false", "--head true")
    refused("train data.h5 -o run --resume --label-input 0.2", "--label-input 0.5")


@pytest.mark.parametrize("kind", LABELS)
def test_held_out_labels_change_no_logit(kind):
    labels = LABELS[kind]
    changed = np.concatenate([labels[:20], np.roll(labels[20:], 1, axis=0)])
    found = []
    for name, own in {"data": labels, "changed": changed}.items():
        small_dataset(name, y=own)
        run(f"train {name}.h5 -o run --force --label-input 0.5 --epochs 5", ranks=2)
        found.append(logits(data=f"{name}.h5"))
    assert (found[0] == found[1]).all()
    small_dataset("other", y=np.concatenate([np.roll(labels[:20], 1, axis=0), labels[20:]]))
    assert (logits(data="other.h5") != found[0]).any()


def test_without_a_split_every_given_label_is_read():
    small_dataset()
    run("train data.h5 -o run --label-input 0.5 --epochs 5")
    unsplit = dict.fromkeys(["train_idx", "valid_idx", "test_idx"])
    small_dataset("known", y=np.where(np.arange(40) < 20, LABELS["classes"], -1), **unsplit)
    assert (logits(data="known.h5") == logits()).all()
    refused("evaluate run known.h5", "split")
    small_dataset("bare", y=None, **unsplit)
    assert "has no labels" in run("predict run bare.h5 -o bare.csv").stderr


def test_clipping_scales_the_whole_gradient_before_the_decay():
    """Adam's first step has the sign of the clipped gradient plus the decay."""
    small_dataset()
    weight, bias = RANDOM.normal(size=(3, 3)) / 4, RANDOM.normal(size=3)
    save_tensors("start.safetensors", {"lins.0.weight": weight, "lins.0.bias": bias})
    flags = "--model linear --layers 1 --init-weights start.safetensors --epochs 1 --eval-every 0"
    run(f"train data.h5 -o run {flags} --clip 1e-8 --weight-decay 1e-8 --lr 1", ranks=2)
    x, y = small_arrays()["x"][:20], LABELS["classes"][:20]
    shares = np.exp(x @ weight.T + bias)
    errors = (shares / shares.sum(1, keepdims=True) - np.eye(3)[y]) / 20
    norm = np.sqrt(np.sum((errors.T @ x) ** 2) + np.sum(errors.sum(0) ** 2))
    gradient = errors.T @ x / norm + weight  # In units of Adam's epsilon.
    expected = weight - gradient / (np.abs(gradient) + 1)
    assert load_tensors("run/model.safetensors")["lins.0.weight"] == pytest.approx(
        expected, abs=1e-4
    )


def test_residual_is_short_for_a_skip_and_keeps_its_precedence():
    small_dataset()
    Path("linear.toml").write_text('skip = "linear"')
    run("train data.h5 -o run --epochs 1 --skip identity")
    run("train data.h5 -o short --epochs 1 --config linear.toml --residual")
    assert model_bytes("short") == model_bytes()
    refused("train data.h5 -o other --residual --skip linear", "short for")


def test_inputs_that_cannot_work_are_refused():
    small_dataset()
    command = "train data.h5 -o run --label-input"
    refused(f"{command} 1", "below 1")
    refused(f"{command} 0.5 --model linear", "ignores the edges")
    refused(f"{command} 0.5 --exchange delayed", "delayed")
    run("import data --task links --split 0.8,0.1,0.1 -o data.h5 --force")
    refused(f"{command} 0.5", "labels of nodes")
    refused("train data.h5 -o run --alpha 0.2", "appnp")
