import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from commands import (
    ROOT,
    load_tensors,
    logits,
    losses,
    refused,
    run,
    save_folder,
    save_tensors,
    small_arrays,
    small_dataset,
    summary,
)

RANDOM = np.random.default_rng(1)
TYPES = RANDOM.choice(["buys", "knows", "sells"], 160)
ATTRIBUTES = RANDOM.normal(size=(160, 2)).astype(np.float32)


@pytest.mark.parametrize(
    "case", ["gat", "gatv2", "gin", "links", "regression", "rgcn", "sage-batchnorm", "sage-max"]
)
def test_pygs_weights_give_pygs_losses(shared, case):
    folder = shared / "parity" / case
    expected = json.loads((folder / "case.json").read_text())
    run(f"import {shared}/parity/{expected['graph']} -o data.h5 {expected.get('import', '')}")
    flags = f"{expected['flags']} --init-weights {folder}/init.safetensors"
    run(f"train data.h5 -o run {flags}", ranks=3)
    assert losses() == pytest.approx(expected["losses"], rel=1e-4)
    shapes = [
        {name: tensor.shape for name, tensor in load_tensors(path).items()}
        for path in [folder / "init.safetensors", "run/model.safetensors"]
    ]
    assert shapes[0] == shapes[1]


@pytest.mark.parametrize(
    ("flags", "features"),
    [
        ("--model gat --heads 2 --residual --activation elu", {}),
        ("--model edge --message sub --aggregator min --norm layer", {}),
        ("--model rgcn --bases 2 --norm batch --activation gelu", {"x": None}),
    ],
)
def test_ranks_change_only_rounding(flags, features):
    small_dataset(edge_type=TYPES, edge_attr=ATTRIBUTES, **features)
    command = f"--hidden 6 --epochs 4 --eval-every 0 {flags}"
    run(f"train data.h5 -o alone {command}")
    run("partition data.h5 --parts 3 --method libra -o parts")
    run(f"train parts -o run {command}", ranks=3)
    assert losses() == pytest.approx(losses("alone"), rel=1e-4)
    assert logits("run", "parts", ranks=3) == pytest.approx(logits("run"), abs=1e-5)


def test_batch_norm_saves_the_statistics_of_the_whole_graph():
    small_dataset()
    flags = "--model linear --norm batch --hidden 4 --epochs 1 --normalize none"
    run(f"train data.h5 -o run {flags}", ranks=2)
    saved = load_tensors("run/model.safetensors")
    norm = {name.split(".")[-1]: value for name, value in saved.items() if "norms" in name}
    hidden = small_arrays()["x"] @ saved["lins.0.weight"].T + saved["lins.0.bias"]
    assert norm["num_batches_tracked"] == 1
    assert norm["running_mean"] == pytest.approx(hidden.mean(0), abs=1e-6)
    assert norm["running_var"] == pytest.approx(hidden.var(0), rel=1e-5)
    normed = (hidden - norm["running_mean"]) / np.sqrt(norm["running_var"] + 1e-5)
    normed = normed * norm["weight"] + norm["bias"]
    expected = normed.clip(0) @ saved["lins.1.weight"].T + saved["lins.1.bias"]
    assert logits() == pytest.approx(expected, abs=1e-5)


def test_learned_rows_are_saved_in_the_datasets_order():
    small_dataset(x=None)
    run("train data.h5 -o run --model linear --layers 1 --epochs 3", ranks=3)
    saved = load_tensors("run/model.safetensors")
    assert logits() == pytest.approx(saved["lins.0.weight"].T + saved["lins.0.bias"], abs=1e-6)


def test_other_programs_names_for_tensors_are_understood():
    small_dataset()
    flags = "--model gat --hidden 4 --norm batch --normalize none"
    run(f"train data.h5 -o run {flags} --epochs 2")
    older = {}
    for name, tensor in load_tensors("run/model.safetensors").items():
        for spelling in [".lin_src.", ".lin_dst."] if "num_batches" not in name else []:
            older[name.replace(".lin.", spelling).replace("norms.0.module", "bns.0")] = tensor
    save_tensors("older.safetensors", older)
    run(f"train data.h5 -o adopted {flags} --epochs 0 --init-weights older.safetensors")
    assert (logits("adopted") == logits()).all()


def test_edge_types_are_matched_by_name_in_new_data():
    arrays = small_arrays(edge_type=TYPES)
    small_dataset(edge_type=TYPES)
    run("train data.h5 -o run --model rgcn --layers 1 --epochs 2")
    targets = arrays["edge_index"][1]
    kept = TYPES != "buys"
    small_dataset("fewer", edge_index=arrays["edge_index"][:, kept], edge_type=TYPES[kept])
    untouched = np.setdiff1d(targets, targets[~kept])
    assert logits(data="fewer.h5")[untouched] == pytest.approx(logits()[untouched], abs=1e-6)
    small_dataset("newer", edge_type=np.where(kept, TYPES, "rents"))
    refused("predict run newer.h5 -o new.csv", '"rents"')
    run("import data --add-inverses -o doubled.h5")
    refused("predict run doubled.h5 -o new.csv", "without --add-inverses")


