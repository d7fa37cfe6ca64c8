#!/usr/bin/env python3
"""Kills a random rank of a job, resumes it, and checks that it reaches the undisturbed run's model.

Every other kill waits for a checkpoint to be half written. Exact and delayed exchange take turns.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from product import PROGRAM, Argument, halognn, mpirun

RANKS = 3
EPOCHS = 24
LONGEST_END_SECONDS = 30


def outcome(run: Path) -> tuple[bytes, list[float]]:
    lines = (run / "metrics.jsonl").read_text().splitlines()
    return (run / "model.safetensors").read_bytes(), [json.loads(line)["loss"] for line in lines]


def is_saving(run: Path) -> bool:
    try:
        return any(run.glob(".halognn-partial-*/checkpoint.h5"))
    except FileNotFoundError:
        return False


def kill_a_rank(command: list[Argument], run: Path, in_save: bool, draw: random.Random) -> float:
    """Returns the seconds that the job then took to end."""
    words = [str(word) for word in [*mpirun(RANKS), PROGRAM, *command]]
    epoch, victim = draw.randrange(1, EPOCHS // 2), draw.randrange(RANKS)
    log = run / "metrics.jsonl"
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None and not (log.exists() and log.read_text().count("\n") >= epoch):
            time.sleep(0.002)
        ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        while job.poll() is None and in_save and not is_saving(run):
            time.sleep(0.0002)
        os.kill(int(ranks[victim]), signal.SIGKILL)
        killed = time.monotonic()
        try:
            job.wait(LONGEST_END_SECONDS)
        finally:
            job.terminate()
    return time.monotonic() - killed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    draw = random.Random(options.seed)
    endings, torn = [], 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        halognn("generate", "--like", "arxiv", "--scale", 0.02, "-o", folder / "data.h5")
        parts = folder / "parts"
        halognn("partition", folder / "data.h5", "--parts", RANKS, "--method", "libra", "-o", parts)
        for kill in range(options.kills):
            mode = ["delayed", "exact"][kill // 2 % 2]
            command: list[Argument] = ["train", parts, "--layers", 3, "--epochs", EPOCHS]
            command += ["--exchange", mode, "--checkpoint-every", 2, "--resume", "-o"]
            if not (folder / mode).exists():
                halognn(*command, folder / mode, "--checkpoint-every", 0, launcher=mpirun(RANKS))
            run = folder / f"run-{kill}"
            endings.append(kill_a_rank([*command, run], run, kill % 2 == 0, draw))
            torn += is_saving(run)
            halognn(*command, run, launcher=mpirun(RANKS))
            if outcome(run) != outcome(folder / mode) or is_saving(run):
                sys.exit(f"kill {kill} of seed {options.seed} changed the {mode} run")
    print(f"{options.kills} kills, of which {torn} left a checkpoint half written")
    print(f"every job ended within {max(endings):.1f} s, and resumed to the same model and losses")


if __name__ == "__main__":
    main()
