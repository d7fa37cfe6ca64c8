"""Prints each exchange mode's test accuracy and highest final loss, over several seeds.

The model is sage-gcn with 3 layers of 64, with the default epochs and delay, on graphs made
undirected. Ranks may be oversubscribed, which changes no score. A cell has the mean accuracy in
percent. The loss stands beside it because the best validation epoch can hide a late divergence.
"""

import statistics
from pathlib import Path

from product import imported, mpirun, parser_for, print_header, print_row, shards, train

MODEL = "--model sage-gcn --layers 3 --hidden 64"
SETTINGS = [
    ("cover", "--exchange exact"),
    ("cover", "--exchange delayed"),
    ("cover", "--exchange delayed --wire int8"),
    ("cover", "--exchange delayed --delay-output"),
    ("cover", "--exchange none"),
    ("libra", "--exchange delayed"),
    ("libra", "--exchange none"),
]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("graphs", nargs="+", type=Path, help="anything that 'import' reads")
    parser.add_argument("--ranks", type=int, default=16)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    print_header("Partition", "Flags", *(source.stem for source in options.graphs))
    for method, flags in SETTINGS:
        cells = []
        for source in options.graphs:
            parts = shards(imported(source), options.ranks, method)
            words = f"{MODEL} {flags}".split()
            runs = [
                train(parts, *words, "--seed", seed, launcher=mpirun(options.ranks))
                for seed in range(options.seeds)
            ]
            accuracy = 100 * statistics.mean(run["test"] for run in runs)
            cells.append(f"{accuracy:.2f} ({max(run['final_loss'] for run in runs):.3f})")
        print_row(method, f"`{flags}`", *cells)


if __name__ == "__main__":
    main()
