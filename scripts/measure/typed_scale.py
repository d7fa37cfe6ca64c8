"""Prints how time and memory grow with rows and with types. Run nothing beside it.

The first table has one run of each whole command, with its peak resident memory. The data are
synthetic tables, each with eight numbers and a key to the next. The split is by time, so training
is inductive. The partition has 4 parts.

The second spreads a stand-in's edges, two for each node, over more and more types, and trains rgcn
on two ranks with --exchange delayed. A checkpoint holds partial sums only for the nodes that have
an edge of each type, so the number of edges should bound it.
"""

import json
import os
import random
import subprocess
import time
from pathlib import Path

from product import PROGRAM, WORK, Argument, made_once, mpirun, parser_for, print_header, print_row


def chain_of_tables(types: int, rows: int) -> Path:
    """Each table has eight numbers, and a key to the next. The first has labels and times."""
    folder = WORK / f"chain-{types}-{rows}"
    if (folder / "all.toml").exists():
        return folder / "all.toml"
    folder.mkdir(parents=True, exist_ok=True)
    draw = random.Random(0)
    config = "split = [0.6, 0.2, 0.2]\nadd-inverses = true\n"
    for kind in range(types):
        with open(folder / f"{kind}.csv", "w") as file:
            file.write("id,next,a,b,c,d,e,f,g,h" + (",label,day\n" if kind == 0 else "\n"))
            for row in range(rows):
                cells = [str(row), str(draw.randrange(rows))]
                cells += [f"{draw.random():.4f}" for _ in range(8)]
                cells += [draw.choice("xyz"), str(draw.randrange(1000))] if kind == 0 else []
                file.write(",".join(cells) + "\n")
        config += f'[[nodes]]\ntype = "t{kind}"\nfiles = ["{kind}.csv"]\n'
        config += (
            f'keys = [{{column = "next", target = "t{(kind + 1) % types}", type = "k{kind}"}}]\n'
        )
        config += 'time-column = "day"\n' if kind == 0 else ""
    (folder / "all.toml").write_text(config)
    return folder / "all.toml"


def cost_of(*command: Argument) -> str:
    """The time and the peak memory of a whole command."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([str(word) for word in command], stdout=quiet, stderr=quiet) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, str(command))
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss / 1024:.0f} MiB"


def print_typed_graphs(rows: int) -> None:
    print_header("Types x rows", "import", "partition", "10 epochs of sage", "10 epochs of rgcn")
    data = WORK / "chain.h5"
    for types, each in [(20, rows), (20, 10 * rows), (200, rows)]:
        train: list[Argument] = [
            PROGRAM,
            "train",
            data,
            "-o",
            WORK / "run",
            "--force",
            "--epochs",
            10,
        ]
        print_row(
            f"{types} x {each:,}",
            cost_of(
                PROGRAM, "import", "--config", chain_of_tables(types, each), "-o", data, "--force"
            ),
            cost_of(
                PROGRAM, "partition", data, "--parts", 4, "-o", WORK / "chain-parts", "--force"
            ),
            cost_of(*train),
            cost_of(*train, "--model", "rgcn"),
        )


def print_edge_types(nodes: int) -> None:
    print_header("Types of edge", "Setup", "Checkpoint")
    for types in [10, 100, 1000]:
        shape: list[Argument] = ["--nodes", nodes, "--edges", 2 * nodes, "--edge-types", types]
        data = made_once(f"relations-{types}-{nodes}.h5", "generate", *shape)
        parts = made_once(f"{data.stem}-parts", "partition", data, "--parts", 2)
        flags = "--model rgcn --hidden 16 --exchange delayed --epochs 2 --force".split()
        cost_of(*mpirun(2), PROGRAM, "train", parts, "-o", WORK / "run", *flags)
        setup = json.loads((WORK / "run/summary.json").read_text())["setup_seconds"]
        size = (WORK / "run/checkpoint.h5").stat().st_size
        print_row(types, f"{setup:.2f} s", f"{size / 2**20:.0f} MiB")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--nodes", type=int, default=200_000)
    options = parser.parse_args()
    print_typed_graphs(options.rows)
    print()
    print_edge_types(options.nodes)


if __name__ == "__main__":
    main()
