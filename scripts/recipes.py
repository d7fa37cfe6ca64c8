#!/usr/bin/env python3
"""Prints the test accuracy of the recipes for small public graphs, over several seeds."""

import argparse
import statistics
from pathlib import Path

from product import ROOT, imported, made_once, print_header, print_row, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cora-planetoid.npz and the folder aifb")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    cora = imported(options.folder / "cora-planetoid.npz")
    aifb = made_once("aifb.h5", "import", options.folder / "aifb", "--add-inverses")
    print_header("Recipe", "Test accuracy")
    for recipe, dataset in {"cora-gcn": cora, "cora-gat": cora, "aifb-rgcn": aifb}.items():
        flags = ["--config", str(ROOT / f"recipes/{recipe}.toml"), "--seed"]
        scores = [100 * train(dataset, *flags, seed)["test"] for seed in range(options.seeds)]
        print_row(recipe, f"{statistics.mean(scores):.2f} ({min(scores):.1f} to {max(scores):.1f})")


if __name__ == "__main__":
    main()