def test_a_layer_that_cannot_be_delayed_says_so_and_is_exact():
    small_dataset()
    command = "--model gat --hidden 4 --epochs 4"
    run(f"train data.h5 -o exact {command}", ranks=2)
    result = run(f"train data.h5 -o run {command} --exchange delayed --wire int8", ranks=2)
    assert "layer(s) 1, 2 exchange exactly" in result.stderr
    assert losses() == losses("exact")


@pytest.mark.parametrize(
    ("flags", "changes", "phrases"),
    [
        ("--model gat --heads 3", {}, ["3 heads", "66"]),
        ("--model gcn --heads 2", {}, ["--heads", "--model gat"]),
        ("--layers 1 --norm batch", {}, ["--norm", "hidden layer"]),
        ("--model rgcn", {}, ["types", "--add-inverses"]),
        ("--model edge", {}, ["--edge-feature-columns"]),
        ("--aggregator max", {"x": None}, ["--random-features"]),
        ("--input-dropout 0.5", {"x": None}, ["--input-dropout 0"]),
    ],
)
def test_what_cannot_work_is_refused(flags, changes, phrases):
    small_dataset(**changes)
    refused(f"train data.h5 -o run {flags}", *phrases, ranks=2)


def test_edge_features_are_the_same_from_a_table_and_from_arrays():
    arrays = small_arrays(
        edge_attr=ATTRIBUTES, x=None, train_idx=None, valid_idx=None, test_idx=None
    )
    save_folder("data", arrays)
    rows = [
        f"{u};{b:.9g};{v};{a:.9g}"
        for u, v, a, b in zip(*arrays["edge_index"], *ATTRIBUTES.T, strict=True)
    ]
    Path("edges.csv").write_text(
        "\r\n".join(["Source;B;Target;A", "40;1;0;1", *rows]).replace(".", ",")
    )
    Path("nodes.csv").write_text("id,label\n" + "".join(f"{at},{at % 3}\n" for at in range(40)))
    tables = "--edges edges.csv --nodes nodes.csv --drop-dangling --edge-feature-columns"
    for name, source in {
        "arrays": "data",
        "table": f"{tables} a,b",
        "swapped": f"{tables} b,a",
    }.items():
        run(f"import {source} --undirected --random-features 3 --split 0.5,0.25,0.25 -o {name}.h5")
        run(f"train {name}.h5 -o {name} --model edge --message add --epochs 2")
    assert losses("arrays") == losses("table") != losses("swapped")
    for name in ["table", "swapped"]:
        run(f"predict table {name}.h5 -o {name}.csv --logits {name}.npy")
    assert np.load("swapped.npy") == pytest.approx(np.load("table.npy"), abs=1e-5)
    np.save("data/edge_attr.npy", ATTRIBUTES.T)
    refused("import data -o bad.h5", "edge_attr.npy", "160 edges")


def test_a_stored_weight_of_zero_is_not_divided_by():
    small_dataset(edge_weight=np.arange(1.0, 161))
    with h5py.File("data.h5", "r+") as file:
        file["edge_weights"][0] = 0  # Earlier releases kept such edges.
        del file["edge_weights"].attrs["xxh3"]
    refused("train data.h5 -o run --model edge --message div", "weighs 0")


def test_a_model_of_edge_weights_ignores_new_edge_features():
    weights = np.arange(1.0, 161) / 80
    small_dataset(edge_weight=weights)
    small_dataset("richer", edge_weight=weights, edge_attr=ATTRIBUTES)
    small_dataset("plain")
    run("train data.h5 -o run --model edge --epochs 2")
    assert (logits(data="richer.h5") == logits()).all()
    refused("bench kernels plain.h5 --model edge", "no edge weights")
    run("train data.h5 -o gcn --model gcn --epochs 1")
    refused("predict gcn plain.h5 -o plain.csv", "with edge weights", "--other-edges")


def test_weights_that_fit_but_mean_something_else_are_refused():
    small_dataset(edge_type=TYPES)
    small_dataset("renamed", edge_type=np.where(TYPES == "buys", "visits", TYPES))
    run("train data.h5 -o run --model rgcn --activation gelu --normalize row --epochs 1")
    adopt = "--model rgcn --init-weights run/model.safetensors --epochs 0"
    refused(f"train data.h5 -o other {adopt} --activation relu", "--activation", "gelu")
    refused(f"train data.h5 -o other {adopt} --normalize none", "--normalize row")
    refused(f"train renamed.h5 -o other {adopt}", "visits")


def test_a_last_layer_with_batch_norm_inside_is_not_delayed():
    small_dataset()
    command = "--model gin --norm batch --layers 1 --epochs 4"
    run(f"train data.h5 -o exact {command}", ranks=2)
    run(f"train data.h5 -o run {command} --exchange delayed", ranks=2)
    assert losses() == losses("exact")


def test_the_aifb_recipe_learns(shared):
    shutil.copy(ROOT / "recipes/aifb-rgcn.toml", "recipe.toml")
    run(f"import {shared}/data/labelled/aifb --add-inverses -o aifb.h5")
    run("train aifb.h5 -o run --config recipe.toml --epochs 10")
    assert summary()["test"] > 0.88
