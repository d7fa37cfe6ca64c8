"""Prints the times and memory of halognn, DGL and PyG. Run nothing beside it."""

import argparse
import json
from pathlib import Path
from statistics import median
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
    print_header,
    print_row,
    shards,
    stand_in,
    train,
)

PYG_FORMS = ["torch-sparse", "csr"]
PEER_EPOCHS = 4
# Other layers, each with its stand-in.
LAYERS = [
    ("arxiv", "--model gat --layers 3 --hidden 128"),
    ("arxiv", "--model sage --norm batch --layers 3 --hidden 256"),
    ("am", "--model rgcn --bases 40 --layers 2 --hidden 16"),
]


class Peers:
    def __init__(self, options: argparse.Namespace) -> None:
        self.pythons = {
            name: vars(options)[f"{name}_python"] or install(name, WORK / name) for name in PACKAGES
        }

    def run(self, name: str, dataset: Path, *flags: Argument, tuned: bool = True) -> Any:
        command = [self.pythons[name], ROOT / "scripts/time_peer.py", name, dataset, *flags]
        tunables = TUNED_MALLOC if tuned else ""
        return json.loads(capture(command, DGLBACKEND="pytorch", GLIBC_TUNABLES=tunables))


def beside(theirs: float, ours: float) -> str:
    return f"{theirs:.3g} s ({theirs / ours:.1f}x)"


def compare(name: str, peers: Peers, rounds: int) -> dict[str, str]:
    scale, model = WORKLOADS[name]
    dataset = stand_in(name, scale)
    ours, tuned = [], []
    for _ in range(rounds):
        ours.append(train(dataset, *model, "--epochs", 10, "--eval-every", 0))
        flags = [*model, "--epochs", PEER_EPOCHS, "--threads", ours[0]["threads"]]
        tuned.append(peers.run("dgl", dataset, *flags))
    kernels = bench_kernels(dataset, *model, "--repeats", 3)["aggregations"]
    our_sum = next(row["seconds"] for row in kernels if row["name"] == "simd")
    default = peers.run("dgl", dataset, *flags, tuned=False)
    ordered = peers.run("dgl", shards(dataset, 1) / "part-0.h5", *flags)
    pyg = [peers.run("pyg", dataset, *flags, "--adjacency", form) for form in PYG_FORMS]

    epoch, dgl_epoch = (median(run["epoch_seconds"] for run in runs) for runs in [ours, tuned])
    setup = median(run["setup_seconds"] for run in ours)
    memory, dgl_memory = (run["peak_rss_bytes"] / 2**30 for run in [ours[0], default])
    dgl_sum = median(run["aggregation_seconds"] for run in tuned)
    return {
        "Epoch, halognn": f"{epoch:.3g} s",
        "Tuned DGL": beside(dgl_epoch, epoch),
        "Tuned DGL in our vertex order": beside(ordered["epoch_seconds"], epoch),
        "Default DGL": beside(default["epoch_seconds"], epoch),
        "Tuned PyG": beside(min(run["epoch_seconds"] for run in pyg), epoch),
        "One sum at the hidden width, halognn": f"{our_sum:.3g} s",
        "DGL": beside(dgl_sum, our_sum),
        "DGL in our vertex order": beside(ordered["aggregation_seconds"], our_sum),
        "PyG": beside(min(run["aggregation_seconds"] for run in pyg), our_sum),
        "Peak memory, halognn": f"{memory:.2f} GiB ({memory / dgl_memory:.0%})",
        "Peak memory, default DGL": f"{dgl_memory:.2f} GiB",
        "Setup, and in tuned DGL's epochs": f"{setup:.1f} s ({setup / dgl_epoch:.1f})",
    }


def compare_layers(peers: Peers, rounds: int) -> None:
    print_header("Stand-in", "Flags", "Epoch, halognn", "Tuned DGL")
    for name, words in LAYERS:
        dataset, model = stand_in(name, 1), words.split()
        ours, theirs = [], []
        for _ in range(rounds):
            summary = train(dataset, *model, "--epochs", 10, "--eval-every", 0)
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="*", choices=WORKLOADS, default=WORKLOADS)
    parser.add_argument("--layers", action="store_true", help="also time GAT, batch norm and R-GCN")
    parser.add_argument("--sparse", type=Path, help="also time this graph with sparse features")
    parser.add_argument("--rounds", type=int, default=3, help="turns of halognn and tuned DGL")
    for name in PACKAGES:
        parser.add_argument(
            f"--{name}-python", type=Path, help="has it and h5py (default: install)"
        )
    options = parser.parse_args()
    peers = Peers(options)
    columns = [compare(name, peers, options.rounds) for name in options.workloads]
    if columns:
        print_header("", *(f"{name} x{WORKLOADS[name][0]}" for name in options.workloads))
        for row in columns[0]:
            print_row(row, *(column[row] for column in columns))
    if options.layers:
        compare_layers(peers, options.rounds)
    if options.sparse:
        compare_sparse(options.sparse, peers)


if __name__ == "__main__":
    main()
