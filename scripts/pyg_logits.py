#!/usr/bin/env python3
"""Loads a trained model strictly into PyG's stock model, and compares the two programs' logits.

Run it with a Python that has torch_geometric, safetensors and h5py.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import torch
from product import halognn
from safetensors import safe_open
from torch_geometric.nn.models import GCN, GraphSAGE

TOLERANCE = 1e-4


def read_features(file: Any, rows: int, columns: int) -> Any:
    values = file["features"][:].astype(np.float64)
    if "feature_columns" not in file:
        return values.reshape(rows, columns)
    dense = np.zeros((rows, columns))
    row_of_entry = np.repeat(np.arange(rows), np.diff(file["feature_columns_offsets"][:]))
    dense[row_of_entry, file["feature_columns"][:]] = values
    return dense


def normalised(features: Any, description: dict[str, Any]) -> Any:
    kind = description.get("normalize", "none")
    if kind == "standard":
        return (features - description["feature_means"]) / description["feature_deviations"]
    sums = np.abs(features).sum(1, keepdims=True)
    return features / np.where(sums > 0, sums, 1) if kind == "row" else features


def pyg_logits(model_file: Path, dataset: Path) -> Any:
    with safe_open(model_file, "pt") as stored:
        description = json.loads(stored.metadata()["halognn"])
        tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    with h5py.File(dataset) as file:
        degrees = np.diff(file["sources_offsets"][:])
        nodes = np.arange(len(degrees))
        edges = np.stack([file["sources"][:], np.repeat(nodes, degrees)])
        features = read_features(file, len(nodes), description["features"])
        weights = torch.from_numpy(file["edge_weights"][:]) if "edge_weights" in file else None

    name = description["model"]
    if name == "sage-gcn":
        edges = np.concatenate([edges, [nodes, nodes]], axis=1)
    sizes = [description[key] for key in ["features", "hidden", "layers"]]
    sizes.append(len(description["class_names"]))
    model = GCN(*sizes) if name == "gcn" else GraphSAGE(*sizes, root_weight=name == "sage")
    model.load_state_dict(tensors, strict=True)
    inputs = torch.from_numpy(normalised(features, description)).float()
    with torch.no_grad():
        return model.eval()(inputs, torch.from_numpy(edges), edge_weight=weights).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a folder that 'halognn train' wrote")
    parser.add_argument("data", type=Path, help="a dataset file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        logits = Path(folder, "logits.npy")
        halognn("predict", options.run, options.data, "-o", f"{folder}/out.csv", "--logits", logits)
        ours = np.load(logits)
    gap = np.abs(ours - pyg_logits(options.run / "model.safetensors", options.data)).max()
    print(f"largest difference {gap:.2g}, among logits up to {np.abs(ours).max():.3g}")
    if not gap <= TOLERANCE:
        sys.exit(f"That is over {TOLERANCE}.")


if __name__ == "__main__":
    main()
