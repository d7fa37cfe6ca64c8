"""Prints rows sent, then vertex and edge imbalance, on graphs made undirected.

The rows are those that all parts send in one aggregation. An imbalance is the fullest part over the
mean. Use real graphs: a stand-in's edges are random, and leave refinement little to gain.
"""

import json
from pathlib import Path

from product import WORK, halognn, imported, parser_for, print_header, print_row

METHODS = ["--coarsen never", "--coarsen always", "--method libra"]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("graphs", nargs="+", type=Path, help="anything that 'import' reads")
    parser.add_argument("--parts", nargs="+", type=int, default=[8, 32])
    options = parser.parse_args()
    print_header("Graph", "Parts", *(f"`{flags}`" for flags in METHODS))
    for source in options.graphs:
        for parts in options.parts:
            cells = []
            for flags in METHODS:
                command = ["partition", *flags.split(), "--parts", str(parts), "--json"]
                output = halognn(*command, imported(source), "-o", WORK / "parts", "--force")
                report = json.loads(output)
                balance = f"{report['vertex_imbalance']:.2f}, {report['edge_imbalance']:.2f}"
                cells.append(f"{report['rows_per_exchange']:,} ({balance})")
            print_row(source.name.split(".")[0], parts, *cells)


if __name__ == "__main__":
    main()
