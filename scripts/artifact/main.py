"""Reproduces the evaluation of DistGNN (Md et al. 2021), as one HTML page and CSV files.

It writes index.html, with the paper's values beside ours, a CSV file for each table and SVG for
each figure. The page starts with a verdict on each of the paper's claims. It needs Python 3.11 with
Matplotlib. PYTHON names another interpreter, and HALOGNN another build of the program.

The same command resumes an interrupted sweep, and measures again if the build, processor or recipe
has changed. A step that fails is listed on the page, and tried again next time.

Ranks that share cores are never timed. Beyond --max-ranks the page gives a projection from real
partitions' work and traffic, and states its method.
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

EPILOG = """\
experiments:
  one-socket   Figure 2: an epoch and one sum, beside DGL with and without libxsmm
  kernels      Figures 3 and 4: the steps that speed up a sum, from 'bench kernels --ablate'
  replication  Table 4: the mean number of parts that hold a vertex
  scaling      Figure 5: each mode's speed-up over one rank
  breakdown    Figure 6: the same runs, by phase
  accuracy     Table 5: the test score of each mode and number of ranks
  memory       Table 6: the peak of the largest rank
  exchange     Table 5 and Figure 6: the paper's cd-5 beside our delayed, over three seeds. Below
               the paper's size it takes the graphs of --data, or else one stand-in

  The last six use both partitioners, libra and cover. The mode cd-5 is --exchange distgnn. cd-0
  and 0c are our exact and none, which unlike the paper's do a vertex's dense work only once. Our
  delayed runs with and without --delay-output.

sizes:
  tiny         Only shows that the sweep works
  quick        Small stand-ins, with no download and one thread a rank. It takes about a quarter of
               an hour on two cores
  paper        Fetches the real graphs, and uses the paper's models, learning rates and ranks, one
               to a socket. It has never run, and its Papers graph needs hundreds of gigabytes

  AM, which the paper times only on one socket, is a stand-in at every size.

Example: scripts/artifact/run --size quick -o results"""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/artifact/run",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("experiments", nargs="*", help="any of those below (default: all)")
    add("--size", choices=SIZES, default="quick", help="see below (default: %(default)s)")
    add(
        "-o",
        "--output",
        type=Path,
        default="artifact-results",
        help="the folder for the page, the graphs and the kept results (default: %(default)s)",
    )
    add(
        "--data",
        type=Path,
        help="adds each file or folder in this one as a graph, with the model of Products. Those "
        "that are not datasets are imported with --undirected, and need labels and a split to "
        "train",
    )
    add("--dry-run", action="store_true", help="only print the commands that are still to run")
    add(
        "--launcher",
        choices=["mpirun", "slurm"],
        default="mpirun",
        help="slurm starts ranks with srun, within an allocation such as 'salloc --exclusive "
        "--ntasks 128 --ntasks-per-socket 1', and with --mpi pmix unless SLURM_MPI_TYPE is set "
        "(default: %(default)s)",
    )
    add(
        "--max-ranks",
        type=int,
        help="the most that have cores of their own; more are projected (default: this machine's "
        "physical cores, or 128 for paper)",
    )
    add(
        "--link-gigabits",
        type=float,
        help="the speed of each rank's link in the projection (default: 1, or 100 for paper)",
    )
    add(
        "--slow-link-megabits",
        type=int,
        default=500,
        help="slows a loopback link between two ranks to this, to check the projection and to time "
        "the experiment exchange. It needs unshare, ip and tc, and 0 leaves it out "
        "(default: %(default)s)",
    )
    add(
        "--dgl-python",
        type=Path,
        help="an interpreter that has DGL and h5py. Without one, DGL is left out",
    )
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
