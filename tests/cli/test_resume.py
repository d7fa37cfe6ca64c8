"""A run that stops, however it stops, goes on to the same model."""

import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from commands import (
    ROOT,
    STOPPED,
    flip_a_byte,
    launch,
    losses,
    metrics,
    model_bytes,
    refused,
    run,
    small_dataset,
    summary,
)

SCRIPTS = ROOT / "scripts"


def outcome(folder="run"):
    lines = [[line.get(key) for key in ["epoch", "loss", "valid"]] for line in metrics(folder)]
    scores = [summary(folder)[key] for key in ["best_epoch", "valid", "epochs", "stopped_early"]]
    return model_bytes(folder), lines, scores


@pytest.mark.parametrize(
    ("method", "flags", "changes"),
    [
        ("cover", "--model gat --norm batch --eval-every 3", {"x": None}),
        ("cover", "--exchange delayed --delay 3 --wire int8 --eval-every 0", {}),
        ("libra", "--exchange delayed --delay 5 --delay-output --precision mixed", {}),
        ("libra", "--model rgcn --exchange delayed --delay 2", {"edge_type": np.arange(160) % 20}),
    ],
)
def test_twenty_epochs_equal_ten_and_ten(method, flags, changes):
    small_dataset(**changes)
    run(f"partition data.h5 --parts 3 --method {method} -o parts")
    command = f"train parts --layers 3 --hidden 7 {flags} --resume -o"
    run(f"{command} whole --epochs 20 --checkpoint-every 0", ranks=3)
    run(f"{command} run --epochs 10 --checkpoint-every 3", ranks=3)
    with open("run/metrics.jsonl", "a") as log:
        log.write('{"epoch": 11, "lo')
    assert "resuming after epoch 10" in run(f"{command} run --epochs 20", ranks=3).stderr
    assert outcome() == outcome("whole")
    assert not Path("whole/checkpoint.h5").exists()


@pytest.mark.parametrize("flags", ["--epochs 7", "--epochs 99 --eval-every 1 --patience 6"])
def test_a_stop_after_every_epoch_changes_nothing(flags):
    small_dataset()
    run(f"train data.h5 -o whole {flags}")
    command = f"train data.h5 -o run {flags} --resume --time-limit 0:00:00"
    stops = 0
    while launch(command).returncode == STOPPED:
        stops += 1
    assert stops == summary("whole")["epochs"] - 1
    assert outcome() == outcome("whole")
    run(command)  # A requeued job may find its run over.
    assert outcome() == outcome("whole")


def test_exact_exchange_resumes_on_other_ranks():
    small_dataset(x=None)
    run("train data.h5 -o whole --epochs 9")
    for ranks, epochs in [(4, 3), (3, 6), (None, 9)]:
        run(f"train data.h5 -o run --epochs {epochs} --resume", ranks=ranks)
    assert losses() == pytest.approx(losses("whole"), rel=1e-4)


def test_another_run_is_refused_by_its_difference():
    small_dataset()
    small_dataset("larger", nodes=50)
    small_dataset("relabelled", y=np.arange(40) // 14)
    run("train data.h5 -o run --epochs 4 --exchange delayed", ranks=2)
    before = outcome()
    resume = "-o run --resume --exchange delayed"
    refused("train data.h5 -o run", "checkpoint.h5", "--resume", "--force")
    refused(f"train larger.h5 {resume}", "40 nodes", "50")
    refused(f"train relabelled.h5 {resume}", "not its content")
    refused(f"train data.h5 {resume} --hidden 8", "--hidden 64", "has 8")
    refused(f"train data.h5 {resume} --layers 3", "--layers 2", "has 3")
    refused(f"train data.h5 {resume} --delay 2", "--delay 5")
    refused(f"train data.h5 {resume} --epochs 3", "at epoch 4")
    refused(f"train data.h5 {resume}", "2 part(s)", "--exchange exact")
    refused(f"train data.h5 {resume} --time-limit 1:30", "1:30:00")
    assert outcome() == before
    notes = run("train data.h5 -o run --resume --epochs 5 --lr 0.001 --exchange exact").stderr
    assert "--lr changes from 0.01 to 0.001" in notes
    run("train data.h5 -o run --force --epochs 1 --checkpoint-every 0")
    refused("train data.h5 -o run --resume", "no checkpoint", "--force")


def test_killed_jobs_resume():
    script = [sys.executable, "-B", SCRIPTS / "kill_loop.py", "--kills", "1"]
    subprocess.run(script, check=True, timeout=200)


def test_divergence_a_full_disk_and_a_flipped_byte_lose_nothing():
    small_dataset()
    command = "train data.h5 -o run --hidden 2000 --resume --checkpoint-every 1"
    run(f"{command} --epochs 2")
    checkpoint = Path("run/checkpoint.h5")
    good = checkpoint.read_bytes()
    refused(f"{command} --epochs 9 --lr 1e38", "diverged", code=1)
    assert checkpoint.read_bytes() == good

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2,) * 2)

    full = {"code": 1, "preexec_fn": limit_file_size}
    refused(f"{command} --epochs 9", "cannot write", "checkpoint.h5", **full)
    refused(f"{command} --epochs 3", "the model is saved", **full)
    assert (checkpoint.read_bytes(), summary()["epochs"]) == (good, 3)
    assert not list(Path("run").glob(".*"))

    flip_a_byte(checkpoint)
    refused(f"{command} --epochs 9", "checkpoint.h5", "damaged")
    assert len(losses()) == 3


def test_a_run_that_stops_evaluating_saves_its_last_weights():
    small_dataset()
    run("train data.h5 -o whole --epochs 20 --eval-every 0")
    run("train data.h5 -o run --epochs 5")
    run("train data.h5 -o run --epochs 20 --eval-every 0 --resume")
    assert (summary()["best_epoch"], model_bytes()) == (20, model_bytes("whole"))


def test_a_resumed_run_that_diverges_keeps_another_runs_model():
    small_dataset()
    run("train data.h5 -o run --epochs 5")
    before = outcome()
    command = "train data.h5 -o run --hidden 8 --eval-every 1"
    for start in ["--force", "--resume"]:
        assert launch(f"{command} {start} --time-limit 0").returncode == STOPPED
    refused(f"{command} --resume --lr 1e38", "the earlier run is kept", code=1)
    assert outcome() == before


def test_a_checkpoint_never_stays_behind_its_model():
    small_dataset()
    run("train data.h5 -o run --epochs 5")
    run("train data.h5 -o run --epochs 20 --resume --checkpoint-every 0")
    refused("train data.h5 -o run --epochs 10 --resume", "already at epoch 20")


def test_a_checkpoint_that_no_step_can_follow_is_not_kept():
    small_dataset()
    command = "train data.h5 -o run --layers 6 --epochs 30 --resume"
    notes = refused(f"{command} --lr 1000 --checkpoint-every 1", "diverged", code=1).stderr
    assert "run has no checkpoint, so the run starts at epoch 1" in notes
    run(f"{command} --lr 1e-9 --force")
