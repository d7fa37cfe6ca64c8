"""Prints what large graphs cost to import, partition and train. Run nothing beside it.

All figures are from single runs on stand-ins for products. The first table has the time and the
peak resident memory of whole commands. Import reads NumPy arrays with shuffled edges, once without
a limit and once with --memory a quarter of their size.

The second sets the largest rank's peak in 3 epochs of sage-gcn, with 3 layers of 256, beside the
estimates of 'train --dry-run'. Ranks may be oversubscribed, which changes no size.
"""

import json
import shutil
import time
from pathlib import Path

import h5py
import numpy as np
from product import (
    WORK,
    WORKLOADS,
    Argument,
    halognn,
    mpirun,
    parser_for,
    print_header,
    print_row,
    shards,
    stand_in,
    train,
)


def gibibytes(size: float) -> str:
    return f"{size / 2**30:.2f} GiB"


def cost(*arguments: Argument) -> tuple[float, int]:
    """Seconds, and peak resident bytes."""
    peak = WORK / "peak.txt"
    start = time.perf_counter()
    halognn(*arguments, "--force", launcher=["/usr/bin/time", "-f", "%M", "-o", peak])
    return time.perf_counter() - start, 1024 * int(peak.read_text())


def as_arrays(dataset: Path) -> Path:
    """A folder of NumPy arrays, with the edges shuffled."""
    folder = WORK / "arrays"
    folder.mkdir(exist_ok=True)
    with h5py.File(dataset) as file:
        degrees = np.diff(file["sources_offsets"][:])
        pairs = np.stack([file["sources"][:], np.repeat(np.arange(len(degrees)), degrees)])
        order = np.random.default_rng(0).permutation(pairs.shape[1])
        np.save(folder / "edge_index", pairs[:, order])
        np.save(folder / "x", file["features"][:].reshape(len(degrees), -1))
        np.save(folder / "y", file["labels"][:])
    return folder


def print_growth() -> None:
    print_header("Stand-in", "Arrays", "Import", "With a quarter of that", "Partition, 32 parts")
    for scale in [0.1, 1]:
        dataset = stand_in("products", scale)
        arrays = as_arrays(dataset)
        size = sum(path.stat().st_size for path in arrays.iterdir())
        command: list[Argument] = ["import", arrays, "-o", WORK / "imported.h5"]
        costs = [
            cost(*command),
            cost(*command, "--memory", f"{size // 4096}K"),
            cost("partition", dataset, "--parts", 32, "-o", WORK / "parts"),
        ]
        cells = [f"{seconds:.1f} s, {gibibytes(peak)}" for seconds, peak in costs]
        print_row(f"products x{scale}", gibibytes(size), *cells)
        shutil.rmtree(arrays)


def print_memory_per_rank() -> None:
    scale, model = WORKLOADS["products"]
    print_header("Ranks", "Largest rank's peak", "Dry run", "Its worst case")
    for ranks in [2, 4, 8]:
        parts = shards(stand_in("products", scale), ranks)
        estimate = json.loads(halognn("train", parts, *model, "--dry-run", "--json"))
        peak = train(parts, *model, "--epochs", 3, launcher=mpirun(ranks))["peak_rss_bytes"]
        sizes = [peak, estimate["expected_bytes"], estimate["worst_case_bytes"]]
        print_row(ranks, *map(gibibytes, sizes))


def main() -> None:
    parser_for(__doc__).parse_args()
    print_growth()
    print()
    print_memory_per_rank()


if __name__ == "__main__":
    main()
