"""Prints how fast a DataFrame of edges imports, beside the same edges in files.

The edges are random, with integer ids and then with text. The sources take turns, each in a fresh
process, and must give the same graph. The time is the median for the whole of Graph.from_tables,
without making the frame. The growth is the most by which Python's resident memory passed what it
held before the call, so the importer's own process does not count.

It needs the Python package. Run nothing beside it.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import halognn
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from product import WORK, parser_for, print_header, print_row

SOURCES = ("CSV file", "Parquet file", "DataFrame")


def edge_frame(ids: str, edges: int, nodes: int) -> pd.DataFrame:
    """Both ends are drawn uniformly, which leaves a cache nothing to gain."""
    names = pd.Series(np.arange(nodes))
    if ids == "text":
        names = (names * 2654435761 % 2**40).map("user_{:010x}".format)
    random = np.random.default_rng(0)
    ends = {end: names.array.take(random.integers(0, nodes, edges)) for end in ("source", "target")}
    return pd.DataFrame(ends, copy=False)


def file_of(source: str) -> Path:
    return WORK / f"frame.{source.split()[0].lower()}"


def write_files(ids: str, edges: int, nodes: int) -> int:
    """Returns the frame's bytes."""
    frame = edge_frame(ids, edges, nodes)
    table = pa.Table.from_pandas(frame)
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(table, file_of("CSV file"), plain)
    frame.to_parquet(file_of("Parquet file"))
    return int(table.nbytes)


def own_memory(key: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith(key))


def measured(source: str, ids: str, edges: int, nodes: int) -> tuple[float, int, str]:
    """Seconds, the bytes by which Python grew at its peak, and the graph's fingerprint."""
    make = halognn.Graph.from_tables
    table = edge_frame(ids, edges, nodes) if source == "DataFrame" else file_of(source)
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts afresh.
    before, start = own_memory("VmRSS"), time.perf_counter()
    graph = make(edges=table, output=WORK / "frame.h5", force=True, quiet=True)
    seconds = time.perf_counter() - start
    return seconds, own_memory("VmHWM") - before, graph.info["fingerprint"]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--edges", type=int, default=30_000_000)
    parser.add_argument("--nodes", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    print_header("Ids", "From", "Seconds (range)", "Python grows by")
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        for ids in ("integer", "text"):
            sizes = ids, options.edges, options.nodes
            frame_bytes = pool.submit(write_files, *sizes).result()
            rounds = [
                [pool.submit(measured, source, *sizes).result() for source in SOURCES]
                for _ in range(options.rounds)
            ]
            if len({result[-1] for results in rounds for result in results}) > 1:
                raise SystemExit("the sources gave different graphs")
            for source, results in zip(SOURCES, zip(*rounds, strict=True), strict=True):
                times = [result[0] for result in results]
                print_row(
                    ids,
                    f"{source} of {frame_bytes >> 20} MiB" if source == "DataFrame" else source,
                    f"{median(times):.1f} ({min(times):.1f} to {max(times):.1f})",
                    f"{max(result[1] for result in results) >> 20} MiB",
                )


if __name__ == "__main__":
    main()
