"""Reproduces the evaluation of DistGNN (Md et al. 2021), as one HTML page and CSV files.

An interrupted sweep resumes when the same command is run again.
"""

import argparse
import fcntl
import sys
from importlib.util import find_spec
from pathlib import Path

from install_peers import install
from product import PROGRAM

from artifact import distributed, exchange, one_socket
from artifact.graphs import SIZES
from artifact.machine import core_count
from artifact.sweep import Sweep
from artifact.verdicts import verdicts

EXPERIMENTS = {
    "one-socket": one_socket.epochs,
    "kernels": one_socket.kernels,
    "replication": distributed.replication,
    "scaling": distributed.scaling,
    "breakdown": distributed.breakdown,
    "accuracy": distributed.accuracy,
    "memory": distributed.memory,
    "exchange": exchange.side_by_side,
}


def parse_options() -> argparse.Namespace:
    example = "Example: scripts/artifact/run --size quick -o results"
    parser = argparse.ArgumentParser("scripts/artifact/run", description=__doc__, epilog=example)
    add = parser.add_argument
    add("experiments", nargs="*", help=f"any of {', '.join(EXPERIMENTS)} (default: all)")
    add("--size", choices=SIZES, default="quick", help="paper fetches the real graphs")
    add("-o", "--output", type=Path, default="artifact-results", help="the folder for everything")
    add("--data", type=Path, help="a folder of more graphs: datasets, or what 'import' reads")
    add("--dry-run", action="store_true", help="only print the commands that are still to run")
    add("--launcher", choices=["mpirun", "slurm"], default="mpirun")
    add("--max-ranks", type=int, help="the most that have cores of their own; more are projected")
    add(
        "--link-gigabits", type=float, help="of each rank in the projection (default: 1; paper 100)"
    )
    add("--slow-link-megabits", type=int, default=500, help="checks the projection; 0 for no check")
    add("--dgl-python", type=Path, help="an interpreter that has DGL and h5py")
    add("--install-dgl", action="store_true", help="make one in the output, with micromamba")
    options = parser.parse_args()
    for name in set(options.experiments) - set(EXPERIMENTS):
        parser.error(f"there is no experiment {name!r}; choose from {', '.join(EXPERIMENTS)}")
    if options.data and not options.data.is_dir():
        parser.error(f"--data {options.data} is not a folder; give one that holds graphs")
    for name in ["max_ranks", "link_gigabits", "slow_link_megabits"]:
        if not (vars(options)[name] or 0) >= 0:
            parser.error(f"--{name.replace('_', '-')} must not be negative")
    if not options.dry_run and find_spec("matplotlib") is None:
        parser.error("the page needs Matplotlib; install python3-matplotlib, or set PYTHON")
    cores = core_count()
    if (
        options.size != "paper"
        and options.launcher == "mpirun"
        and (options.max_ranks or 0) > cores
    ):
        parser.error(
            f"--max-ranks is over this machine's {cores} cores, and shared ones are not timed"
        )
    return options


def facts_of(sweep: Sweep) -> list[str]:
    graphs = []
    for graph in [*sweep.graphs, sweep.am]:
        if sweep.runner.has_run(graph.step) and (info := sweep.sizes_of(graph)):
            graphs.append(f"{graph.label}, {info['nodes']:,} nodes and {info['edges']:,} edges")
    return [
        f"The {sweep.options.size} sweep, started on {sweep.cores} cores of {sweep.processor}.",
        f"{sweep.build}.",
        f"Graphs: {'; '.join(graphs)}.",
        "Grey columns hold the values of Md et al. (2021), from the real graphs on Xeon sockets "
        "of 28 and 48 cores. Those read off its plots are approximate. cd-5 is the paper's own "
        "exchange, with a delay of five epochs, and delayed is ours with the same. cd-0 is our "
        "exact exchange, and 0c ours that sends nothing: unlike the paper's, both do a vertex's "
        "dense work at its owner alone.",
    ]


def notices_of(sweep: Sweep) -> list[str]:
    stand_ins = (
        "Stand-ins are small synthetic graphs with the real ones' mean degree. They show trends, "
        "and their values do not compare with the paper's."
    )
    failures = [
        f"Failed, and left out: {step.title}. {cause}" for step, cause in sweep.runner.failures
    ]
    return ([stand_ins] if sweep.size.stand_ins else []) + failures


def main() -> None:
    options = parse_options()
    if not PROGRAM.exists():
        sys.exit(f"{PROGRAM} is missing; run scripts/build.sh first.")
    chosen = [
        run for name, run in EXPERIMENTS.items() if name in (options.experiments or EXPERIMENTS)
    ]
    if options.install_dgl:
        prefix = options.output.resolve() / "dgl"
        options.dgl_python = prefix / "bin/python" if options.dry_run else install("dgl", prefix)
    sweep = Sweep(options)
    if options.dry_run:
        for experiment in chosen:
            experiment(sweep)
        return
    from artifact.page import write_page  # Only the page needs Matplotlib.

    options.output.mkdir(parents=True, exist_ok=True)
    with open(options.output / ".lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"Another sweep is writing {options.output}; wait for it, or pass another -o.")
        sections = [experiment(sweep) for experiment in chosen]
        sections.insert(0, verdicts(sections))
        print(f"wrote {write_page(options.output, facts_of(sweep), notices_of(sweep), sections)}")
    if failed := sum(not step.optional for step, _ in sweep.runner.failures):
        sys.exit(
            f"{failed} step(s) failed. The page lists them, and the next run tries them again."
        )


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command goes on from here.")
