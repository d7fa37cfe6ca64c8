"""Partitions a dense stand-in on several ranks, and prints the time and the memory of each.

The stand-in is that for reddit, with only 8 features, so that the edges are the work. The launches
take turns. The time is the median, and includes the launch. The memory is the largest rank's
highest peak. All rows must show one hash, since shards do not depend on the ranks that make them.

A time means something only if each thread has a core. Run nothing beside it.
"""

import hashlib
import json
import statistics
import time
from pathlib import Path

from product import WORK, Argument, halognn, made_once, mpirun, parser_for, print_header, print_row


def measure(dataset: Path, parts: int, ranks: int, threads: int) -> tuple[float, int, str]:
    """Seconds with the launch, the peak's bytes, and a hash of the shards."""
    folder = WORK / "parts"
    launcher = mpirun(ranks) if ranks > 1 else []
    command: list[Argument] = ["partition", dataset, "--parts", parts, "--threads", threads]
    start = time.perf_counter()
    report = json.loads(halognn(*command, "--json", "-o", folder, "--force", launcher=launcher))
    seconds = time.perf_counter() - start
    digest = hashlib.sha256()
    for shard in sorted(folder.iterdir()):
        digest.update(shard.read_bytes())
    return seconds, report["peak_rss_bytes"], digest.hexdigest()[:12]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("dataset", nargs="?", type=Path, help="in place of the stand-in for reddit")
    parser.add_argument("--parts", type=int, default=8)
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument(
        "--launches", nargs="+", default=["1x2", "2x1", "4x1"], help="RANKSxTHREADS"
    )
    options = parser.parse_args()
    launches = [[int(count) for count in launch.split("x")] for launch in options.launches]
    dataset = options.dataset or made_once(
        "reddit-8.h5", "generate", "--like", "reddit", "--features", 8
    )
    turns = [
        [measure(dataset, options.parts, *launch) for launch in launches]
        for _ in range(options.turns)
    ]
    print_header("Ranks x threads", "Median time", "The largest rank's peak", "The shards' hash")
    for name, runs in zip(options.launches, zip(*turns, strict=True), strict=True):
        seconds, peaks, hashes = zip(*runs, strict=True)
        print_row(
            name,
            f"{statistics.median(seconds):.1f} s",
            f"{max(peaks) / 2**20:.0f} MiB",
            " ".join({*hashes}),
        )


if __name__ == "__main__":
    main()
