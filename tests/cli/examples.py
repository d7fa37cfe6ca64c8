"""Small tables for regression, links and edge labels. Node n has the id `n{n}` and the row n."""

import numpy as np
from commands import run, save_table

NODES = 60
IMPORT = "import --nodes nodes.csv --edges edges.csv -o data.h5 --force"
SPLIT = "--split 0.6,0.2,0.2"
SPLITS = ["train", "train", "train", "valid", "test"]
FEATURES = np.random.default_rng(0).normal(size=(NODES, 3)).round(3)


def linked_pairs():
    """Distinct pairs, each with its lower end first. Most join nodes with like features."""
    random = np.random.default_rng(1)
    odds = np.triu(FEATURES @ FEATURES.T + random.normal(size=(NODES, NODES)), 1)
    return [tuple(pair) for pair in np.argwhere(odds > 2.2).tolist()]


def save_nodes(features=FEATURES, **columns):
    rows = zip(features.tolist(), *columns.values(), strict=True)
    body = [[f"n{node}", *own, *cells] for node, (own, *cells) in enumerate(rows)]
    save_table("nodes.csv", [["id", "a", "b", "c", *columns], *body])


def save_edges(pairs, path="edges.csv", **columns):
    rows = zip(pairs, *columns.values(), strict=True)
    body = [[f"n{source}", f"n{target}", *cells] for (source, target), *cells in rows]
    save_table(path, [["source", "target", *columns], *body])


def splits_for(count):
    return [SPLITS[at % len(SPLITS)] for at in range(count)]


def ratings_of(pairs):
    return [round(5.03 + 2 * FEATURES[one, 0] - FEATURES[other, 1], 3) for one, other in pairs]


def import_task(name):
    pairs = linked_pairs()
    ratings = ratings_of(pairs)
    save_nodes(price=(1e6 + 1000 * FEATURES @ [1, -2, 0.5] + 0.25).tolist())
    kinds = ["fraud" if rating > 6 else "fair" for rating in ratings]
    save_edges(pairs, rating=ratings, verdict=kinds, amount=[at % 7 for at in range(len(pairs))])
    flags = {
        "regression": "--label-column price --task regression",
        "links": "--task links",
        "edge values": "--edge-label-column rating",
        "edge classes": "--edge-label-column verdict --edge-feature-columns amount",
    }
    run(f"{IMPORT} {SPLIT} --undirected --feature-columns a,b,c {flags[name]}")
