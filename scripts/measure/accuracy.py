"""Prints GCN test accuracy over several seeds on public graphs."""

import argparse
from pathlib import Path

from product import Argument, imported, print_header, print_row, scores_over_seeds

SETTINGS: dict[str, list[Argument]] = {
    "cora-planetoid": ["--hidden", 16, "--weight-decay", 5e-4],
    "pubmed-planetoid": ["--hidden", 16, "--weight-decay", 5e-4],
    "amazon-photo": ["--hidden", 64],
    "coauthor-cs": ["--hidden", 64],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {'.npz, '.join(SETTINGS)}.npz")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    print_header("Graph", "fp32", "mixed")
    for name, flags in SETTINGS.items():
        dataset = imported(options.folder / f"{name}.npz")
        command: list[Argument] = ["--model", "gcn", *flags, "--precision"]
        cells = [
            scores_over_seeds(dataset, options.seeds, *command, precision)
            for precision in ["fp32", "mixed"]
        ]
        print_row(name, *cells)


if __name__ == "__main__":
    main()
