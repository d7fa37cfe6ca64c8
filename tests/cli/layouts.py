"""Writes one small graph in the layouts of the public datasets."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import scipy.sparse

EDGES = np.array([[0, 1], [2, 1], [3, 3], [4, 0], [1, 0]])
FEATURES = np.arange(1, 13, dtype=np.float32).reshape(6, 2) / 4
LABELS = np.array([0, 1, 2, 1, 0, 2])
SPLITS = {"train": [0, 1, 2], "valid": [3], "test": [5]}


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(gzip.compress(text.encode()) if path.endswith(".gz") else text.encode())


def write_grid(path, rows):
    write(path, "".join(",".join(map(str, np.atleast_1d(row))) + "\n" for row in rows))


def adjacency():
    return scipy.sparse.coo_matrix((np.full(len(EDGES), 3.0), EDGES.T), shape=(6, 6))


def ogb_splits(folder, name):
    for split, rows in SPLITS.items():
        write_grid(f"{folder}/split/{name}/{split}.csv.gz", rows)


def ogb_csv(folder, split="time", **changes):
    grids = {
        "edge": EDGES,
        "num_node_list": [6],
        "num_edge_list": [5],
        "node_feat": FEATURES,
        "node_label": LABELS,
    }
    for name, rows in (grids | changes).items():
        if rows is not None:
            write_grid(f"{folder}/raw/{name.replace('_', '-')}.csv.gz", rows)
    ogb_splits(folder, split)
    return folder


def ogb_binary(folder):
    ogb_splits(folder, "time")
    Path(folder, "raw").mkdir()
    np.savez_compressed(
        f"{folder}/raw/data.npz",
        edge_index=EDGES.T,
        num_nodes_list=[6],
        num_edges_list=[5],
        node_feat=FEATURES,
        node_year=np.zeros((6, 1)),
    )
    np.savez_compressed(f"{folder}/raw/node-label.npz", node_label=LABELS[:, None].astype(float))
    return folder


def reddit(folder):
    Path(folder).mkdir()
    scipy.sparse.save_npz(f"{folder}/reddit_graph.npz", adjacency())
    np.savez(
        f"{folder}/reddit_data.npz",
        feature=FEATURES.astype(float),
        label=LABELS,
        node_types=[1, 1, 1, 2, 0, 3],
    )
    return folder


def graphsaint(folder, labels=LABELS):
    roles = dict(zip(["tr", "va", "te"], SPLITS.values(), strict=True))
    write(f"{folder}/role.json", json.dumps(roles))
    write(f"{folder}/class_map.json", json.dumps(dict(reversed(list(enumerate(labels.tolist()))))))
    scipy.sparse.save_npz(f"{folder}/adj_full.npz", adjacency().tocsr())
    np.save(f"{folder}/feats.npy", FEATURES)
    return folder


def gnn_benchmark(path):
    matrices = {"adj": (adjacency() > 0).tocsr(), "attr": scipy.sparse.csr_matrix(FEATURES)}
    parts = ["data", "indices", "indptr", "shape"]
    arrays = {
        f"{name}_{part}": getattr(matrices[name], part) for name in matrices for part in parts
    }
    np.savez(path, labels=LABELS, **arrays)
    return path


def linqs(folder):
    rows = (f"{n}\t{a}\t{b}\t{LABELS[n]}\n" for n, (a, b) in enumerate(FEATURES))
    write(f"{folder}/toy.content", "".join(rows))
    write(f"{folder}/toy.cites", "".join(f"{cited}\t{citing}\n" for citing, cited in EDGES))
    return folder


def pubmed(folder):
    head = "NODE\tpaper\ncat=0,1,2:label\tnumeric:w-a:0.0\tnumeric:w-b:0.0\tstring:summary\n"
    rows = (
        f"{n}\tlabel={LABELS[n]}\tw-b={b}\tw-a={a}\tsummary=w-a,w-b\n"
        for n, (a, b) in enumerate(FEATURES)
    )
    write(f"{folder}/data/Pubmed-Diabetes.NODE.paper.tab", head + "".join(rows))
    links = (f"{n}\tpaper:{a}\t|\tpaper:{b}\n" for n, (a, b) in enumerate(EDGES))
    write(
        f"{folder}/data/Pubmed-Diabetes.DIRECTED.cites.tab",
        "DIRECTED\tcites\nNO_FEATURES\n" + "".join(links),
    )
    return folder


def matrix_market(path):
    entries = "".join(f"{a + 1} {b + 1} 0.5\n" for a, b in EDGES)
    write(path, f"%%MatrixMarket matrix coordinate real general\n% a comment\n6 6 5\n{entries}")
    return path


def packed(folder, kind="zip"):
    return Path(shutil.make_archive(folder, kind, base_dir=folder)).name
