"""The paper's own exchange beside ours."""

import itertools
import statistics

from artifact.graphs import Graph
from artifact.section import Row, Section, Table
from artifact.sweep import Sweep

EXACT = ("cover", "cd-0")
PAPERS = ("libra", "cd-5")
OURS = ("cover", "delayed")
CASES = [EXACT, PAPERS, ("libra", "0c"), ("cover", "cd-5"), ("libra", "delayed"), OURS]


def graphs_for(sweep: Sweep) -> list[Graph]:
    """The real graphs, or else one stand-in."""
    if sweep.on_cluster:
        return sweep.among("reddit", "products")
    return sweep.among() or sweep.graphs[:1]


def scores(sweep: Sweep, graph: Graph, method: str, mode: str) -> Row | None:
    size = sweep.size
    flags = [
        "--eval-every",
        "10",
        *([] if sweep.on_cluster else ["--epochs", str(size.compared_epochs)]),
    ]
    tried = [
        sweep.train(graph, method, size.compared_ranks, mode, *flags, "--seed", seed)
        for seed in range(size.seeds)
    ]
    runs = [run for run in tried if run and run["test"] is not None]
    if len(runs) < size.seeds:
        return None
    tests = [100 * run["test"] for run in runs]
    return {
        "test": statistics.mean(tests),
        "deviation": statistics.stdev(tests) if len(tests) > 1 else None,
        "highest final loss": max(run["final_loss"] for run in runs),
        "MB sent": statistics.mean(run["halo_bytes_per_epoch"] for run in runs) / 1e6,
    }


def times(sweep: Sweep, graph: Graph, method: str, mode: str) -> Row:
    """Ranks that share cores wait for each other's turns, so fewer may be timed than trained."""
    ranks = sweep.size.compared_ranks if sweep.on_cluster else 2
    megabits = 0 if sweep.on_cluster else sweep.options.slow_link_megabits
    flags = [
        "--epochs",
        str(sweep.size.waited_epochs),
        "--eval-every",
        "0",
        "--checkpoint-every",
        "0",
    ]
    tried = [
        sweep.train(graph, method, ranks, mode, *flags, "--seed", seed, megabits=megabits)
        for seed in range(sweep.size.seeds if ranks <= sweep.max_ranks else 0)
    ]
    runs = [run for run in tried if run]
    if not runs:
        return {"timed ranks": None, "epoch, ms": None, "waiting, %": None}
    shares = [run["total"]["wait_seconds"] / run["total"]["seconds"] for run in runs]
    return {
        "timed ranks": ranks,
        "epoch, ms": 1000 * statistics.median(run["epoch_seconds"] for run in runs),
        "waiting, %": 100 * statistics.median(shares),
    }


def side_by_side(sweep: Sweep) -> Section:
    size = sweep.size
    caption = f"Test score in percent over {size.seeds} seed(s), and an epoch's traffic and time"
    table = Table("exchange", caption)
    for graph, (method, mode) in itertools.product(graphs_for(sweep), CASES):
        found, timed = scores(sweep, graph, method, mode), times(sweep, graph, method, mode)
        if found:
            case = {"graph": graph.label, "method": method, "mode": mode}
            table.rows.append(case | {"ranks": size.compared_ranks} | found | timed)
    text = (
        "cd-5 on libra's shards is the paper's system, and delayed on cover's is ours. All runs "
        "have the one-socket learning rate, and are scored exactly, at their best validation "
        "epoch."
    )
    if not sweep.on_cluster:
        megabits = sweep.options.slow_link_megabits
        link = f"a loopback link of {megabits} Mbit/s" if megabits else "shared memory"
        text += (
            f" They have {size.compared_epochs} epochs. Their ranks may be oversubscribed, so "
            f"times and waiting are the medians of shorter runs on two ranks, over {link}."
        )
    return Section("The paper's exchange beside ours", text, [table])
