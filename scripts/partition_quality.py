#!/usr/bin/env python3
"""Prints rows sent and balance for both partitioners, on graphs made undirected."""

import argparse
import json
from pathlib import Path

from product import WORK, halognn, imported, print_header, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", type=Path, help="anything that 'import' reads")
    parser.add_argument("--parts", nargs="+", type=int, default=[8, 32])
    options = parser.parse_args()
    columns = ["rows", "vertex imbalance", "edge imbalance"]
    print_header("Graph", "Parts", *(f"{m} {c}" for m in ["cover", "libra"] for c in columns))
    for source in options.graphs:
        for parts in options.parts:
            cells = []
            for method in ["cover", "libra"]:
                command = ["partition", "--method", method, "--parts", str(parts), "--json"]
                output = halognn(*command, imported(source), "-o", WORK / "parts", "--force")
                report = json.loads(output)
                cells.append(f"{report['rows_per_exchange']:,}")
                cells += [f"{report[f'{kind}_imbalance']:.2f}" for kind in ["vertex", "edge"]]
            print_row(source.name.split(".")[0], parts, *cells)


if __name__ == "__main__":
    main()
