"""Jobs that a test disturbs while they run."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from commands import HALOGNN

ENDLESS = "train data.h5 -o run --epochs 100000000"


def wait_until(condition, job):
    deadline = time.monotonic() + 60
    while not condition():
        assert job.poll() is None, Path("log").read_text()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def has_epochs():
    log = Path("run/metrics.jsonl")
    return log.exists() and log.read_text().count("\n") > 1


@contextmanager
def started(command, until=has_epochs, **options):
    """What the job prints goes to the file 'log'."""
    with open("log", "w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        with subprocess.Popen(command, **streams, **options) as job:
            try:
                wait_until(until, job)
                yield job
            finally:
                job.terminate()


def on_ranks(*commands):
    """An mpirun of one rank for each command, which notes its process in RANK.pid."""
    words = ["mpirun", "--timeout", "100", "--bind-to", "none"]
    for rank, command in enumerate(commands):
        program = command if command.startswith("strace") else f"{HALOGNN} {command}"
        words += [
            *[":"] * (rank > 0),
            "-np",
            "1",
            "sh",
            "-c",
            f"echo $$ >{rank}.pid; exec {program}",
        ]
    return words


def process_of(rank):
    return int(Path(f"{rank}.pid").read_text())


def errors():
    return [line for line in Path("log").read_text().splitlines() if "halognn: error" in line]
