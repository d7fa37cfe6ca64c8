"""Prints an epoch's time beside its floor, for models and graphs of other shapes. Needs NumPy.

It tries widths from 16 to 1024, other dropout, a directed graph, and a hub with a million
neighbours. Both figures are sums over the epoch's operations in 'halognn bench kernels'. An
operation's floor is the longer of its flops at the machine's peak rate and its bytes at the peak
bandwidth. Run nothing beside it.
"""

import tempfile
from pathlib import Path

import numpy as np
from product import (
    Argument,
    bench_kernels,
    made_once,
    parser_for,
    print_header,
    print_row,
    stand_in,
)


def directed_stand_in(name: str, nodes: int, edges: int, hubs: int) -> Path:
    """Most edges are short and sources are skewed. A hub has an edge from and to every node."""
    random = np.random.default_rng(0)
    destinations = random.integers(0, nodes, edges)
    pairs = [np.stack([(destinations + random.zipf(1.2, edges)) % nodes, destinations])]
    for hub in range(hubs):
        spokes = np.stack([np.arange(nodes), np.full(nodes, hub)])
        pairs += [spokes, spokes[::-1]]
    arrays = {
        "edge_index": random.permutation(nodes)[np.concatenate(pairs, axis=1)],
        "x": random.standard_normal((nodes, 64), dtype=np.float32),
        "y": random.integers(0, 10, nodes),
        "train_idx": np.arange(0, nodes, 2),
    }
    with tempfile.TemporaryDirectory() as folder:
        for key, array in arrays.items():
            np.save(Path(folder, key), array)
        return made_once(f"{name}.h5", "import", folder)


def measure(name: str, dataset: Path, *flags: Argument) -> None:
    epoch = bench_kernels(dataset, "--layers", 3, "--repeats", 3, *flags)["epoch"]
    seconds, floor = (sum(row[key] for row in epoch) for key in ["seconds", "floor_seconds"])
    print_row(name, f"{1000 * seconds:.0f} ms", f"{1000 * floor:.0f} ms", f"{seconds / floor:.1f}")


def main() -> None:
    parser_for(__doc__).parse_args()
    print_header("Shape", "Epoch", "Floor", "Ratio")
    arxiv = stand_in("arxiv", 0.25)
    for width in [16, 41, 100, 256, 602, 1024]:
        measure(f"arxiv x0.25, width {width}", arxiv, "--hidden", width)
    measure("Width 256, dropout 0", arxiv, "--hidden", 256, "--dropout", 0)
    measure("Width 256, input dropout 0.5", arxiv, "--hidden", 256, "--input-dropout", 0.5)
    paper: list[Argument] = ["--model", "sage-gcn", "--layers", 2, "--hidden", 16]
    measure("reddit, input dropout 0.5", stand_in("reddit", 1), *paper, "--input-dropout", 0.5)
    measure("Directed, width 64", directed_stand_in("directed", 300_000, 6_000_000, 0))
    measure("A hub of a million, width 64", directed_stand_in("hub", 1_000_000, 1_000_000, 1))


if __name__ == "__main__":
    main()
