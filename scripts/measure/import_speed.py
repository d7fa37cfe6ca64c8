"""Prints how fast edge tables import. Run nothing beside it.

The time is the median for the whole of 'halognn import --edges', on a CSV file of random edges with
integer ids, and on one with text. A file that has just been written or read is in the page cache,
so the disk's speed of reading does not count.
"""

import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from product import WORK, halognn, parser_for, print_header, print_row

ID_FORMS: dict[str, Callable[[int], str]] = {
    "integer": str,
    "text": lambda node: f"user_{node * 2654435761 % 2**40:010x}",
}


def edge_table(form: str, lines: int, nodes: int) -> Path:
    """Both ends are drawn uniformly, which leaves a cache nothing to gain."""
    path = WORK / f"edges-{form}-{lines}-{nodes}.csv"
    if path.exists():
        return path
    WORK.mkdir(parents=True, exist_ok=True)
    ids = [ID_FORMS[form](node) for node in range(nodes)]
    draw = random.Random(0)
    with open(path.with_suffix(".part"), "w") as file:
        file.write("source,target\n")
        for first in range(0, lines, 10**6):
            ends = (draw.choices(ids, k=min(10**6, lines - first)) for _ in range(2))
            file.write("\n".join(map(",".join, zip(*ends, strict=True))) + "\n")
    return path.with_suffix(".part").rename(path)


def seconds_to_import(table: Path) -> float:
    start = time.perf_counter()
    halognn("import", "--edges", table, "-o", WORK / "edges.h5", "--force")
    return time.perf_counter() - start


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--lines", type=int, default=30_000_000)
    parser.add_argument("--nodes", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print_header("Ids", "File", "Seconds (range)", "Million lines a second")
    for form in ID_FORMS:
        table = edge_table(form, options.lines, options.nodes)
        times = [seconds_to_import(table) for _ in range(options.rounds)]
        print_row(
            form,
            f"{table.stat().st_size / 2**20:.0f} MiB",
            f"{median(times):.1f} ({min(times):.1f} to {max(times):.1f})",
            f"{options.lines / median(times) / 1e6:.1f}",
        )


if __name__ == "__main__":
    main()
