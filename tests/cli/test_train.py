import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import (
    HALOGNN,
    launch,
    load_tensors,
    losses,
    metrics,
    model_bytes,
    refused,
    run,
    save_tensors,
    small_dataset,
    summary,
)


def test_it_learns_and_reports():
    run("generate -o data.h5 --nodes 3000")
    run("partition data.h5 --parts 2 -o parts")
    result = run("train parts -o run --epochs 32 --hidden 16", ranks=2)
    lines, found = metrics(), summary()
    assert [line["epoch"] for line in lines] == list(range(1, 33))
    scored = [line for line in lines if "valid" in line]
    assert [line["epoch"] for line in scored] == [5, 10, 15, 20, 25, 30, 32]
    best = max(scored, key=lambda line: line["valid"])
    assert (found["best_epoch"], found["test"]) == (best["epoch"], best["test"])
    assert found["test"] > 0.6
    assert result.stdout.count("saved") == 1
    assert "epoch 32/32" in result.stderr
    assert "\x1b" not in result.stderr


def test_cora_with_dropout_agrees_across_ranks_and_repeats(shared):
    run(f"import {shared}/data/labelled/cora-planetoid.npz --undirected -o cora.h5")
    command = "train cora.h5 --model gcn --hidden 16 --epochs 20 --input-dropout 0.2 -o"
    for folder, ranks in [("one", None), ("again", None), ("three", 3), ("more", 3), ("seven", 7)]:
        run(f"{command} {folder}", ranks)
        assert losses(folder) == pytest.approx(losses("one"), rel=1e-3)
    assert model_bytes("one") == model_bytes("again")
    assert model_bytes("three") == model_bytes("more")


@pytest.mark.parametrize("kernel", ["reference", "simd"])
def test_initial_weights_reproduce_pytorch_geometric(shared, kernel):
    folder = shared / "parity/sage"
    case = json.loads((folder / "case.json").read_text())
    run(f"import {shared}/parity/graph -o data.h5")
    weights = f"--init-weights {folder}/init.safetensors"
    run(f"train data.h5 -o run {case['flags']} {weights} --kernel {kernel}", ranks=2)
    assert losses() == pytest.approx(case["losses"], rel=1e-4)
    run("predict run data.h5 -o classes.csv")


def test_one_validation_node_is_counted_once_and_none_is_fine():
    small_dataset("one", valid_idx=np.array([25]), y=np.zeros(40))
    run("train one.h5 -o run --epochs 5", ranks=4)
    assert summary()["valid"] == 1
    small_dataset("none", valid_idx=None)
    run("train none.h5 -o run --epochs 7 --force", ranks=4)
    assert (summary()["valid"], summary()["best_epoch"]) == (None, 7)


def test_an_earlier_run_and_other_files_are_kept():
    small_dataset()
    run("train data.h5 -o run --epochs 3")
    Path("run/notes.txt").write_text("mine")
    before = (model_bytes(), losses())
    refused("train data.h5 -o run", "--force")
    refused("train data.h5 -o run --force --lr 1e30", "diverged", "--lr", code=1)
    assert (model_bytes(), losses()) == before
    run("train data.h5 -o run --epochs 4 --force")
    assert len(losses()) == 4
    assert Path("run/notes.txt").exists()


@pytest.mark.parametrize("flags", ["", "--eval-every 0"])
def test_divergence_is_noticed_without_held_out_nodes(flags):
    small_dataset(valid_idx=None, test_idx=None)
    launch(f"train data.h5 -o run --lr 1e30 --epochs 1 {flags}")
    assert not Path("run/checkpoint.h5").exists()
    if not flags:
        assert not Path("run/model.safetensors").exists()


def test_divergence_saves_the_best_sound_model_and_no_other():
    small_dataset()
    refused("train data.h5 -o run --lr 1e30 --epochs 1", "diverged", code=1)
    assert not Path("run/model.safetensors").exists()
    # One step leaves the logits just short of overflow, and later steps take them past it.
    slow_burst = "--layers 1 --lr 3e36 --eval-every 1 --normalize none"
    small_dataset("wide", x=np.linspace(7.9, 8, 120).reshape(40, 3))
    refused(f"train wide.h5 -o run {slow_burst}", "is saved", ranks=2, code=1)
    assert summary()["valid"] == max(line["valid"] for line in metrics())
    assert Path("run/model.safetensors").exists()


@pytest.mark.parametrize(
    "flags",
    ["--dropout 1", "--lr nan", "--lr 0,01", "--layers 0", "--seed -1", "--model gnn", "--typo"],
)
def test_a_bad_flag_is_named_once(flags):
    refused(f"train data.h5 -o run {flags}", flags.split()[0], ranks=2)


def test_a_model_too_large_for_memory_is_refused():
    small_dataset()
    refused("train data.h5 -o run --hidden 65536 --layers 256", "GiB", "--hidden")


def test_a_terminal_gets_a_bar():
    small_dataset()
    ours, theirs = pty.openpty()
    command = [HALOGNN, "train", "data.h5", "-o", "run", "--epochs", "5"]
    subprocess.run(command, stdin=subprocess.DEVNULL, stderr=theirs, timeout=90, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "\r[################] epoch 5/5" in shown
    assert "left" in shown


def test_weights_reach_gcn_through_shards():
    small_dataset(edge_weight=np.linspace(0.1, 5, 160))
    run("import data --drop-weights -o plain.h5")
    run("partition data.h5 --parts 3 --method libra -o parts")
    for source, ranks in [("data.h5", None), ("plain.h5", None), ("parts", 3)]:
        run(f"train {source} -o run-{source} --model gcn --epochs 3", ranks)
    assert losses("run-parts") == pytest.approx(losses("run-data.h5"), rel=1e-5)
    assert losses("run-plain.h5") != pytest.approx(losses("run-data.h5"), rel=1e-4)
    assert "does not use" in run("train data.h5 -o run --model gat --epochs 1").stderr


def test_no_epochs_adopt_and_score_given_weights():
    small_dataset()
    run("train data.h5 -o first --epochs 5")
    run("train data.h5 -o run --epochs 2")
    run("train data.h5 -o run --epochs 0 --init-weights first/model.safetensors --force", ranks=2)
    assert model_bytes("run") == model_bytes("first")
    assert (summary()["valid"], losses()) == (summary("first")["valid"], [])
    refused("train data.h5 -o other --epochs 0", "--init-weights")
    save_tensors("bare.safetensors", load_tensors("run/model.safetensors"))
    refused(
        "train data.h5 -o other --epochs 0 --model sage-gcn --layers 3 "
        "--init-weights bare.safetensors",
        "convs.1.lin_l.weight is [3, 64] and should be [64, 64]",
        "convs.2.lin_l.bias [3] is missing",
        '"convs.0.lin_r.weight" [64, 3] has no use',
    )
