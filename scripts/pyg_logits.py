#!/usr/bin/env python3
"""Loads a trained model strictly into PyG's stock model, and compares the two programs' logits.

PyG has no stock R-GCN, so that is its GraphSAGE with RGCNConv for layers.

Run it with a Python that has torch_geometric, safetensors and h5py.
"""

import argparse
import functools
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
from torch_geometric import backend, nn

TOLERANCE = 1e-4


def read_features(file: Any, rows: int, columns: int) -> Any:
    values = file["features"][:].astype(np.float64)
    if "feature_columns" not in file:
        return values.reshape(rows, columns)
    dense = np.zeros((rows, columns))
    row_of_entry = np.repeat(np.arange(rows), np.diff(file["feature_columns_offsets"][:]))
    dense[row_of_entry, file["feature_columns"][:]] = values
    return dense


def filled(features: Any, fills: list[float] | None) -> Any:
    return np.where(np.isnan(features), fills, features) if fills else features


def normalised(features: Any, description: dict[str, Any]) -> Any:
    features = filled(features, description.get("feature_fills"))
    kind = description.get("normalize", "none")
    if description.get("feature_means"):
        return (features - description["feature_means"]) / description["feature_deviations"]
    sums = np.abs(features).sum(1, keepdims=True)
    return features / np.where(sums > 0, sums, 1) if kind == "row" else features


def stock_model(description: dict[str, Any]) -> Any:
    layers = description["layer_settings"]
    spec = layers[0]
    name = spec["type"]
    # Dropout does not reach a prediction, and nothing follows the last layer.
    ignored = dict.fromkeys(["dropout", "attention-dropout"])
    following = {key: spec[key] for key in ["width"] + ["norm", "activation"] * (name != "gin")}
    alike = [layer | ignored for layer in [*layers[:-1], layers[-1] | following]]
    if alike.count(alike[0]) < len(alike) or name == "edge":
        sys.exit("PyG's stock models have one kind of layer throughout, and no edge layer.")
    if description.get("weighted_sums") and name not in ["gcn", "linear", "gat"]:
        sys.exit("Of PyG's stock models only GCN weighs edges; import with --drop-weights.")
    if spec["residual"] and name != "gat":
        sys.exit("Of PyG's stock models only GAT has residual connections.")
    options = {
        "in_channels": description["features"],
        "hidden_channels": spec["width"],
        "out_channels": layers[-1]["width"],
        "num_layers": len(layers),
        "act": None if spec["activation"] == "none" else spec["activation"],
        "norm": None if spec["norm"] == "none" else f"{spec['norm']}_norm",
        "norm_kwargs": {"mode": "node"} if spec["norm"] == "layer" else None,
    }
    if name == "rgcn":
        model = nn.GraphSAGE(**options)
        sizes = [(conv.in_channels, conv.out_channels) for conv in model.convs]
        types = len(description["edge_type_names"])
        convs = [nn.RGCNConv(*size, types, num_bases=spec["bases"] or None) for size in sizes]
        model.convs = torch.nn.ModuleList(convs)

        return model
    kind, own = {
        "gcn": (nn.GCN, {}),
        "sage": (nn.GraphSAGE, {"aggr": spec["aggregator"]}),
        "sage-gcn": (nn.GraphSAGE, {"root_weight": False}),
        "gat": (nn.GAT, {"heads": spec["heads"], "residual": spec["residual"]}),
        "gin": (nn.GIN, {}),
        "linear": (nn.MLP, {}),
    }[name]
    return kind(**options, **own)


def pyg_logits(model_file: Path, dataset: Path) -> Any:
    with safe_open(model_file, "pt") as stored:
        description = json.loads(stored.metadata()["halognn"])
        tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    model = stock_model(description).eval()
    model.load_state_dict(tensors, strict=True)
    name = description["model"]
    with h5py.File(dataset) as file:
        degrees = np.diff(file["sources_offsets"][:])
        nodes = np.arange(len(degrees))
        edges = np.stack([file["sources"][:], np.repeat(nodes, degrees)])
        if description["learned_rows"]:
            features = np.eye(len(nodes), dtype=np.float32)
        else:
            features = read_features(file, len(nodes), description["features"])
        edge_data = {}
        if name == "gcn" and "edge_weights" in file:
            edge_data["edge_weight"] = torch.from_numpy(file["edge_weights"][:])
        if description.get("feature_weights"):
            weights = filled(file["edge_features"][:], description["edge_feature_fills"])
            edge_data["edge_weight"] = torch.from_numpy(weights).float()
        for conv in model.convs if name == "rgcn" else []:
            types = torch.from_numpy(file["edge_types"][:]).long()
            conv.forward = functools.partial(conv.forward, edge_type=types)

    if name == "sage-gcn":
        edges = np.concatenate([edges, [nodes, nodes]], axis=1)
    inputs = torch.from_numpy(normalised(features, description)).float()
    graph = [] if name == "linear" else [torch.from_numpy(edges)]
    backend.use_segment_matmul = False  # That path may average over all types together.
    with torch.no_grad():
        return model(inputs, *graph, **edge_data).numpy()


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
