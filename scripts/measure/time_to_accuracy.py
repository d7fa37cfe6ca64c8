"""Prints the seconds that halognn and DGL take to reach a validation accuracy.

The model is GraphSAGE, on two real graphs and the stand-in for arxiv. The time includes reading the
graph, the setup and the evaluations, but not Python's start. Each program gets the better of the
learning rates 0.003 and 0.01. The figure is that of the median seed, with its epochs in brackets.

Full batches are evaluated every five epochs, and sampling after each. Sampling takes 10 neighbours
in each layer, for batches of 1,024 nodes.

DGL's allocator is tuned as in compare_peers, and its weights start as small as halognn's, since
with its own it learns arxiv far more slowly. It holds features densely, while halognn keeps those
of coauthor-cs sparse. Run nothing beside it.
"""

import json
import math
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from install_peers import TUNED_MALLOC, install
from product import (
    PROGRAM,
    ROOT,
    WORK,
    Argument,
    capture,
    imported,
    parser_for,
    print_header,
    print_row,
    processor,
    stand_in,
)

# Each graph's GraphSAGE, and a target about a point below the best that it reaches.
CASES: dict[str, tuple[list[Argument], float]] = {
    "amazon-photo": (["--layers", 2, "--hidden", 64], 0.93),
    "coauthor-cs": (["--layers", 2, "--hidden", 64], 0.93),
    "arxiv": (["--layers", 3, "--hidden", 256], 0.81),
}
LEARNING_RATES = [0.003, 0.01]

Attempt = tuple[float, int]  # Its seconds, which are infinite if it failed, and its epochs.


def time_halognn(dataset: Path, target: float, flags: list[Argument], limit: float) -> Attempt:
    run = WORK / "timed-run"
    shutil.rmtree(run, ignore_errors=True)
    words = [PROGRAM, "train", dataset, "-o", run, "--model", "sage", "--epochs", 10**6, *flags]
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in words], stderr=subprocess.DEVNULL) as job:
        epochs = []
        while job.poll() is None and time.perf_counter() - start < limit:
            time.sleep(0.02)
            if (run / "metrics.jsonl").exists():
                *whole_lines, _ = (run / "metrics.jsonl").read_text().split("\n")
                epochs = [json.loads(line) for line in whole_lines]
            if reached := [own["epoch"] for own in epochs if own.get("valid", 0) >= target]:
                job.kill()
                return time.perf_counter() - start, reached[0]
        job.kill()
    return math.inf, len(epochs)


def time_dgl(command: list[Argument], flags: list[Argument], limit: float) -> Attempt:
    command = [*command, *flags, "--time-limit", limit]
    result = json.loads(capture(command, DGLBACKEND="pytorch", GLIBC_TUNABLES=TUNED_MALLOC))
    return result["seconds"] or math.inf, result["epochs"]


def at_best_rate(
    trainer: Callable[[list[Argument], float], Attempt], flags: list[Argument], limit: float
) -> Attempt:
    best: Attempt = (math.inf, 0)
    for rate in LEARNING_RATES:
        best = min(best, trainer([*flags, "--lr", rate], min(limit, best[0])))
    return best


def middle_of(attempts: Sequence[Attempt], limit: float) -> str:
    seconds, epochs = sorted(attempts)[len(attempts) // 2]
    return f"{seconds:.3g} s ({epochs})" if seconds < math.inf else f"not in {limit:g} s"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path, help="holds amazon-photo.npz and coauthor-cs.npz")
    parser.add_argument("--graphs", nargs="*", choices=CASES, default=CASES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time-limit", type=float, default=600, help="seconds for each attempt")
    parser.add_argument("--dgl-python", type=Path, help="has it and h5py (default: install)")
    options = parser.parse_args()
    python = options.dgl_python or install("dgl", WORK / "dgl")
    limit = options.time_limit
    print(f"{processor()}; the median seed's seconds, and its epochs\n")
    print_header("Graph", "Target", "halognn", "DGL, full batch", "DGL, neighbour sampling")
    for name in options.graphs:
        model, target = CASES[name]
        dataset = stand_in(name, 1) if name == "arxiv" else imported(options.folder / f"{name}.npz")
        script = ROOT / "scripts/time_dgl_to_score.py"
        dgl: list[Argument] = [python, "-B", script, dataset, "--target", target]
        trainers = [
            partial(time_halognn, dataset, target),
            partial(time_dgl, dgl),
            partial(time_dgl, [*dgl, "--sample"]),
        ]
        flags = [*model, "--eval-every", 5, "--threads", len(os.sched_getaffinity(0))]
        by_seed = [
            [at_best_rate(trainer, [*flags, "--seed", seed], limit) for trainer in trainers]
            for seed in range(options.seeds)
        ]
        attempts = zip(*by_seed, strict=True)
        print_row(name, f"{target:.0%}", *(middle_of(own, limit) for own in attempts))


if __name__ == "__main__":
    main()
