import signal
from pathlib import Path

import numpy as np
import pytest
from commands import (
    HALOGNN,
    STOPPED,
    flip_a_byte,
    model_bytes,
    refused,
    run,
    small_dataset,
    summary,
    table,
    tensor_bytes,
)
from jobs import started

NODES = 300
SPLITS = {"train_idx": np.arange(150), "valid_idx": np.arange(150, 240)}
SPLITS["test_idx"] = np.arange(240, NODES)
RANDOM = np.random.default_rng(3)
CLASSES = np.arange(NODES) % 3
# Edges join nodes of one class, and the features are noise, so only the neighbours' labels help.
SOURCES = RANDOM.integers(0, NODES, 6 * NODES)
EDGES = np.array([SOURCES, (SOURCES + 3 * RANDOM.integers(1, 99, len(SOURCES))) % NODES])


@pytest.fixture(autouse=True)
def _one_thread(_in_empty_folder, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def dataset(name="data", **changes):
    arrays = {"edge_index": EDGES, "y": CLASSES} | SPLITS | changes
    small_dataset(name, nodes=NODES, **arrays)


def trials(folder="run"):
    """Without what the clock decides."""
    return [row | {"seconds": None} for row in table(f"{folder}/trials.csv")]


def chosen(folder="run"):
    [row] = [row for row in trials(folder) if row["status"] == "chosen"]
    return row


def test_the_search_beats_the_defaults_and_leaves_an_ordinary_run():
    dataset()
    run("train data.h5 -o plain")
    result = run("tune data.h5 -o run --trials 8")
    assert "trial 8" in result.stderr
    assert float(trials()[0]["valid"]) == summary("plain")["valid"]
    assert summary()["test"] > max(0.9, summary("plain")["test"] + 0.1)
    assert float(chosen()["valid"]) == max(float(row["valid"]) for row in trials())
    assert chosen()["seeds"] == "3"
    assert "dropped" in [row["status"] for row in trials()]
    assert {path.name for path in Path("run").iterdir()} == {
        *[path.name for path in Path("plain").iterdir()],
        "trials.csv",
        "tuning.json",
    }
    run("train --config run/config.toml -o again")
    assert model_bytes("again") == model_bytes()
    run("train data.h5 -o run --resume")
    assert model_bytes("again") == model_bytes()
    run("train data.h5 -o run --force --epochs 1")
    assert not Path("run/trials.csv").exists()


def test_test_labels_never_steer():
    dataset()
    dataset("changed", y=np.where(np.arange(NODES) < 240, CLASSES, 0))
    for name in ["data", "changed"]:
        run(f"tune {name}.h5 -o {name}-run --trials 10 --seeds 2 --hidden 8 --layers 2 --epochs 20")
    assert trials("data-run") == trials("changed-run")
    assert tensor_bytes("data-run") == tensor_bytes("changed-run")
    assert summary("data-run")["settings"]["hidden"] == 8
    assert "hidden" not in trials("data-run")[0]


def test_a_grid_tries_each_combination_that_can_run_on_several_ranks():
    dataset()
    grid = "--grid model=gcn,gat heads=1,2 --grid hidden=4,65536"
    run(f"tune data.h5 -o run {grid} --layers 9 --epochs 5 --seeds 1", ranks=3)
    rows = trials()
    assert [(row["model"], row["heads"]) for row in rows[::2]] == [
        ("gcn", "1"),
        ("gat", "1"),
        ("gat", "2"),
    ]
    assert all(row["status"] == "skipped" and "would need" in row["note"] for row in rows[1::2])
    assert summary()["valid"] == max(float(row["valid"]) for row in rows[::2])
    assert summary()["ranks"] == 3


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_search_resumes_to_the_same_result(number):
    dataset()
    flags = "--trials 4 --seeds 2 --hidden 8 --dropout 0.1 --epochs 300"
    run(f"tune data.h5 -o whole {flags}")
    command = [HALOGNN, *f"tune data.h5 -o run {flags}".split()]
    with started(command, until=Path("run/trial-runs/2-run-1/metrics.jsonl").exists) as job:
        job.send_signal(number)
        assert job.wait(60) == (STOPPED if number == signal.SIGTERM else -number)
    refused("tune data.h5 -o run", "--resume")
    refused("tune data.h5 -o run --resume --hidden 9", "--hidden 8")
    run("tune data.h5 -o run --resume")
    assert trials() == trials("whole")
    assert model_bytes() == model_bytes("whole")
    run("tune data.h5 -o run --resume --trials 5")
    assert len(trials()) == 5
    flip_a_byte("run/tuning.json")
    refused("tune data.h5 -o run --resume", "damaged")


def test_a_search_without_time_still_ends_with_a_model():
    dataset()
    assert "cut short" in run("tune data.h5 -o run --time-limit 0").stdout
    assert (len(trials()), summary()["epochs"]) == (1, 1)
    run("train --config run/config.toml -o again")
    assert model_bytes("again") == model_bytes()
    run("tune data.h5 -o run --resume --trials 1 --seeds 1")
    run("train data.h5 -o whole")
    assert model_bytes() == model_bytes("whole")


def test_a_search_notices_what_became_of_its_model():
    dataset()
    run("tune --grid model=gcn,gat data.h5 -o run --heads 2 --epochs 5 --seeds 1")
    chosen_bytes = model_bytes()
    refused("tune data.h5 -o run --resume --label-input 0", "free to choose")
    Path("run/model.safetensors").unlink()
    run("tune data.h5 -o run --resume")
    assert model_bytes() == chosen_bytes
    run("train data.h5 -o run --resume --epochs 100")
    refused("tune data.h5 -o run --resume", "has changed")


def test_without_validation_the_search_uses_folds_and_then_every_training_node():
    dataset(valid_idx=None)
    run("tune data.h5 -o run --trials 2 --seeds 2 --hidden 8 --epochs 60", ranks=2)
    assert (chosen()["trial"], chosen()["seeds"], summary()["valid"]) == ("2", "2", None)
    run("train --config run/config.toml -o again", ranks=2)
    assert model_bytes("again") == model_bytes()
    refused("tune data.h5 -o more --init-weights run", "may have learnt")
    dataset("lopsided", valid_idx=None, y=(np.arange(NODES) % 10 == 0).astype(int))
    assert "valid roc-auc" in run("tune lopsided.h5 -o rare --trials 1 --epochs 5").stdout
    assert summary("rare")["metric"] == "roc-auc"
    dataset("few", valid_idx=None, train_idx=np.arange(5))
    run("tune few.h5 -o few-run --trials 1 --epochs 5", ranks=3)
    assert chosen("few-run")["seeds"] == "5"


@pytest.mark.parametrize(
    ("changes", "flags", "metric"),
    [
        ({"y": CLASSES + RANDOM.random(NODES)}, "", "rmse"),
        ({"y": np.eye(3, dtype=int)[CLASSES] | np.eye(3, dtype=int)[0], "x": None}, "", "f1-micro"),
        ({"edge_type": SOURCES % 2, "edge_attr": RANDOM.random((len(SOURCES), 2))}, "", "accuracy"),
        ({}, "--task links --undirected --split 0.8,0.1,0.1", "roc-auc"),
    ],
)
def test_every_task_is_served(changes, flags, metric):
    dataset(**changes)
    run(f"import data -o data.h5 --force {flags}")
    run("tune data.h5 -o run --trials 12 --seeds 1 --epochs 5")
    scores = [float(row["valid"]) for row in trials()]
    assert (len(scores), summary()["metric"]) == (12, metric)
    assert summary()["valid"] == (min if metric == "rmse" else max)(scores)


def test_a_search_that_cannot_work_is_refused_and_loses_nothing():
    dataset()
    for flags, phrase in {
        "--grid hiden=1,2": "mean hidden",
        "--grid hidden": "hidden=64,256",
        "--grid lr=0.1,fast": "fast",
        "--grid lr=0.1,1 --lr 0.5": "remove one",
        "--grid metric=accuracy": "cannot vary",
        "--grid hops=1,2": "no effect",
        "--eval-every 0": "--eval-every",
        "--model rgcn": "types",
    }.items():
        refused(f"tune data.h5 -o run {flags}", phrase)
    assert not Path("run").exists()
    refused("tune data.h5 -o wild --grid lr=1e30", "diverged")
    run("train data.h5 -o run --epochs 1")
    earlier = model_bytes()
    refused("tune data.h5 -o run --resume", "--force")
    refused("tune data.h5 -o run --force --grid lr=1e30", "diverged")
    assert model_bytes() == earlier
