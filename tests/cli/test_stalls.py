"""A rank that stops ends the job by name, and one that is only slow does not."""

import os
import signal
import time
from pathlib import Path

import pytest
from commands import HALOGNN, refused, run, small_dataset
from jobs import ENDLESS, errors, on_ranks, process_of, started

WATCHED = f"{ENDLESS} --checkpoint-every 0 --stall-timeout 2"
HOST = os.uname().nodename


@pytest.mark.parametrize(
    ("ranks", "frozen", "culprit", "waiters"),
    [
        ([WATCHED] * 3, 2, f"rank 2 on {HOST}", "waited for"),
        ([WATCHED] * 3, 0, f"rank 0 on {HOST}", "rank 1 waited for"),
        (
            [f"{WATCHED} --device remote", "serve"],
            1,
            "the server on",
            "its server's answer in epoch",
        ),
    ],
)
def test_a_frozen_rank_is_named_once(ranks, frozen, culprit, waiters):
    small_dataset()
    with started(on_ranks(*ranks)) as job:
        os.kill(process_of(frozen), signal.SIGSTOP)
        assert job.wait(60) == 1
    (error,) = errors()
    assert culprit in error
    assert waiters in error


def test_a_timeout_that_the_watch_could_not_keep_is_refused():
    refused(f"{ENDLESS} --stall-timeout 0.01", "at least 1 s", ranks=2)


def test_a_job_that_is_suspended_whole_goes_on():
    small_dataset()
    with started(on_ranks(WATCHED, WATCHED)) as job:
        for number in [signal.SIGSTOP, signal.SIGCONT]:
            os.kill(process_of(0), number)
            os.kill(process_of(1), number)
            time.sleep(3 if number == signal.SIGSTOP else 0.5)
        job.send_signal(signal.SIGUSR1)
        assert job.wait(60) == 75


def delayed(call, seconds, command, only=""):
    """Holds the first such system call of a rank's main thread."""
    delay = f"-e trace={call} -e inject={call}:delay_enter={seconds}s:when=1"
    return f"strace -o /dev/null {only} {delay} {HALOGNN} {command}"


def test_slow_reading_and_saving_are_no_stall():
    small_dataset()
    run("partition data.h5 --parts 2 -o parts")
    train = "train parts -o run --epochs 2 --stall-timeout 1"
    ranks = [delayed("fsync", 3, train), delayed("pread64", 3, train, "-P parts/part-1.h5")]
    with started(on_ranks(*ranks), until=lambda: True) as job:
        assert job.wait(60) == 0, Path("log").read_text()


def test_a_read_that_never_returns_is_one():
    small_dataset()
    run("partition data.h5 --parts 2 -o parts")
    os.remove("parts/part-1.h5")
    os.mkfifo("parts/part-1.h5")
    train = "train parts -o run --stall-timeout 1"
    with started(on_ranks(train, train), until=lambda: True) as job:
        assert job.wait(60) == 1
    (error,) = errors()
    assert f"no progress for 10 s on rank 1 on {HOST}" in error
    assert "while the graph was read" in error
