"""The experiments on several ranks: Tables 4 to 6, and Figures 5 and 6."""

import itertools
from typing import Any

from phases import draw_phases, phase_milliseconds
from product import Argument

from artifact import published
from artifact.graphs import Graph
from artifact.projection import METHOD, Rates, projected_seconds, rates_of
from artifact.section import Row, Section, Table, quotient
from artifact.steps import Result
from artifact.sweep import CHECKED_GRAPH, METHODS, MODES, Sweep


def case(graph: Graph, method: str, mode: str, ranks: int) -> Row:
    return {"graph": graph.label, "method": method, "mode": mode, "ranks": ranks}


def use_rank_axis(axes: Any, ranks: list[int], name: str) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(ranks, list(map(str, ranks)))
    axes.set(xlabel=name)
    axes.grid(alpha=0.3)


def replication(sweep: Sweep) -> Section:
    table = Table("replication", "The mean number of parts that hold a vertex, and the rows sent")
    for graph in sweep.graphs:
        for parts in sweep.parts_of(graph):
            libra, cover = (sweep.partition(graph, method, parts) for method in METHODS)
            if not libra or not cover:
                continue
            table.rows.append(
                {
                    "graph": graph.label,
                    "parts": parts,
                    "libra": libra["replication_factor"],
                    "cover": cover["replication_factor"],
                    "paper": published.REPLICATION.get(graph.paper_name, {}).get(parts),
                    "libra rows": libra["rows_per_exchange"],
                    "cover rows": cover["rows_per_exchange"],
                }
            )

    def draw(axes: Any, graph: str) -> None:
        rows = table.where(graph=graph)
        for name, style in [("libra", "C1o-"), ("cover", "C0o-"), ("paper", "kx")]:
            axes.plot(
                [row["parts"] for row in rows], [row[name] for row in rows], style, label=name
            )
        use_rank_axis(axes, [row["parts"] for row in rows], "parts")
        axes.set(ylabel="replication factor")

    text = (
        "Libra is the paper's partitioner. Its figure is the one before edges move to their owners."
    )
    return Section("Table 4: replication", text, [table], draw)


def calibrate(sweep: Sweep, graph: Graph, method: str, mode: str) -> Rates | None:
    for ranks in sweep.timed_ranks(graph)[:1]:
        run, partition = (
            sweep.time(graph, method, ranks, mode),
            sweep.partition(graph, method, ranks),
        )
        if run and partition and (sizes := sweep.sizes_of(graph)):
            return rates_of(run, partition, mode, graph.weight_count(sizes))
    return None


def check_projection(sweep: Sweep) -> Table:
    megabits = sweep.options.slow_link_megabits
    caption = f"The projection's check: two ranks that share a link of {megabits} Mbit/s"
    table = Table("projection-check", caption)
    for graph, method, mode in itertools.product(sweep.among(CHECKED_GRAPH), METHODS, MODES):
        if megabits == 0 or 2 not in sweep.timed_ranks(graph):
            continue
        rates, partition = calibrate(sweep, graph, method, mode), sweep.partition(graph, method, 2)
        run = sweep.time(graph, method, 2, mode, megabits)
        if rates and partition and run:
            projected = projected_seconds(rates, partition, megabits * 1e6 / 2)
            times = {"measured": run["epoch_seconds"], "projected": projected}
            error = 100 * (projected / run["epoch_seconds"] - 1)
            table.rows.append(case(graph, method, mode, 2) | times | {"error, %": error})
    return table


def scaling_rows(sweep: Sweep, graph: Graph, method: str, mode: str) -> list[Row]:
    rows = []
    alone, rates = sweep.time_alone(graph), calibrate(sweep, graph, method, mode)
    for ranks in sweep.parts_of(graph):
        if ranks in sweep.timed_ranks(graph):
            run = sweep.time(graph, method, ranks, mode)
            kind, seconds = "measured", run["epoch_seconds"] if run else None
        else:
            partition = sweep.partition(graph, method, ranks)
            speed = sweep.gigabits * 1e9
            kind = "projection"
            seconds = projected_seconds(rates, partition, speed) if rates and partition else None
        if seconds is None:
            continue
        rows.append(
            case(graph, method, mode, ranks)
            | {
                "kind": kind,
                "epoch": seconds,
                "speed-up": quotient(alone["epoch_seconds"] if alone else None, seconds),
                "paper's speed-up": published.value(
                    published.SPEED_UP, graph.paper_name, ranks, mode
                ),
            }
        )
    return rows


