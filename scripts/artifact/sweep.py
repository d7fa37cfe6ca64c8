"""The commands that measure a sweep's graphs."""

import argparse
import os
from pathlib import Path

from product import PROGRAM, Argument, halognn, mpirun, through_link

from artifact import published
from artifact.graphs import CATALOGUE, SIZES, Graph, known_graph, own_graph
from artifact.machine import core_count, processor
from artifact.steps import Result, Runner, Step

CHECKED_GRAPH = "products"  # The one on which the projection is checked.
METHODS = ["libra", "cover"]
MODES = {
    "cd-0": "--exchange exact",
    "cd-5": "--exchange distgnn --delay 5",
    "delayed": "--exchange delayed --delay 5",
    "delayed --delay-output": "--exchange delayed --delay 5 --delay-output",
    "0c": "--exchange none",
}


class Sweep:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.size = SIZES[options.size]
        self.work: Path = options.output.resolve() / f"work-{options.size}"
        self.runner = Runner(self.work / "results", options.dry_run)
        self.on_cluster = options.size == "paper"
        self.cores = core_count()
        self.build = "; ".join(halognn("--version").splitlines())
        self.processor = processor()
        self.max_ranks: int = options.max_ranks or (128 if self.on_cluster else self.cores)
        self.gigabits: float = options.link_gigabits or self.size.gigabits
        stand_ins = self.size.stand_ins
        self.graphs = [
            known_graph(name, stand_ins.get(name), self.work) for name in stand_ins or CATALOGUE
        ]
        self.am = known_graph("am", f"--scale {self.size.am_scale}", self.work)
        for path in sorted(options.data.resolve().iterdir()) if options.data else []:
            if not path.name.startswith(".") and not self.work.is_relative_to(path):
                self.graphs.append(own_graph(path, self.work))

    def version_for(self, graph: Graph) -> str:
        """A result counts only for the build, processor and recipe that gave it."""
        return self.build + self.processor + graph.recipe().read_text()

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
            mpi = os.environ.get("SLURM_MPI_TYPE", "pmix")
            placement = ["--ntasks-per-socket", "1", "--cpu-bind", "sockets", "--mpi", mpi]
            return ["srun", "--ntasks", ranks, *placement]
        return (
            mpirun(ranks, "--map-by ppr:1:socket --bind-to socket")
            if self.on_cluster
            else mpirun(ranks)
        )

    def one_socket(self) -> list[Argument]:
        return self.launcher(1) if self.on_cluster else []

    def measure(self, title: str, graph: Graph, *command: Argument) -> Result | None:
        """For a command that prints JSON about a dataset."""
        step = Step(
            f"{graph.label}: {title}", command, [graph.step], version=self.version_for(graph)
        )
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
        title = f"{graph.label}: {parts} parts by {method}"
        return Step(title, command, [graph.step], folder, version=self.build)

    def partition(self, graph: Graph, method: str, parts: int) -> Result | None:
        return self.runner.result(self.partition_step(graph, method, parts))

    def train(
        self,
        graph: Graph,
        method: str,
        ranks: int,
        mode: str,
        *flags: Argument,
        megabits: int = 0,
        turn: int = 0,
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
        version = f"{self.version_for(graph)}turn {turn}"
        name = Step("", command, [source], version=version).key() if resumes else "run"
        run = self.work / "runs" / name
        command += ["-o", run, "--resume" if resumes else "--force"]
        title = f"{graph.label}: training on " + (
            f"{ranks} ranks, {method}, {mode}" if ranks > 1 else "1 rank"
        )
        title += ", on a slowed link" if megabits else ""
        summary = run / "summary.json"
        step = Step(
            title, command, [source], result_file=summary, optional=megabits > 0, version=version
        )
        return self.runner.result(step)

    def timing_flags(self, mode: str = "cd-0") -> list[Argument]:
        epochs = self.size.waited_epochs if mode == "cd-5" else self.size.timed_epochs
        return ["--epochs", epochs, "--eval-every", 0, "--checkpoint-every", 0]

    def time(
        self, graph: Graph, method: str, ranks: int, mode: str, megabits: int = 0
    ) -> Result | None:
        """The median run, where there are several."""
        runs = []
        for turn in range(self.size.checked_turns if graph.paper_name == CHECKED_GRAPH else 1):
            flags = self.timing_flags(mode)
            run = self.train(graph, method, ranks, mode, *flags, megabits=megabits, turn=turn)
            if run is None and not self.options.dry_run:
                return None
            runs += [run] if run else []
        return sorted(runs, key=lambda run: run["epoch_seconds"])[len(runs) // 2] if runs else None

    def time_alone(self, graph: Graph) -> Result | None:
        return self.time(graph, "", 1, "cd-0")
