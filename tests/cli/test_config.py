import tomllib
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT, losses, model_bytes, refused, run, small_dataset, summary

RECIPES = ROOT / "recipes"


def saved(folder="run"):
    return tomllib.loads(Path(folder, "config.toml").read_text())


def test_a_file_equals_its_flags_and_flags_override_it():
    small_dataset()
    Path("m.toml").write_bytes(
        b'\xef\xbb\xbfdata = "data.h5"\r\nModel = "GCN"\r\nweight_decay = 5e-4\r\nepochs = 9\r\n'
        b'class-weights = [1, 2.5, 3]\r\nexchange = "delayed"\r\ndelay = 3\r\n'
    )
    run("train --config m.toml -o run --epochs 3 --exchange exact")
    run("train data.h5 -o other --model gcn --weight-decay 5e-4 --epochs 3 --class-weights 1,2.5,3")
    assert losses() == losses("other")
    assert saved() == saved("other")


def test_the_saved_configuration_reruns_from_anywhere(monkeypatch):
    name = "it's\"odd\\"
    small_dataset(name)
    flags = f"--epochs 4 --lr .02 --seed {2**63 - 1} --exchange delayed --delay-output --threads 1"
    run(f"train {name}.h5 -o run {flags}", ranks=2)
    assert [saved()[key] for key in ["hidden", "lr", "delay", "delay-output"]] == [
        64,
        0.02,
        5,
        True,
    ]
    monkeypatch.chdir("run")
    run("train --config config.toml -o again", ranks=2)
    assert model_bytes("again") == model_bytes(".")


@pytest.mark.parametrize(
    ("line", "phrases"),
    [
        ("dropuot = 0.1", ['"dropuot"', "mean dropout?"]),
        ("learning_rate = 0.1", ["mean lr?"]),
        ("dropout = 1.5", ['"1.5"', "below 1"]),
        ("model = gcn", ["in quotes"]),
        ("[training]\nlr = 1", ["[heading]"]),
        ("epochs = 2", ["twice"]),
    ],
)
def test_a_bad_line_is_named(line, phrases):
    small_dataset()
    Path("m.toml").write_text(f"EPOCHS = 1\n{line}\n")
    refused("train data.h5 -o run --config m.toml", "m.toml, line 2", *phrases, ranks=2)


def test_a_users_own_file_in_the_run_folder_is_kept():
    small_dataset()
    Path("run").mkdir()
    Path("run/config.toml").write_text("epochs = 1 # mine")
    refused("train data.h5 -o run", "config.toml", "--force")
    refused("train data.h5 -o run --config run/config.toml --force", "config.toml is the input")


def test_the_cora_recipe_learns(shared):
    run(f"import {shared}/data/labelled/cora-planetoid.npz --undirected -o cora.h5")
    run(f"train cora.h5 -o run --config {RECIPES}/cora-gcn.toml")
    assert summary()["test"] > 0.8


LISTED = """epochs = 3
dropout = 0.25
heads = 2

[[layer]]
type = "gat"
width = 6
activation = "elu"

[[layer]]
Model = "GIN"
hidden = 5
norm = "batch"
dropout = 0
residual = true

[[layer]]
type = "linear"
"""


def test_listed_layers_take_flags_then_their_own_settings_then_the_files():
    small_dataset()
    Path("m.toml").write_text(LISTED)
    run("train data.h5 -o run --config m.toml --activation gelu")
    shared = {"norm": "none", "activation": "gelu", "dropout": 0.25, "skip": "none"}
    assert saved()["layer"] == [
        shared | {"type": "gat", "width": 6, "heads": 2, "attention-dropout": 0.25},
        shared | {"type": "gin", "width": 5, "norm": "batch", "dropout": 0, "skip": "identity"},
        {"type": "linear", "skip": "none"},
    ]
    run("train --config run/config.toml -o again")
    assert model_bytes("again") == model_bytes("run")
    run("predict run data.h5 -o out.csv --embeddings embeddings.npy")
    assert np.load("embeddings.npy").shape == (40, 5)
    run("train data.h5 -o plain --config m.toml --model gcn")
    assert [layer["type"] for layer in saved("plain")["layer"]] == ["gcn"] * 3
    refused("train data.h5 -o other --config m.toml --layers 2", "lists 3")


@pytest.mark.parametrize(
    ("line", "phrases"),
    [
        ("widht = 3", ["line 19", "mean width?"]),
        ("lr = 0.1", ["line 19", "above the first [[layer]]"]),
        ("bases = 2", ["line 19", "linear", "rgcn"]),
        ("dropout = 0.1", ["line 19", "last layer"]),
        ("width = 0", ["line 19", "whole number"]),
        ("width = 8", ["8", "3 classes"]),
    ],
)
def test_a_bad_line_of_a_layer_is_named(line, phrases):
    small_dataset()
    Path("m.toml").write_text(f"{LISTED}{line}\n")
    refused("train data.h5 -o run --config m.toml", *phrases)


def test_every_recipe_runs():
    small_dataset(edge_type=np.arange(160) % 2)
    run("import data -o links.h5 --task links --undirected")
    for recipe in RECIPES.iterdir():
        data = "links.h5" if recipe.stem.endswith(("links", "lightgcn")) else "data.h5"
        run(f"train {data} -o {recipe.stem} --config {recipe} --epochs 1")
        assert np.isfinite(losses(recipe.stem)[0])


def test_a_saved_list_of_layers_resumes_its_run():
    small_dataset()
    Path("model.toml").write_text("[[layer]]\nwidth = 8\n[[layer]]\nwidth = 3\n")
    run("train data.h5 -o run --config model.toml --epochs 2")
    assert "after epoch 2" in run("train -o run --config run/config.toml --resume").stderr


def test_a_listed_last_width_need_not_be_repeated_on_resuming():
    small_dataset()
    Path("model.toml").write_text("[[layer]]\nwidth = 8\n[[layer]]\nwidth = 3\n")
    run("train data.h5 -o run --config model.toml --epochs 2")
    assert "after epoch 2" in run("train data.h5 -o run --resume --epochs 3").stderr