def scaling(sweep: Sweep) -> Section:
    table = Table("scaling", "Seconds an epoch, and the speed-up over one rank")
    # A projection starts from a measured run.
    timed = [graph for graph in sweep.graphs if sweep.timed_ranks(graph)]
    for graph, method, mode in itertools.product(timed, METHODS, MODES):
        table.rows += scaling_rows(sweep, graph, method, mode)
    check = check_projection(sweep)

    def draw(axes: Any, graph: str) -> None:
        for method, (colour, mode) in itertools.product(METHODS, enumerate(MODES)):
            rows = table.where(graph=graph, method=method, mode=mode)
            ranks = [row["ranks"] for row in rows]
            style = {"color": f"C{colour}", "marker": "o", "markersize": 5}
            line = {"linestyle": "-" if method == "cover" else ":", "fillstyle": "none"}
            axes.plot(
                ranks, [row["speed-up"] for row in rows], **style, **line, label=f"{mode}, {method}"
            )
            measured = [row["speed-up"] if row["kind"] == "measured" else None for row in rows]
            axes.plot(ranks, measured, **style, linestyle="none")
            axes.plot(ranks, [row["paper's speed-up"] for row in rows], f"C{colour}x")
        axes.plot([], [], "ko", label="measured")
        axes.plot([], [], "ko", fillstyle="none", label="projection")
        axes.plot([], [], "kx", label="paper")
        use_rank_axis(axes, sorted({row["ranks"] for row in table.where(graph=graph)}), "ranks")
        axes.set_yscale("log", base=2)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set(ylabel="speed-up over one rank")

    errors = [abs(row["error, %"]) for row in check.rows]
    rank = "a socket" if sweep.on_cluster else "one core, where the paper has a socket"
    text = (
        f"A rank is {rank}. "
        f"Up to {sweep.max_ranks} are measured. More are a projection for a link of "
        f"{sweep.gigabits:g} Gbit/s a rank. {METHOD} "
    ) + (
        f"On two ranks and a slowed link it is off by {max(errors):.0f}% at most."
        if errors
        else "It has not been checked on a slowed link here."
    )
    for graph in sweep.graphs:
        if graph not in timed:
            text += f" {graph.label} is left out, since it needs {sweep.parts_of(graph)[0]} ranks."
    return Section("Figure 5: scaling", text, [table, check], draw)


def breakdown(sweep: Sweep) -> Section:
    table = Table("breakdown", "Milliseconds an epoch, as the mean over ranks and all epochs")
    for graph, method, mode in itertools.product(sweep.graphs, METHODS, MODES):
        for ranks in sweep.timed_ranks(graph):
            if run := sweep.time(graph, method, ranks, mode):
                times = phase_milliseconds(run)
                sent = {"MB sent": run["halo_bytes_per_epoch"] / 1e6}
                table.rows.append(case(graph, method, mode, ranks) | times | sent)

    def draw(axes: Any, graph: str) -> None:
        ranks = max(row["ranks"] for row in table.where(graph=graph))
        rows = table.where(graph=graph, ranks=ranks)
        draw_phases(axes, [f"{row['method']}, {row['mode']}" for row in rows], rows)
        axes.invert_yaxis()
        axes.set(xlabel=f"ms an epoch on {ranks} ranks")

    text = (
        "The paper's remote step is packing and waiting together. There, cd-0's costs more than "
        "local aggregation on every graph but Proteins up to 8 sockets. The means include the "
        "first epoch, which is exact in delayed."
    )
    return Section("Figure 6: where the time goes", text, [table], draw)


def train_fully(sweep: Sweep, graph: Graph, method: str, ranks: int, mode: str) -> Result | None:
    flags: list[Argument] = ["--eval-every", 10]
    epochs = sweep.size.trained_epochs or published.LONGER_EPOCHS.get((graph.paper_name, ranks))
    flags += ["--epochs", epochs] if epochs else []
    papers_mode = "cd-5" if mode.startswith("delayed") else mode
    rate = published.value(published.LEARNING_RATE, graph.paper_name, ranks, papers_mode)
    flags += ["--lr", rate] if rate and sweep.on_cluster else []
    return sweep.train(graph, method, ranks, mode, *flags)


def accuracy(sweep: Sweep) -> Section:
    table = Table("accuracy", "Test score in percent at the best validation epoch, for one seed")
    for graph in sweep.among("reddit", "products", *(["papers"] if sweep.on_cluster else [])):
        counts = sweep.trained_ranks(graph)
        if sweep.on_cluster and graph.paper_name:
            counts = [ranks for ranks in counts if ranks in published.ACCURACY[graph.paper_name]]
        cases = itertools.product(counts, METHODS, MODES)
        for ranks, method, mode in [(1, "", "cd-0"), *cases]:
            if run := train_fully(sweep, graph, method, ranks, mode):
                paper = published.value(published.ACCURACY, graph.paper_name, ranks, mode)
                score = None if run["test"] is None else 100 * run["test"]
                results = {"test": score, "final loss": run["final_loss"], "paper": paper}
                table.rows.append(case(graph, method, mode, ranks) | results)
    text = "cd-0 is exact here, so its scores differ only by rounding."
    if not sweep.on_cluster:
        text += (
            f" Runs have {sweep.size.trained_epochs} epochs and the one-socket learning rate. "
            "Ranks may be oversubscribed, which changes no score. A stand-in's score says nothing "
            "about the real graph's. A tenth of its labels are random, so scores stop near 90: "
            "compare the final losses too."
        )
    return Section("Table 5: accuracy", text, [table])


def memory(sweep: Sweep) -> Section:
    table = Table("memory", "The largest rank's peak resident memory, in GB")
    largest = [graph.paper_name for graph in sweep.graphs if graph.paper_name][-1]
    for graph, method, mode in itertools.product(sweep.among(largest), METHODS, MODES):
        for ranks in sorted({*sweep.timed_ranks(graph), *sweep.trained_ranks(graph)}):
            if run := sweep.time(graph, method, ranks, mode):
                paper = published.value(published.MEMORY, graph.paper_name, ranks, mode)
                results = {"peak": run["peak_rss_bytes"] / 1e9, "paper": paper}
                table.rows.append(case(graph, method, mode, ranks) | results)
    figures = "; ".join(
        f"{', '.join(map(str, sizes))} GB on {parts}"
        for parts, sizes in published.MEMORY["papers"].items()
    )
    text = f"On the real Papers, the paper's cd-0, cd-5 and 0c take {figures} sockets."
    if not sweep.on_cluster:
        text += " Ranks may be oversubscribed, which changes no size."
    return Section("Table 6: memory", text, [table])
