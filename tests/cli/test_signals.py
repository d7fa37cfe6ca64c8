"""A signal ends a run in a checkpoint, and any other command without litter."""

import os
import signal
import time
from pathlib import Path

import pytest
from commands import HALOGNN, ROOT, STOPPED, losses, refused, run, small_dataset
from jobs import ENDLESS, on_ranks, process_of, started, wait_until


def assert_stopped_with_a_checkpoint(job):
    assert job.wait(60) == STOPPED, Path("log").read_text()
    reached = len(losses())
    notes = run(f"train data.h5 -o run --epochs {reached + 1} --resume").stderr
    assert f"resuming after epoch {reached}\n" in notes


@pytest.mark.parametrize("numbers", [[signal.SIGINT], [signal.SIGHUP], [signal.SIGTERM] * 3])
def test_one_rank_saves(numbers):
    run("generate --nodes 30000 -o data.h5")
    with started([HALOGNN, *ENDLESS.split()], preexec_fn=lambda: signal.signal(1, 0)) as job:
        refused("train data.h5 -o run --resume", "another job")
        for number in numbers:
            job.send_signal(number)
            time.sleep(0.005)
        assert_stopped_with_a_checkpoint(job)


@pytest.mark.parametrize("target", ["mpirun", "rank", "server"])
def test_a_warning_to_any_process_stops_the_job(target):
    small_dataset()
    ranks = [f"{ENDLESS} --device remote", "serve"] if target == "server" else [ENDLESS] * 2
    with started(on_ranks(*ranks)) as job:
        os.kill(job.pid if target == "mpirun" else process_of(1), signal.SIGUSR1)
        assert_stopped_with_a_checkpoint(job)


def test_sigterm_ends_a_server_whose_clients_have_nothing_to_save():
    small_dataset()
    run("train data.h5 -o run --epochs 1")
    ranks = on_ranks("bench inference run data.h5 --device remote --seconds 90", "serve")
    with started(ranks, until=lambda: "timing" in Path("log").read_text()) as job:
        os.kill(process_of(1), signal.SIGTERM)
        assert job.wait(60) == 128 + signal.SIGTERM


def test_a_warning_while_mpi_starts_is_not_lost():
    small_dataset()

    def has_started():
        noted = Path("1.pid").exists() and Path("1.pid").read_text()
        status = Path(f"/proc/{process_of(1)}/status").read_text() if noted else ""
        return "halognn" in status and "SigBlk:\t0000000000000000" not in status

    with started(on_ranks(ENDLESS, ENDLESS), until=has_started) as job:
        os.kill(process_of(1), signal.SIGUSR1)
        assert_stopped_with_a_checkpoint(job)


def test_sigterm_ends_a_partition_at_once_and_tidily():
    run("generate --nodes 60000 --edges 900000 --features 2 -o data.h5")
    with started([HALOGNN, *"partition data.h5 --parts 64 -o parts".split()], lambda: True) as job:
        # METIS has a handler for SIGABRT, the sixth signal, for the length of its call.
        status = Path(f"/proc/{job.pid}/status")
        wait_until(lambda: int(status.read_text().split("SigCgt:")[1].split()[0], 16) & 32, job)
        job.terminate()
        assert job.wait(60) == -signal.SIGTERM
    assert sorted(os.listdir()) == ["data.h5", "log"]


@pytest.mark.parametrize(("number", "requeues"), [(signal.SIGUSR1, True), (signal.SIGTERM, False)])
def test_the_batch_script_requeues_only_a_warned_job(number, requeues):
    small_dataset()
    stand_ins = {
        "scontrol": 'echo "$@" >requeued',
        "srun": '[ "$1" = --mpi=list ] && echo pmix && exit; shift 2; echo $$ >0.pid; exec "$@"',
    }
    for name, script in stand_ins.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)
    path = f"{Path.cwd()}:{Path(HALOGNN).parent}:{os.environ['PATH']}"
    command = ["bash", ROOT / "scripts/slurm/cpu.sbatch", *ENDLESS.split()[1:]]
    with started(command, env=os.environ | {"SLURM_JOB_ID": "7", "PATH": path}) as job:
        job.send_signal(number)
        if not requeues:
            os.kill(process_of(0), number)
        assert job.wait(60) == (0 if requeues else STOPPED)
    assert Path("run/checkpoint.h5").exists()
    assert [path.read_text() for path in Path().glob("requeued")] == ["requeue 7\n"] * requeues
