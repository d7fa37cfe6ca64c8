"""Ranks, progress, interruptions, failures and the folders that they leave."""

import contextlib
import gc
import os
import pickle
import pty
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import halognn
import pandas as pd
import pytest
from support import graph_of, refusal, trained

ENDLESS = """
import halognn, sys
def tell(record):
    if record["epoch"] == 3:
        print("training", flush=True)
halognn.train("data.h5", epochs=10**8, ranks=int(sys.argv[1]), callback=tell, quiet=True)
"""


def processes_of(path):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.fsencode(path) in (process / "cmdline").read_bytes():
                found.append(process)
    return found


def start_endless(ranks):
    graph_of(output="data.h5")
    script = subprocess.Popen(
        [sys.executable, "-c", ENDLESS, str(ranks)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    assert script.stdout.readline() == "training\n"
    assert len(processes_of(Path("data.h5").absolute())) >= ranks
    return script


def test_ranks_change_only_rounding():
    graph = graph_of()
    one, three = trained(graph), trained(graph, ranks=3)
    assert three.summary["ranks"] == 3
    assert three.history["loss"].tolist() == pytest.approx(one.history["loss"].tolist(), rel=1e-5)
    shards = graph.partition(2, quiet=True)
    pd.testing.assert_frame_equal(one.predict(shards, quiet=True), one.predict(graph), rtol=1e-5)
    assert (
        one.evaluate(graph, ranks=2, quiet=True)["scores"]["test"]["accuracy"]
        == one.summary["test"]
    )
    assert "hidden" in refusal(trained, graph, ranks=2, hidden=0)
    assert "ranks=0" in refusal(trained, graph, ranks=0)


def test_an_allocation_of_slurm_is_used(monkeypatch):
    Path("srun").write_text(
        '#!/bin/sh\n[ "$1" = --mpi=list ] && echo pmix && exit\necho "$@" > asked\nexit 9\n'
    )
    Path("srun").chmod(0o755)
    monkeypatch.setenv("PATH", os.getcwd(), prepend=":")
    for name, value in (("ID", "1"), ("NUM_NODES", "3"), ("CPUS_PER_NODE", "72(x2),36")):
        monkeypatch.setenv(f"SLURM_JOB_{name}", value)
    with pytest.raises(halognn.Error, match="status 9"):
        trained(graph_of(), ranks=6)
    asked = Path("asked").read_text().split()
    assert {"--mpi=pmix", "--ntasks=6", "--nodes=3", "--cpus-per-task=18"} <= set(asked)


def test_one_rank_stays_alone_within_another_job(monkeypatch):
    for name in ("OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "PMIX_RANK", "PMI_SIZE"):
        monkeypatch.setenv(name, "4")
    assert trained(graph_of()).summary["ranks"] == 1


def test_the_callback_gets_every_epoch():
    graph, seen = graph_of(), []
    trained(graph, output="run")
    run = trained(graph, output="run", force=True, epochs=7, seed=4, callback=seen.append)
    pd.testing.assert_frame_equal(pd.DataFrame(seen), run.history.assign(seed=4), check_like=True)
    seen.clear()
    trained(graph, seeds=2, epochs=2, callback=seen.append)
    assert [(own["seed"], own["epoch"]) for own in seen] == [(0, 1), (0, 2), (1, 1), (1, 2)]
    seen.clear()
    grid = {"hidden": [4, 8], "weight_decay": 0.1}
    run = halognn.tune(graph, grid=grid, epochs=2, seeds=1, callback=seen.append, quiet=True)
    assert [(own["trial"], own["epoch"]) for own in seen] == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert run.trials["hidden"].tolist() == [4, 8]


def test_a_terminal_gets_a_bar_and_a_log_gets_lines(capsys):
    halognn.train(graph_of(output="data.h5"), epochs=9)
    log = capsys.readouterr().err
    assert "epoch 9/9" in log
    assert "\r" not in log
    screen, terminal = pty.openpty()
    script = "import halognn; halognn.train('data.h5', epochs=9)"
    subprocess.run([sys.executable, "-c", script], stderr=terminal, timeout=60, check=True)
    assert b"\r[################] epoch 9/9" in os.read(screen, 1 << 16)


@pytest.mark.parametrize("ranks", [1, 2])
def test_ctrl_c_leaves_a_run_to_resume_and_no_child(ranks):
    script = start_endless(ranks)
    os.killpg(script.pid, signal.SIGINT)
    errors = script.communicate(timeout=60)[1]
    assert not processes_of(Path("data.h5").absolute())
    assert "subprocess" not in errors
    folder = re.search("pass output='(.*)' and resume=True", errors)[1]
    assert "resume=True" in refusal(halognn.Run, folder)
    epochs = len(Path(folder, "metrics.jsonl").read_text().splitlines()) + 2
    seen = []
    run = trained("data.h5", output=folder, resume=True, epochs=epochs, callback=seen.append)
    assert len(seen) == 2
    assert len(run.history) == epochs


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_killed_python_leaves_a_checkpoint_and_no_child(ranks):
    with start_endless(ranks) as script:
        script.kill()
    while processes_of(Path("data.h5").absolute()):
        time.sleep(0.05)
    assert list(Path("work").glob("*/run/checkpoint.h5"))


def test_a_callback_that_fails_and_a_time_limit_keep_the_run():
    graph = graph_of()
    with pytest.raises(ZeroDivisionError):
        trained(graph, output="run", epochs=10**8, callback=lambda _: 1 / 0)
    assert Path("run/checkpoint.h5").exists()
    with pytest.raises(halognn.Stopped, match="resume=True goes on") as stop:
        trained(graph, epochs=10**8, time_limit=0.1)
    assert (stop.value.path / "checkpoint.h5").exists()


def test_a_failure_is_no_refusal(monkeypatch):
    graph = graph_of()
    with pytest.raises(halognn.Error, match="not finite") as failure:
        trained(graph, lr=1e30, epochs=50)
    assert not isinstance(failure.value, halognn.InputError)
    monkeypatch.setenv("HALOGNN_EXECUTABLE", "absent")
    with pytest.raises(halognn.Error, match=r"cannot start .*absent"):
        trained(graph)


def test_temporary_folders_go_with_their_objects():
    graph = graph_of()
    run = trained(graph)
    refusal(trained, graph, layers=0)
    run = trained(graph, output=run.path, resume=True, epochs=6)
    run = halognn.Run(run.path)
    graph, run = pickle.loads(pickle.dumps([graph, run]))
    assert (len(run.predict(graph)), run.summary["epochs"]) == (60, 6)
    assert len(os.listdir("work")) == 2
    del graph, run
    gc.collect()
    assert os.listdir("work") == []


def test_a_script_that_fails_after_training_keeps_its_run():
    graph_of(output="data.h5")
    script = "import halognn; run = halognn.train('data.h5', epochs=2); run.sav('run')"
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert halognn.Run(re.search("kept the run in (.*)", errors)[1]).summary["epochs"] == 2


def test_saving_replaces_only_what_it_is_told_to():
    graph = graph_of()
    trained(graph).save("models/run")
    longer = trained(graph, epochs=6)
    assert "force=True" in refusal(longer.save, "models/run")
    Path("models/run/notes.txt").touch()
    assert "notes.txt" in refusal(longer.save, "models/run", force=True)
    Path("models/run/notes.txt").unlink()
    Path("models/run").chmod(0o700)
    longer.save("models/run", force=True)
    assert halognn.Run("models/run").summary["epochs"] == 6
    assert Path("models/run").stat().st_mode & 0o777 == 0o700
    assert os.listdir("models") == ["run"]
    assert "force=True" in refusal(trained, graph, output="models/run")


def test_keywords_become_flags():
    graph = graph_of()
    recipe = halognn.RECIPES / "cora-gcn.toml"
    run = trained(graph, config=recipe, class_weights=(1, 2, 3), residual=False, hidden=None)
    assert run.info["model"] == "gcn"
    assert trained(graph, init_weights=run, epochs=0).info["layers"] == run.info["layers"]
    assert halognn.settings("train").loc["weight_decay", "default"] == "0"
    by_class = trained(graph, config=recipe, class_weights=pd.Series({"rowing": 3, "choir": 2}))
    assert by_class.summary["final_loss"] == run.summary["final_loss"]
    assert halognn.dry_run(graph, hidden=8) != halognn.dry_run(graph, hidden=8, ranks=2)
    assert halognn.Graph.generate(nodes=50, edges=200, features=2, classes=2).info["nodes"] == 50
