"""Layers that users write as formulas."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from commands import (
    load_tensors,
    losses,
    model_bytes,
    refused,
    report,
    run,
    save_tensors,
    small_dataset,
    summary,
)

GATED = """epochs = 6

[[layer]]
width = 6
formula = '''
# A comment, and a line that goes on.
gate = sigmoid(linear(x, 'gate'))
gate * batch_norm(linear(mean(x), 'near'), 'norm') +
    (1 - gate) * linear(dropout(x), "own", bias=False)
'''

[[layer]]
width = 6
formula = "0.9 * gcn(gcn(x)) + 0.1 * h1"

[[layer]]
dropout = 0.1
formula = "linear(dropout(concat(h1, h2, sum(h2))), 'out')"
"""


def test_pytorchs_weights_give_pytorchs_losses(shared):
    folder = shared / "parity/formula"
    expected = json.loads((folder / "case.json").read_text())
    run(f"import {shared}/parity/graph -o data.h5")
    flags = f"--config {folder}/model.toml --init-weights {folder}/init.safetensors"
    run(f"train data.h5 -o run {flags} {expected['flags']}", ranks=3)
    assert losses() == pytest.approx(expected["losses"], rel=1e-4)
    assert set(load_tensors("run/model.safetensors")) == set(
        load_tensors(folder / "init.safetensors")
    )


@pytest.mark.parametrize("flags", ["--exchange delayed --delay 2 --wire int8", "--precision mixed"])
def test_a_formula_resumes_repeats_and_predicts(flags):
    small_dataset()
    Path("m.toml").write_text(GATED)
    run("partition data.h5 --parts 3 -o parts")
    run(f"train parts -o whole --config m.toml {flags}", ranks=3)
    run(f"train parts -o run --config m.toml {flags} --epochs 3", ranks=3)
    run("train parts -o run --resume --epochs 6", ranks=3)
    run("train --config run/config.toml -o again", ranks=3)
    assert model_bytes() == model_bytes("whole") == model_bytes("again")
    assert summary()["settings"]["dropout"] == [0.5, 0.5, 0.1]
    run("predict run data.h5 -o one.csv --logits one.npy --embeddings embeddings.npy")
    run("predict run parts -o three.csv --logits three.npy", ranks=3)
    assert np.load("three.npy") == pytest.approx(np.load("one.npy"), abs=1e-5)
    assert np.load("embeddings.npy").shape == (40, 6)
    assert report("info run")["layers"][1]["formula"] == "0.9 * gcn(gcn(x)) + 0.1 * h1"
    Path("m.toml").write_text(GATED.replace("0.9", "0.8"))
    refused("train parts -o run --config m.toml --resume", "--formula 0.9 *", "0.8 *", ranks=3)


def test_a_formula_with_sages_weights_is_sage():
    small_dataset(edge_weight=np.arange(1.0, 161) / 80)
    run("train data.h5 -o sage --epochs 3")
    formula = "linear(mean(x),'lin_l')+linear(x,'lin_r',bias=false)"
    run(f"train data.h5 -o run --epochs 3 --formula {formula}")
    assert losses() == losses("sage")
    assert tomllib.loads(Path("run/config.toml").read_text())["formula"] == formula
    run("train data.h5 -o more --epochs 1 --init-weights run")
    run("train data.h5 -o plain --epochs 1 --config run/config.toml --model gcn")


def test_another_programs_layer_norm_in_a_formula_takes_each_node():
    small_dataset()
    flags = "--layers 1 --formula linear(layer_norm(x,'n'),'w') --normalize none"
    run(f"train data.h5 -o run {flags} --epochs 2")
    save_tensors("plain.safetensors", load_tensors("run/model.safetensors"))
    run(f"train data.h5 -o adopted {flags} --epochs 0 --init-weights plain.safetensors")
    assert load_tensors("adopted/model.safetensors")["convs.0.n.weight"].shape == (3,)


def write_second_layer(formula, first="type = 'linear'\nwidth = 4"):
    Path("m.toml").write_text(f"[[layer]]\n{first}\n[[layer]]\nformula = '''\n{formula}\n'''\n")


def test_a_fault_is_reported_once_with_its_place():
    small_dataset()
    write_second_layer("near = mean(x)\nlinear(near, 'a') + meen(x)")
    phrases = ["m.toml, line 7", "layer 2, line 2, column 21", '"meen"', "mean mean?"]
    refused("train data.h5 -o run --config m.toml", *phrases, ranks=2)
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("formula", "changes", "phrases"),
    [
        ("linear(h0, 'a')", {}, ["output of layer 1", "h1"]),
        ("linear(concat(h0, x), 'a')", {"x": None}, ["--random-features"]),
    ],
)
def test_a_model_that_cannot_work_is_refused(formula, changes, phrases):
    small_dataset(**changes)
    write_second_layer(formula)
    refused("train data.h5 -o run --config m.toml", *phrases)


def test_a_formula_needs_its_type_and_some_weights():
    small_dataset()
    refused("train data.h5 -o run --layers 1 --formula mean(x)", "no weights")
    refused("train data.h5 -o run --model formula", "--formula")
    refused("train data.h5 -o run --model gcn --formula x", "gcn", "not both")
    write_second_layer("linear(x, 'a')", "type = 'gcn'\nformula = 'x'")
    refused("train data.h5 -o run --config m.toml", "line 3", "not both")
    write_second_layer("linear(x, 'a')")
    Path("m.toml").write_text(Path("m.toml").read_text() + "dropout = 0.3")
    refused("train data.h5 -o run --config m.toml", "line 8", "last layer")


def test_a_plan_shows_what_is_hoisted_fused_and_shared():
    small_dataset()
    command = "train data.h5 --dry-run --plan --layers 3 --hidden 8"
    plan = report(command)["plan"]
    assert plan in run(command).stdout
    setup, training, evaluation = plan.split("\n\n")[:3]
    assert "mean of 3 columns" in setup
    assert "convs.0.lin_r.weight, add convs.0.lin_l.bias, relu, dropout 0.5" in training
    assert "into training nodes" in training
    assert "dropout" not in evaluation
    assert "gradient" not in evaluation
    assert len(re.findall(r"iB  s\d", plan)) == 5
    refused("train data.h5 -o run --plan", "--dry-run")
