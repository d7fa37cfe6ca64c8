"""Prints the test accuracy of the recipes for small public graphs, over several seeds."""

import argparse
from pathlib import Path

from product import ROOT, imported, made_once, print_header, print_row, scores_over_seeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cora-planetoid.npz and the folder aifb")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    cora = imported(options.folder / "cora-planetoid.npz")
    aifb = made_once("aifb.h5", "import", options.folder / "aifb", "--add-inverses")
    print_header("Recipe", "Test accuracy")
    for recipe, dataset in {"cora-gcn": cora, "cora-gat": cora, "aifb-rgcn": aifb}.items():
        config = ROOT / f"recipes/{recipe}.toml"
        print_row(recipe, scores_over_seeds(dataset, options.seeds, "--config", config))


if __name__ == "__main__":
    main()
