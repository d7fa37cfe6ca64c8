"""Prints GCN test accuracy over several seeds on public graphs.

The model has two layers and the default schedule, and the graphs are made undirected. Cora and
PubMed have 16 hidden columns and a weight decay of 0.0005, and the others 64 and none. A cell is
the mean in percent over the seeds from 0, and its range.
"""

from pathlib import Path

from product import Argument, imported, parser_for, print_header, print_row, scores_over_seeds

SETTINGS: dict[str, list[Argument]] = {
    "cora-planetoid": ["--hidden", 16, "--weight-decay", 5e-4],
    "pubmed-planetoid": ["--hidden", 16, "--weight-decay", 5e-4],
    "amazon-photo": ["--hidden", 64],
    "coauthor-cs": ["--hidden", 64],
}


def main() -> None:
    parser = parser_for(__doc__)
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
