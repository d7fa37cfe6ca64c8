"""The experiments on one socket: Figures 2 to 4."""

from typing import Any

from install_peers import TUNED_MALLOC
from product import PROGRAM, ROOT, Argument

from artifact import published
from artifact.graphs import Graph
from artifact.section import Section, Table, quotient
from artifact.steps import Result, Step
from artifact.sweep import Sweep

PLAIN_DGL = "DGL without libxsmm"
PAPER_STEPS = [
    "plain loop",
    "plain loop, dynamic",
    "plain loop, dynamic, blocked",
    "xsmm, in the dataset's order",
]
BLOCKS = [1, 2, 4, 8, 16, 32, 64]
OUR_STEPS = ["simd, in the dataset's order", "simd", "simd, 16-bit rows"]


def kernel_seconds(sweep: Sweep, graph: Graph, *flags: Argument) -> dict[str, float]:
    command = [*sweep.one_socket(), PROGRAM, "bench", "kernels", graph.path, *flags]
    report = sweep.measure("kernels", graph, *command, "--repeats", 3, "--json")
    return {row["name"]: row["seconds"] for row in report["aggregations"]} if report else {}


def time_halognn(sweep: Sweep, graph: Graph) -> Result | None:
    """Without the recipe's input dropout, which the peer's script lacks."""
    run = sweep.work / "runs/run"
    command = [*sweep.one_socket(), PROGRAM, "train", graph.path, *graph.model_flags()]
    command += [*sweep.timing_flags(), "-o", run, "--force"]
    step = Step(
        f"{graph.label}: one socket",
        command,
        [graph.step],
        result_file=run / "summary.json",
        version=sweep.version_for(graph),
    )
    summary = sweep.runner.result(step)
    one_sum = kernel_seconds(sweep, graph, *graph.model_flags()).get("simd")
    return summary and summary | {"aggregation_seconds": one_sum}


def time_dgl(sweep: Sweep, graph: Graph, threads: int, *flags: Argument) -> Result | None:
    if sweep.options.dgl_python is None:
        return None
    peer = [sweep.options.dgl_python, ROOT / "scripts/time_peer.py", "dgl", graph.path]
    command = [
        *sweep.one_socket(),
        "env",
        "DGLBACKEND=pytorch",
        f"GLIBC_TUNABLES={TUNED_MALLOC}",
        *peer,
    ]
    return sweep.measure(
        "DGL", graph, *command, *graph.model_flags(), "--epochs", 4, "--threads", threads, *flags
    )


def draw_bars(
    axes: Any, names: list[str], values: list[float], ours: list[bool], unit: str
) -> None:
    bars = axes.barh(names, values, color=["C0" if own else "0.65" for own in ours])
    axes.bar_label(bars, fmt="%.3g", padding=2)
    axes.invert_yaxis()
    axes.margins(x=0.2)
    axes.set(xlabel=unit)


def epochs(sweep: Sweep) -> Section:
    table = Table("one-socket", "Seconds, and speed-ups over DGL without libxsmm")
    for graph in [*sweep.among("reddit", "products", "proteins"), sweep.am]:
        ours = time_halognn(sweep, graph)
        threads = ours["threads"] if ours else sweep.cores
        plain = time_dgl(sweep, graph, threads, "--no-xsmm")
        runs = {PLAIN_DGL: plain, "DGL": time_dgl(sweep, graph, threads), "halognn": ours}
        paper = published.ONE_SOCKET.get(graph.paper_name)
        for program, run in runs.items():
            if run is None:
                continue
            row = {"graph": graph.label, "program": program, "threads": threads}
            for at, (name, key) in enumerate(
                [("epoch", "epoch_seconds"), ("one sum", "aggregation_seconds")]
            ):
                row[name] = run[key]
                row[f"{name} speed-up"] = quotient(plain[key] if plain else None, run[key])
                row[f"paper's {'epoch' if at == 0 else 'aggregation'} speed-up"] = (
                    paper[at] if paper and program != PLAIN_DGL else None
                )
            table.rows.append(row)

    def draw(axes: Any, graph: str) -> None:
        rows = table.where(graph=graph)
        names = [row["program"] for row in rows]
        seconds = [row["epoch"] for row in rows]
        draw_bars(axes, names, seconds, [name == "halognn" for name in names], "seconds an epoch")

    text = (
        "Today's DGL contains the paper's kernel. Turning libxsmm off approximates its baseline, "
        "but does less work, since DGL now multiplies first where a layer narrows. DGL runs with a "
        "tuned allocator. One sum is an aggregation at the hidden width, where the paper gives all "
        "of an epoch's. The paper's speed-up is that of its kernel, on 28 cores. AM is always a "
        "stand-in, with one feature and 96 types of edge drawn at random. Its nodes have no types, "
        "so DGL runs RelGraphConv, where the paper has DGL's R-GCN for typed nodes."
    )
    if sweep.options.dgl_python is None:
        text += " DGL was not run: pass --dgl-python or --install-dgl."
    return Section("Figure 2: one socket beside DGL", text, [table], draw)


def kernels(sweep: Sweep) -> Section:
    steps = Table("kernel-steps", "Figure 4: one sum of 256 columns, as optimisations are added")
    blocks = Table("source-blocks", "Figure 3: the same by the number of source blocks")
    for graph in sweep.among("reddit", "products"):
        seconds = kernel_seconds(sweep, graph, "--hidden", 256, "--ablate")
        if not seconds:
            continue
        looped = {count: seconds[f"plain loop, {count} source block(s)"] for count in BLOCKS}
        seconds |= {PAPER_STEPS[1]: looped[1], PAPER_STEPS[2]: min(looped.values())}
        paper = dict(
            zip(PAPER_STEPS, published.KERNEL_STEPS.get(graph.paper_name, ()), strict=False)
        )
        for name in filter(seconds.__contains__, PAPER_STEPS + OUR_STEPS):
            steps.rows.append(
                {
                    "graph": graph.label,
                    "kernel": name,
                    "ms": 1000 * seconds[name],
                    "speed-up": seconds[PAPER_STEPS[0]] / seconds[name],
                    "paper's speed-up": quotient(paper.get(PAPER_STEPS[0]), paper.get(name)),
                }
            )
        for count in BLOCKS:
            blocks.rows.append(
                {
                    "graph": graph.label,
                    "blocks": count,
                    "plain loop, ms": 1000 * looped[count],
                    "simd in our order, ms": 1000 * seconds[f"simd, {count} source block(s)"],
                    "paper's best": "yes"
                    if published.BEST_BLOCKS.get(graph.paper_name) == count
                    else None,
                }
            )

    def draw(axes: Any, graph: str) -> None:
        rows = steps.where(graph=graph)
        names = [row["kernel"] for row in rows]
        draw_bars(
            axes, names, [row["ms"] for row in rows], [name in OUR_STEPS for name in names], "ms"
        )

    text = (
        "The grey steps are the paper's, on the graph in its given order; the blocked loop has its "
        "best number of blocks. The blue ones are halognn's: its own kernel, its vertex order, "
        "and 16-bit rows. Blocks pay only where the rows outgrow the cache, which a small graph's "
        "may not."
    )
    return Section("Figures 3 and 4: the aggregation kernel", text, [steps, blocks], draw)
