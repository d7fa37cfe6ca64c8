"""The graphs and sizes of a sweep, and the commands that measure them."""

import argparse
import os
import tomllib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from product import PROGRAM, ROOT, Argument, mpirun, through_link

from artifact import published
from artifact.steps import Result, Runner, Step

METHODS = ["libra", "cover"]
MODES = {
    "cd-0": "--exchange exact",
    "cd-5": "--exchange delayed --delay 5",
    "cd-5 --delay-output": "--exchange delayed --delay 5 --delay-output",
    "0c": "--exchange none",
}
CATALOGUE = {
    "reddit": "reddit",
    "products": "ogbn-products",
    "proteins": "proteins",
    "papers": "ogbn-papers100M",
}


@dataclass(frozen=True)
class Size:
    stand_ins: dict[str, str]  # The flags of 'generate'. Without any, the real graphs are fetched.
    parts: list[int]  # Empty for the paper's.
    trained_ranks: list[int]  # For accuracy and memory, which sharing cores does not change.
    timed_epochs: int
    trained_epochs: int | None  # None for the paper's.
    gigabits: float


SIZES = {
    "tiny": Size({"products": "--nodes 1000 --edges 8000 --classes 4"}, [2, 4], [2], 2, 2, 1),
    "quick": Size(
        {
            "reddit": "--scale 0.04 --classes 8",
            "products": "--scale 0.02",
            "proteins": "--scale 0.003 --classes 16",
            "papers": "--scale 0.0005",
        },
        [2, 4, 16, 64],
        [4],
        6,
        30,
        1,
    ),
    "paper": Size({}, [], [], 11, None, 100),
}


@dataclass(frozen=True)
class Graph:
    name: str
    paper_name: str  # Empty for a user's own.
    label: str
    step: Step
    path: Path

    def recipe(self) -> Path:
        return ROOT / f"recipes/distgnn-{self.paper_name or 'products'}.toml"

    def model_flags(self) -> list[Argument]:
        settings = tomllib.loads(self.recipe().read_text())
        return [
            word for key in ["model", "layers", "hidden"] for word in [f"--{key}", settings[key]]
        ]

    def weight_count(self, sizes: Result) -> int:
        """Each of the recipes' layers has one matrix."""
        settings = tomllib.loads(self.recipe().read_text())
        hidden = [settings["hidden"]] * (settings["layers"] - 1)
        widths: list[int] = [sizes["features"], *hidden, sizes["classes"]]
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))


