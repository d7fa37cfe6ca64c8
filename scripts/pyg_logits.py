#!/usr/bin/env python3
"""Loads a trained model strictly into PyG's stock model, and compares the two programs' logits.

Where no stock model will do, as with skips or for R-GCN, the model is pyg_stack.py's.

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
from pyg_stack import Stack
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
    for column, knots in enumerate(description.get("feature_knots", [])):
        if knots["values"]:
            features[:, column] = np.interp(features[:, column], knots["values"], knots["scores"])
    if description.get("feature_means"):
        return (features - description["feature_means"]) / description["feature_deviations"]
    sums = np.abs(features).sum(1, keepdims=True)
    return features / np.where(sums > 0, sums, 1) if kind == "row" else features


def uniform_layers(description: dict[str, Any]) -> list[dict[str, Any]]:
    """The settings of the layers between the stem and the head."""
    layers: list[dict[str, Any]] = description["layer_settings"]
    layers = layers[description.get("stem", False) : len(layers) - description.get("head", False)]
    name = layers[0]["type"]
    # Dropout does not reach a prediction, and nothing follows the last layer.
    ignored = dict.fromkeys(["dropout", "attention-dropout"])
    following = {
        key: layers[0][key] for key in ["width"] + ["norm", "activation"] * (name != "gin")
    }
    alike = [layer | ignored for layer in [*layers[:-1], layers[-1] | following]]
    if alike.count(alike[0]) < len(alike) or name in ["edge", "formula", "lightgcn"]:
        sys.exit("This script needs one kind of layer throughout, which PyG must have too.")
    if description.get("weighted_sums") and name not in ["gcn", "appnp", "linear", "gat", "gatv2"]:
        sys.exit("Of PyG's stock models only GCN weighs edges; import with --drop-weights.")
    return layers


def layer_of(spec: dict[str, Any], edge_types: int, inputs: int, outputs: int, last: bool) -> Any:
    name, heads = spec["type"], spec["heads"]
    if name in ["gat", "gatv2"]:
        kind = nn.GATConv if name == "gat" else nn.GATv2Conv
        return kind(inputs, outputs if last else outputs // heads, heads, concat=not last)
    if name in ["sage", "sage-gcn"]:
        return nn.SAGEConv(inputs, outputs, spec["aggregator"], root_weight=name == "sage")
    if name == "rgcn":
        return nn.RGCNConv(inputs, outputs, edge_types, num_bases=spec["bases"] or None)
    if name == "gin":
        return nn.GIN(inputs, outputs, 1, **norm_and_activation(spec)).convs[0]
    if name != "gcn":
        sys.exit(f"This script has no skips, stem, head or further inputs for {name}.")
    return nn.GCNConv(inputs, outputs)


def norm_and_activation(spec: dict[str, Any]) -> dict[str, Any]:
    return {
        "act": None if spec["activation"] == "none" else spec["activation"],
        "norm": None if spec["norm"] == "none" else f"{spec['norm']}_norm",
        "norm_kwargs": {"mode": "node"} if spec["norm"] == "layer" else None,
    }


def matching_model(description: dict[str, Any]) -> Any:
    layers = uniform_layers(description)
    spec = layers[0]
    name = spec["type"]
    skip = spec.get("skip", "identity" if spec.get("residual") else "none")
    features, outputs = description["features"], description["layer_settings"][-1]["width"]
    additions = {
        key.replace("-", "_"): bool(description.get(key))
        for key in ["stem", "head", "degree-input", "label-input"]
    }
    has_stock_skip = skip == "none" or (skip == "identity" and name in ["gat", "gatv2"])
    if name == "rgcn" or not has_stock_skip or any(additions.values()):
        types = len(description["edge_type_names"])
        return Stack(
            lambda *shape: layer_of(spec, types, *shape),
            features,
            outputs,
            hidden=description["hidden"],
            layers=len(layers),
            norm=spec["norm"],
            activation=spec["activation"],
            skip=skip,
            **additions,
        )
    attention = {"heads": spec["heads"], "residual": skip == "identity", "v2": name == "gatv2"}
    kind, own = {
        "gcn": (nn.GCN, {}),
        "sage": (nn.GraphSAGE, {"aggr": spec["aggregator"]}),
        "sage-gcn": (nn.GraphSAGE, {"root_weight": False}),
        "gat": (nn.GAT, attention),
        "gatv2": (nn.GAT, attention),
        "gin": (nn.GIN, {}),
        "linear": (nn.MLP, {}),
        "appnp": (nn.MLP, {}),
    }[name]
    return kind(
        in_channels=features,
        hidden_channels=spec["width"],
        out_channels=outputs,
        num_layers=len(layers),
        **norm_and_activation(spec),
        **own,
    )


def label_rows(file: Any, description: dict[str, Any]) -> Any:
    labels = file["labels"][:]
    if "values" in file:
        values = file["values"][:].reshape(len(labels), -1) - description["target_means"]
        columns = np.nan_to_num(values / description["target_deviations"])
    elif "answers" in file:
        columns = file["answers"][:].reshape(len(labels), -1) == 1
    else:
        columns = labels[:, None] == np.arange(len(description["class_names"]))
    splits = file["splits"][:]
    shown = (splits & 1 == 1 if splits.any() else labels >= 0)[:, None]
    return torch.from_numpy(np.hstack([columns * shown, shown])).float()


def pyg_logits(model_file: Path, dataset: Path) -> Any:
    with safe_open(model_file, "pt") as stored:
        description = json.loads(stored.metadata()["halognn"])
        tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    model = matching_model(description).eval()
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
        further = {}
        if name in ["gcn", "appnp"] and "edge_weights" in file:
            further["edge_weight"] = torch.from_numpy(file["edge_weights"][:])
        if description.get("feature_weights"):
            weights = filled(file["edge_features"][:], description["edge_feature_fills"])
            further["edge_weight"] = torch.from_numpy(weights).float()
        if name == "rgcn":
            further["edge_type"] = torch.from_numpy(file["edge_types"][:]).long()
        if description.get("label-input"):
            further["labels"] = label_rows(file, description)

    graph = torch.from_numpy(edges)
    if name == "sage-gcn":
        if description.get("degree-input"):
            sys.exit("The loops that sage-gcn needs in PyG would count in the degrees.")
        graph = torch.from_numpy(np.concatenate([edges, [nodes, nodes]], axis=1))
    inputs = torch.from_numpy(normalised(features, description)).float()
    backend.use_segment_matmul = False  # That path may average over all types together.
    with torch.no_grad():
        if name == "appnp":
            spec = description["layer_settings"][-1]
            return nn.APPNP(spec["hops"], spec["alpha"])(model(inputs), graph, **further).numpy()
        return (model(inputs) if name == "linear" else model(inputs, graph, **further)).numpy()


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
