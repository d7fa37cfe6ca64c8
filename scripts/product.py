"""Runs halognn for the measuring scripts, and prints their tables.

The program is build/halognn, unless HALOGNN names another. Datasets and shards stay in WORK between
runs. A stand-in is a synthetic graph from 'halognn generate', with a real dataset's sizes and
shuffled ids.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# Installed, this file is PREFIX/share/halognn/scripts/product.py.
IN_CHECKOUT = (ROOT / "CMakeLists.txt").exists()
PROGRAM = Path(
    os.environ.get("HALOGNN", ROOT / ("build" if IN_CHECKOUT else "../../bin") / "halognn")
).resolve()
WORK = ROOT / "build/measure" if IN_CHECKOUT else Path("halognn-measure").resolve()

Argument = str | int | float | Path

# Each stand-in's scale and model.
WORKLOADS: dict[str, tuple[float, list[Argument]]] = {
    "arxiv": (1, ["--model", "sage", "--layers", 3, "--hidden", 256]),
    "reddit": (1, ["--model", "sage-gcn", "--layers", 2, "--hidden", 16]),
    "products": (0.25, ["--model", "sage-gcn", "--layers", 3, "--hidden", 256]),
}


def parser_for(description: str | None) -> argparse.ArgumentParser:
    """Its help keeps the paragraphs of a script's docstring, which tells the method."""
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def capture(command: Sequence[Argument], **environment: str) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(
        words, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{result.stderr}")
    return result.stdout


def processor() -> str:
    facts = json.loads(capture(["lscpu", "--json"], LC_ALL="C"))["lscpu"]
    by_name = {fact["field"]: fact["data"] for fact in facts}
    return f"{by_name['Model name:']}, model {by_name['Model:']}"


def mpirun(ranks: int, placement: str = "--oversubscribe --bind-to none") -> list[Argument]:
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return ["mpirun", "-np", ranks, *placement.split(), *as_root]


def through_link(megabits: int, ranks: int = 2) -> list[Argument]:
    """Launches over a slowed loopback device, in a network namespace of the job's own.

    The ranks talk by TCP. All of them, and both directions, share that rate.
    """
    shape = f"tc qdisc add dev lo root tbf rate {megabits}mbit burst 256kb latency 100ms"
    unshare = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() != 0 else [])
    enter = [*unshare, "sh", "-c", f'ip link set lo up && {shape} && exec "$@"', "sh"]
    over_tcp = "--mca btl tcp,self --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo"
    return [*enter, *mpirun(ranks), "--allow-run-as-root", *over_tcp.split()]


def halognn(*arguments: Argument, launcher: Sequence[Argument] = ()) -> str:
    return capture([*launcher, PROGRAM, *arguments])


def made_once(name: str, *command: Argument) -> Path:
    """Keeps datasets and shards between runs of a script."""
    path = WORK / name
    if not path.exists():
        halognn(*command, "-o", path)
    return path


def stand_in(name: str, scale: float) -> Path:
    return made_once(f"{name}-{scale}.h5", "generate", "--like", name, "--scale", scale)


def unique_name(source: Path) -> str:
    """Files of one name in two folders must not share their copies."""
    return f"{source.name}-{zlib.crc32(os.fsencode(source.resolve())):08x}"


def imported(source: Path) -> Path:
    return made_once(f"{unique_name(source)}.h5", "import", source, "--undirected")


def shards(dataset: Path, parts: int, method: str = "cover") -> Path:
    name = f"{dataset.stem}-{method}-{parts}"
    return made_once(name, "partition", dataset, "--parts", parts, "--method", method)


def train(
    source: Path, *flags: Argument, launcher: Sequence[Argument] = (), program: Path = PROGRAM
) -> dict[str, Any]:
    """Returns the run's summary."""
    capture([*launcher, program, "train", source, "-o", WORK / "run", "--force", *flags])
    summary: dict[str, Any] = json.loads((WORK / "run/summary.json").read_text())
    return summary


def scores_over_seeds(dataset: Path, seeds: int, *flags: Argument) -> str:
    """The mean test score in percent, and its range."""
    scores = [100 * train(dataset, *flags, "--seed", seed)["test"] for seed in range(seeds)]
    return f"{statistics.mean(scores):.2f} ({min(scores):.1f} to {max(scores):.1f})"


def bench_kernels(source: Path, *flags: Argument) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(halognn("bench", "kernels", source, "--json", *flags))
    return report


def latest_epochs() -> list[dict[str, Any]]:
    """The metrics of the last call to train()."""
    return [json.loads(line) for line in (WORK / "run/metrics.jsonl").read_text().splitlines()]


def print_row(*cells: Argument) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def print_scores(name: str, metric: str, scores: list[float], baseline: float) -> None:
    mean = f"{statistics.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})"
    print_row(name, metric, mean, f"{baseline:.3f}")
