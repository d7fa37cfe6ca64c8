"""Prints the times and memory of halognn, DGL and PyG. Run nothing beside it.

The graphs are synthetic stand-ins. Their ids are shuffled, which favours halognn, since it reorders
vertices. The row "in our vertex order" takes that advantage away: DGL then reads the shard of a
one-part partition. Otherwise both programs read the same file. They train in float32 on the same
number of threads, with dropout 0.5 unless a workload gives another.

An epoch is the forward pass, loss, backward pass and Adam step. halognn, any --baseline and tuned
DGL take turns, and a figure is the median of the turns' medians. A turn has 10 epochs of halognn,
and 4 of a peer, whose first is left out. DGL in our order and the rows of --all-peers are one run
each, and so less certain. Brackets hold halognn's speed-up.

"Tuned" means that glibc keeps freed memory, on huge pages. That makes a peer faster but much
larger, so default DGL is the fair rival for memory. PyG gets the faster of two sparse forms.

Memory is the peak resident size, without evaluation. Setup is halognn's loading, reordering,
planning and cached aggregation. The floor is the sum of those that 'halognn bench kernels' gives
the epoch's operations.

With --layers, both programs' GAT has one head and attention dropout 0.5, and DGL's R-GCN is its
RelGraphConv. With --sparse, the time is that of all 200 epochs of a GCN, in one run of each.
"""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from install_peers import PACKAGES, TUNED_MALLOC, install
from product import (
    ROOT,
    WORK,
    WORKLOADS,
    Argument,
    bench_kernels,
    capture,
    imported,
    latest_epochs,
    parser_for,
    print_header,
    print_row,
    processor,
    shards,
    stand_in,
    train,
)

PYG_FORMS = ["torch-sparse", "csr"]
PEER_EPOCHS = 4
DEEP = "--model gcn --layers 5 --hidden 256 --norm layer --residual --dropout 0.2"
# Each has a stand-in, its scale and a model.
CASES: dict[str, tuple[str, float, list[Argument]]] = {
    **{name: (name, *workload) for name, workload in WORKLOADS.items()},
    "papers": ("papers", 0.005, WORKLOADS["arxiv"][1]),
    "batch-norm": ("arxiv", 1, [*WORKLOADS["arxiv"][1], "--norm", "batch"]),
    "deep": ("arxiv", 1, [*DEEP.split()]),
}
# Other layers, each with its stand-in.
LAYERS = [
    ("arxiv", "--model gat --layers 3 --hidden 128"),
    ("am", "--model rgcn --bases 40 --layers 2 --hidden 16"),
]
OWN_SCHEDULE: list[Argument] = ["--epochs", 10, "--eval-every", 0]


class Peers:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = vars(options)

    def run(self, name: str, dataset: Path, *flags: Argument, tuned: bool = True) -> Any:
        python = self.options[f"{name}_python"] or install(name, WORK / name)
        command = [python, ROOT / "scripts/time_peer.py", name, dataset, *flags]
        tunables = TUNED_MALLOC if tuned else ""
        return json.loads(capture(command, DGLBACKEND="pytorch", GLIBC_TUNABLES=tunables))


def beside(theirs: float, ours: float) -> str:
    return f"{theirs:.3g} s ({theirs / ours:.3g}x)"


def middle(runs: list[Any], key: str) -> float:
    return float(median(run[key] for run in runs))


def gibibytes(runs: list[Any]) -> str:
    return f"{middle(runs, 'peak_rss_bytes') / 2**30:.2f} GiB"


def baseline_stand_in(program: Path, shape: str, scale: float) -> Path:
    """An earlier release cannot read a later one's datasets."""
    path = WORK / f"baseline-{shape}-{scale}.h5"
    if not path.exists():
        capture([program, "generate", "--like", shape, "--scale", scale, "-o", path])
    return path


