"""Reads a dataset file as docs/formats.md describes it, without halognn."""

import json

import h5py
import numpy as np


def stored(path, name):
    with h5py.File(path) as file:
        return file[name][:] if name in file else None


def header_of(path):
    return json.loads(stored(path, "header").tobytes())["dataset"]


def edges_in(path):
    """Source and destination, and then the type and the weight where there are any."""
    offsets = stored(path, "sources_offsets")
    columns = [stored(path, "sources"), np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))]
    if (types := stored(path, "edge_types")) is not None:
        columns.append(np.array(header_of(path)["edge_type_names"])[types])
    if (weights := stored(path, "edge_weights")) is not None:
        columns.append(weights)
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def features_in(path):
    header = header_of(path)
    values = stored(path, "features")
    if (offsets := stored(path, "feature_columns_offsets")) is None:
        return values.reshape(header["nodes"], header["features"])
    dense = np.zeros((header["nodes"], header["features"]), np.float32)
    dense[np.repeat(np.arange(len(dense)), np.diff(offsets)), stored(path, "feature_columns")] = (
        values
    )
    return dense


def labels_in(path):
    """Each node's class name, or None."""
    names = header_of(path)["class_names"]
    return [None if label < 0 else names[label] for label in stored(path, "labels")]


def content_of(path):
    """Everything but the flags with which it was imported."""
    with h5py.File(path) as file:
        arrays = {name: file[name][:].tobytes() for name in file if name != "header"}
    return arrays | {"header": header_of(path) | {"import_flags": None}}


def pairs_in(path, split, label=1):
    """The sources and targets of a split's links, or with a label of 0 those of its negatives."""
    wanted = stored(path, "pair_splits") == {"train": 1, "valid": 2, "test": 4}[split]
    wanted &= stored(path, "pair_labels") == label
    return [tuple(pair) for pair in stored(path, "pair_ends").reshape(-1, 2)[wanted].tolist()]
