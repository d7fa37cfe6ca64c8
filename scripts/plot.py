#!/usr/bin/env python3
"""Compares training runs, or results of 'halognn bench inference', or else draws a trace."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

from phases import draw_phases, phase_milliseconds
from timeline import draw_timeline

try:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator
except ImportError:
    sys.exit(f"{sys.executable} lacks Matplotlib; install it, or use a Python that has it.")


@dataclass
class Run:
    name: str
    logs: list[list[dict[str, Any]]]  # The epochs of each seed.
    summary: dict[str, Any]  # Empty while the run goes on.

    def draw(self, axes: Any, key: str, **style: Any) -> Any:
        """Draws the mean over the seeds, within their range, as far as all of them have come."""
        logs = [{line["epoch"]: line[key] for line in log if key in line} for log in self.logs]
        epochs = [epoch for epoch in logs[0] if all(epoch in log for log in logs)]
        values = [[log[epoch] for log in logs] for epoch in epochs]
        line = axes.plot(epochs, [fmean(own) for own in values], **style)[0]
        if len(logs) > 1:
            bounds = [[bound(own) for own in values] for bound in [min, max]]
            axes.fill_between(epochs, *bounds, color=line.get_color(), alpha=0.2, linewidth=0)
        return line


def log_in(folder: Path) -> list[dict[str, Any]]:
    # What follows the last line end is still being written.
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().split("\n")[:-1]]


def load(folder: Path) -> Run:
    path = folder / "summary.json"
    summary = json.loads(path.read_text()) if path.exists() else {}
    if "seeds" in summary:
        seeds = [folder / run["folder"] for run in summary["seeds"]["runs"]]
    else:
        seeds = [] if summary else [log.parent for log in folder.glob("seed-*/metrics.jsonl")]
    name = f"{folder} ({len(seeds)} seeds)" if len(seeds) > 1 else str(folder)
    return Run(name, [log_in(each) for each in seeds or [folder]], summary)


def add_legend(axes: Any, lines: list[Any], names: list[str]) -> None:
    # The names go in afterwards, since a legend drops those that start with an underscore.
    for text, name in zip(axes.legend(lines, ["run"] * len(lines)).get_texts(), names, strict=True):
        text.set_text(name)


def draw_loss(axes: Any, runs: list[Run]) -> None:
    lines = [run.draw(axes, "loss", marker=".", markersize=2) for run in runs]
    add_legend(axes, lines, [run.name for run in runs])
    axes.set(title="Training loss", xlabel="epoch")
    axes.set_ylim(bottom=0)


def draw_scores(axes: Any, runs: list[Run]) -> None:
    metrics = sorted({run.summary["metric"] for run in runs if run.summary})
    for index, run in enumerate(runs):
        style = {"color": f"C{index}", "marker": ".", "markersize": 3}
        named = {"label": run.summary["metric"]} if len(metrics) > 1 and run.summary else {}
        run.draw(axes, "valid", **style, **named)
        run.draw(axes, "test", linestyle="--", linewidth=1, **style)
        if run.summary.get("valid") is not None:
            axes.plot(run.summary["best_epoch"], run.summary["valid"], "o", color=f"C{index}")
    axes.plot([], [], "k-", label="validation")
    axes.plot([], [], "k--", linewidth=1, label="test")
    axes.plot([], [], "ko", label="saved epoch")
    axes.legend()
    axes.set(title=metrics[0] if len(metrics) == 1 else "Score", xlabel="epoch")


def draw_times(axes: Any, runs: list[Run]) -> None:
    finished = [run for run in runs if run.summary]
    draw_phases(
        axes, [run.name for run in finished], [phase_milliseconds(run.summary) for run in finished]
    )
    axes.set_ylim(len(finished) - 0.5, -1.2)
    axes.legend(ncol=2, loc="upper center")
    axes.set(title="Time of an epoch", xlabel="ms, the mean over ranks")


def draw_runs(figure: Figure, runs: list[Run]) -> None:
    loss, scores, times = figure.subplots(1, 3)
    draw_loss(loss, runs)
    draw_scores(scores, runs)
    draw_times(times, runs)
    for axes in [loss, scores]:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)


@dataclass
class Benchmark:
    """Each list has a value for each round."""

    name: str
    tenants: list[int]
    median_ms: list[float]
    p99_ms: list[float]
    million_vertices: list[float]
    slowdown: list[float]


def benchmark_in(path: Path, result: dict[str, Any]) -> Benchmark:
    rounds = sorted((each["per_tenant"] for each in result["rounds"]), key=len)

    def over_tenants(join: Callable[[list[float]], float], key: str, scale: float) -> list[float]:
        return [scale * join([tenant[key] for tenant in each]) for each in rounds]

    return Benchmark(
        str(path.with_suffix("")) + ("" if result["correct"] else " (wrong output)"),
        [len(each) for each in rounds],
        over_tenants(median, "median_seconds", 1000),
        over_tenants(max, "p99_seconds", 1000),
        over_tenants(sum, "vertices_per_second", 1e-6),
        over_tenants(max, "slowdown", 1),
    )


def draw_benchmarks(figure: Figure, results: list[Benchmark]) -> None:
    latency, throughput, slowdown = figure.subplots(1, 3)
    lines = []
    for index, result in enumerate(results):
        style = {"color": f"C{index}", "marker": "o"}
        lines += latency.plot(result.tenants, result.median_ms, **style)
        latency.plot(result.tenants, result.p99_ms, linestyle="--", fillstyle="none", **style)
        throughput.plot(result.tenants, result.million_vertices, **style)
        slowdown.plot(result.tenants, result.slowdown, **style)
    add_legend(latency, lines, [result.name for result in results])
    latency.set(title="Latency: median, and worst p99 (dashed)", ylabel="ms")
    throughput.set(title="Throughput of all tenants", ylabel="million vertices a second")
    slowdown.set(title="Worst slowdown", ylabel="times the latency alone")
    for axes in [latency, throughput, slowdown]:
        axes.set_xticks(sorted({count for result in results for count in result.tenants}))
        axes.set(xlabel="tenants at once", ylim=(0, 1.05 * axes.get_ylim()[1]))
        axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "runs", nargs="+", type=Path, help="folders of runs, benchmarks' JSON, or a trace"
    )
    parser.add_argument("-o", "--output", type=Path, default="runs.png", help=".png, .svg or .pdf")
    parser.add_argument("--force", action="store_true", help="replace an earlier picture")
    options = parser.parse_args()
    if options.output.exists() and not options.force:
        parser.error(f"{options.output} exists; choose another name with -o, or pass --force")
    runs, benchmarks, traces = [], [], []
    for path in options.runs:
        try:
            if not path.is_file():
                runs.append(load(path))
            elif "traceEvents" in (result := json.loads(path.read_text())):
                traces.append(result["traceEvents"])
            else:
                benchmarks.append(benchmark_in(path, result))
        except (OSError, ValueError, LookupError, TypeError) as error:
            kind = (
                "the JSON of 'bench inference' or --trace" if path.is_file() else "a run's folder"
            )
            parser.error(f"{path} is not {kind}: {type(error).__name__}: {error}")
    if runs and benchmarks:
        parser.error("give either runs or benchmarks, not both")
    if traces and len(options.runs) > 1:
        parser.error("give a trace by itself")

    # A dollar sign in a run's name is not mathematics.
    matplotlib.rcParams.update({"text.parse_math": False, "svg.fonttype": "none"})
    figure = Figure(figsize=(14, 4.2), layout="constrained")
    if runs:
        draw_runs(figure, runs)
    elif traces:
        draw_timeline(figure.subplots(), traces[0])
    else:
        draw_benchmarks(figure, benchmarks)
    try:
        figure.savefig(options.output, dpi=110)
    except (OSError, ValueError) as error:
        parser.error(f"cannot write {options.output}: {error}")
    print(f"wrote {options.output}")


if __name__ == "__main__":
    main()