class Sweep:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.size = SIZES[options.size]
        self.work: Path = options.output.resolve() / f"work-{options.size}"
        self.runner = Runner(self.work / "results", options.dry_run)
        self.on_cluster = options.size == "paper"
        self.cores = len(os.sched_getaffinity(0))
        self.max_ranks: int = options.max_ranks or (128 if self.on_cluster else self.cores)
        self.gigabits: float = options.link_gigabits or self.size.gigabits
        self.graphs = [self.known_graph(name) for name in self.size.stand_ins or CATALOGUE]
        if options.data:
            paths = sorted(options.data.resolve().iterdir())
            self.graphs += [self.own_graph(path) for path in paths if not path.name.startswith(".")]

    def known_graph(self, name: str) -> Graph:
        path = self.work / f"{name}.h5"
        flags = self.size.stand_ins.get(name)
        making: list[Argument] = (
            ["generate", "--like", name, *flags.split()] if flags else ["fetch", CATALOGUE[name]]
        )
        label = f"{name} stand-in" if flags else name
        step = Step(f"making {label}", [PROGRAM, *making, "-o", path, "--force"], makes=path)
        return Graph(name, name, label, step, path)

    def own_graph(self, source: Path) -> Graph:
        files = [source, *source.rglob("*")]
        version = str(sorted((str(file), file.stat().st_mtime_ns) for file in files))
        name = f"own-{source.name}"
        is_dataset = source.suffix.lower() == ".h5"
        path = source if is_dataset else self.work / f"{name}.h5"
        importing: list[Argument] = ["import", source, "--undirected", "-o", path, "--force"]
        command: list[Argument] = (
            [PROGRAM, *importing] if not is_dataset else [PROGRAM, "info", source]
        )
        step = Step(f"reading {source.name}", command, makes=path, version=version)
        return Graph(name, "", source.name, step, path)

    def among(self, *paper_names: str) -> list[Graph]:
        """Those that the paper has in an experiment, and the user's own."""
        return [graph for graph in self.graphs if graph.paper_name in [*paper_names, ""]]

    def parts_of(self, graph: Graph) -> list[int]:
        return self.size.parts or list(published.REPLICATION[graph.paper_name or "products"])

    def timed_ranks(self, graph: Graph) -> list[int]:
        """Only ranks with cores of their own may be timed."""
        return [ranks for ranks in self.parts_of(graph) if ranks <= self.max_ranks]

    def trained_ranks(self, graph: Graph) -> list[int]:
        return self.size.trained_ranks or self.timed_ranks(graph)

    def launcher(self, ranks: int) -> list[Argument]:
        if self.options.launcher == "slurm":
            return ["srun", "--ntasks", ranks, "--ntasks-per-socket", 1, "--cpu-bind", "sockets"]
        if not self.on_cluster:
            return mpirun(ranks)
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        return ["mpirun", "-np", ranks, "--map-by", "ppr:1:socket", "--bind-to", "socket", *as_root]

    def one_socket(self) -> list[Argument]:
        return self.launcher(1) if self.on_cluster else []

    def measure(
        self, title: str, graph: Graph, *command: Argument, optional: bool = False
    ) -> Result | None:
        """For a command that prints JSON about a dataset."""
        step = Step(f"{graph.label}: {title}", command, [graph.step], optional=optional)
        return self.runner.result(step)

    def sizes_of(self, graph: Graph) -> Result | None:
        return self.measure("sizes", graph, PROGRAM, "info", graph.path, "--json")

    def partition_step(self, graph: Graph, method: str, parts: int) -> Step:
        folder = self.work / f"{graph.name}-{method}-{parts}"
        # A stand-in takes the path that its real graph would.
        coarsen = ["--coarsen", "always"] if method == "cover" and graph.paper_name else []
        flags: list[Argument] = ["--parts", parts, "--method", method, *coarsen, "--json"]
        command: list[Argument] = [PROGRAM, "partition", graph.path, *flags]
        command += ["-o", folder, "--force"]
        return Step(f"{graph.label}: {parts} parts by {method}", command, [graph.step], folder)

    def partition(self, graph: Graph, method: str, parts: int) -> Result | None:
        return self.runner.result(self.partition_step(graph, method, parts))

    def train(
        self, graph: Graph, method: str, ranks: int, mode: str, *flags: Argument, megabits: int = 0
    ) -> Result | None:
        """Returns the run's summary. With `megabits` it runs over a link that slow."""
        source = graph.step if ranks == 1 else self.partition_step(graph, method, ranks)
        launcher = through_link(megabits) if megabits else self.launcher(ranks)
        command: list[Argument] = [
            *launcher,
            PROGRAM,
            "train",
            source.makes or graph.path,
            "--config",
            graph.recipe(),
        ]
        command += [*MODES[mode].split(), *flags, *([] if self.on_cluster else ["--threads", "1"])]
        # A long run goes on from its checkpoint. A short one is timed, and so starts afresh.
        resumes = self.on_cluster and "--checkpoint-every" not in flags
        name = Step("", command, [source]).key() if resumes else "run"
        run = self.work / "runs" / name
        command += ["-o", run, "--resume" if resumes else "--force"]
        title = f"{graph.label}: training on " + (
            f"{ranks} ranks, {method}, {mode}" if ranks > 1 else "1 rank"
        )
        step = Step(
            title, command, [source], result_file=run / "summary.json", optional=megabits > 0
        )
        return self.runner.result(step)

    def timing_flags(self) -> list[Argument]:
        return ["--epochs", self.size.timed_epochs, "--eval-every", 0, "--checkpoint-every", 0]

    def time(
        self, graph: Graph, method: str, ranks: int, mode: str, megabits: int = 0
    ) -> Result | None:
        return self.train(graph, method, ranks, mode, *self.timing_flags(), megabits=megabits)

    def time_alone(self, graph: Graph) -> Result | None:
        return self.time(graph, "", 1, "cd-0")