def compare(name: str, peers: Peers, options: argparse.Namespace) -> tuple[dict[str, str], float]:
    """Returns its cells, and the speed-up over tuned DGL."""
    shape, scale, model = CASES[name]
    dataset = stand_in(shape, scale)
    ours, earlier, tuned = [], [], []
    for _ in range(options.rounds):
        ours.append(train(dataset, *model, *OWN_SCHEDULE))
        if options.baseline:
            own = baseline_stand_in(options.baseline, shape, scale)
            earlier.append(train(own, *model, *OWN_SCHEDULE, program=options.baseline))
        flags = [*model, "--epochs", PEER_EPOCHS, "--threads", ours[0]["threads"]]
        tuned.append(peers.run("dgl", dataset, *flags))
    ordered = peers.run("dgl", shards(dataset, 1) / "part-0.h5", *flags)
    steps = bench_kernels(dataset, *model, "--repeats", 1)["epoch"]

    epoch = middle(ours, "epoch_seconds")
    cells = {
        "Epoch": f"{epoch:.3g} s",
        "Its floor": f"{sum(step['floor_seconds'] for step in steps):.2g} s",
        "Tuned DGL": beside(middle(tuned, "epoch_seconds"), epoch),
        "Tuned DGL in our vertex order": beside(ordered["epoch_seconds"], epoch),
        "Peak memory": gibibytes(ours),
        "Tuned DGL's peak memory": gibibytes(tuned),
        "Setup": f"{middle(ours, 'setup_seconds'):.1f} s",
    }
    if earlier:
        cells["Baseline's epoch"] = beside(middle(earlier, "epoch_seconds"), epoch)
        cells["Baseline's peak memory"] = gibibytes(earlier)
        cells["Baseline's setup"] = f"{middle(earlier, 'setup_seconds'):.1f} s"
    if options.all_peers:
        default = peers.run("dgl", dataset, *flags, tuned=False)
        pyg = [peers.run("pyg", dataset, *flags, "--adjacency", form) for form in PYG_FORMS]
        cells["Default DGL"] = beside(default["epoch_seconds"], epoch)
        cells["Default DGL's peak memory"] = gibibytes([default])
        cells["Tuned PyG"] = beside(min(run["epoch_seconds"] for run in pyg), epoch)
    return cells, middle(tuned, "epoch_seconds") / epoch


def compare_layers(peers: Peers, rounds: int) -> None:
    print_header("Stand-in", "Flags", "Epoch, halognn", "Tuned DGL")
    for name, words in LAYERS:
        dataset, model = stand_in(name, 1), words.split()
        ours, theirs = [], []
        for _ in range(rounds):
            summary = train(dataset, *model, *OWN_SCHEDULE)
            ours.append(summary["epoch_seconds"])
            flags = [*model, "--epochs", PEER_EPOCHS, "--threads", summary["threads"]]
            theirs.append(peers.run("dgl", dataset, *flags)["epoch_seconds"])
        print_row(name, words, f"{median(ours):.3g} s", beside(median(theirs), median(ours)))


def compare_sparse(source: Path, peers: Peers) -> None:
    flags: list[Argument] = ["--model", "gcn", "--layers", 2, "--hidden", 64, "--epochs", 200]
    summary = train(imported(source), *flags, "--eval-every", 0)
    ours = sum(epoch["seconds"] for epoch in latest_epochs())
    flags += ["--threads", summary["threads"], "--adjacency", PYG_FORMS[0]]
    theirs = peers.run("pyg", imported(source), *flags)["training_seconds"]
    print(f"\n200 epochs of GCN on {source.stem}: {ours:.3g} s; tuned PyG {beside(theirs, ours)}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--workloads", nargs="*", choices=CASES, default=CASES)
    parser.add_argument("--baseline", type=Path, help="also time this other build of halognn")
    parser.add_argument("--all-peers", action="store_true", help="also time default DGL, and PyG")
    parser.add_argument("--layers", action="store_true", help="also time GAT and R-GCN")
    parser.add_argument("--sparse", type=Path, help="also time this graph with sparse features")
    parser.add_argument("--rounds", type=int, default=3, help="turns of halognn and tuned DGL")
    for name in PACKAGES:
        parser.add_argument(
            f"--{name}-python", type=Path, help="has it and h5py (default: install)"
        )
    options = parser.parse_args()
    peers = Peers(options)
    print(f"{processor()}\n")
    if results := [compare(name, peers, options) for name in options.workloads]:
        columns, speed_ups = zip(*results, strict=True)
        print_header("", *options.workloads)
        for row in columns[0]:
            print_row(row, *(column[row] for column in columns))
        print(
            f"\nThe geometric mean of the speed-ups over tuned DGL: {geometric_mean(speed_ups):.2g}"
        )
    if options.layers:
        compare_layers(peers, options.rounds)
    if options.sparse:
        compare_sparse(options.sparse, peers)


if __name__ == "__main__":
    main()
