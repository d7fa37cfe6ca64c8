"""Real control groups. Each is a child of our own, so the machine's limits still hold."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest
from cluster import HALOGNN, read, wait_until

MPIRUN = "mpirun --timeout 60 --oversubscribe --bind-to none -np 2"


@contextlib.contextmanager
def group(controller, settings, name="job"):
    """Gives a command that moves its shell into a group below the one with these limits."""
    lines = [line.split(":") for line in Path("/proc/self/cgroup").read_text().splitlines()]
    own = [path for _, names, path in lines if controller in names.split(",")]
    if not own:
        pytest.skip("version 2 allows no limits below a group that has processes")
    job = Path(f"/sys/fs/cgroup/{controller}{own[0]}/halognn-{os.getpid()}-{name}")
    folders = [job, job / "step"]
    try:
        for folder in folders:
            folder.mkdir()
            for key, value in settings.items():
                if folder == job or controller == "cpuset":
                    (folder / key).write_text(str(value))
        yield f"echo $$ >{folders[-1]}/cgroup.procs"
    finally:
        wait_until(lambda: not read(folders[-1] / "cgroup.procs"))
        for folder in reversed(folders):
            folder.rmdir()


def shell(script):
    done = subprocess.run(script, shell=True, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stderr


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert shell(f"{HALOGNN} generate --like arxiv --scale 0.5 -o data.h5")[0] == 0
    assert shell(f"{HALOGNN} partition data.h5 --parts 2 -o parts")[0] == 0
    return f"{HALOGNN} train --epochs 2 --force -o run"


def test_a_quota_above_the_group_caps_the_threads(train):
    with group("cpu", {"cpu.cfs_quota_us": 100000}) as enter:
        assert "1 rank x 1 thread " in shell(f"{enter}; {train} data.h5")[1]


def test_ranks_in_separate_cpusets_keep_their_cores(train):
    first, *others = sorted(os.sched_getaffinity(0))
    sets = [
        {"cpuset.cpus": cores, "cpuset.mems": 0} for cores in [first, ",".join(map(str, others))]
    ]
    with group("cpuset", sets[0], "a") as enter_a, group("cpuset", sets[1], "b") as enter_b:
        rank = f"if [ $PMIX_RANK = 0 ]; then {enter_a}; else {enter_b}; fi; exec {train} parts"
        status, text = shell(f"{MPIRUN} sh -c '{rank}'")
    assert (status, "warning" in text) == (0, False), text


@pytest.mark.parametrize(("launcher", "source"), [("", "data.h5"), (MPIRUN, "parts")])
def test_a_job_that_memory_cannot_hold_is_refused(train, launcher, source):
    command = f"{launcher} {train} {source} --layers 3 --hidden 512"
    outcomes = []
    for mebibytes in [60, 150, 350, 2000]:
        with group("memory", {"memory.limit_in_bytes": mebibytes << 20}) as enter:
            status, text = shell(f"{enter}; {command}")
        outcomes.append((status, text.count("the job may use")))
    assert outcomes == [(2, 1), (2, 1), (2, 1), (0, 0)]
