"""Prints the test accuracy of the recipe for GCN on Cora, over several seeds.

The graph is made undirected, and keeps its Planetoid split. The figure is the mean in percent over
the seeds from 0, and its range.
"""

from pathlib import Path

from product import ROOT, imported, parser_for, print_header, print_row, scores_over_seeds


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path, help="holds cora-planetoid.npz")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    cora = imported(options.folder / "cora-planetoid.npz")
    print_header("Recipe", "Test accuracy")
    config = ROOT / "recipes/cora-gcn.toml"
    print_row(config.stem, scores_over_seeds(cora, options.seeds, "--config", config))


if __name__ == "__main__":
    main()
