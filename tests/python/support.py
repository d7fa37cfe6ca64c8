"""Small graphs, and a look into what the package made of them."""

import subprocess
import sys
from pathlib import Path

import h5py
import halognn
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(sys.executable).with_name("halognn")
PROGRAM = Path(halognn.__file__).parent / "native/bin/halognn"
SPLIT = (0.6, 0.2, 0.2)
ROWS = 60


def people(ids=None, **columns):
    """Three clubs, whose members have a hint of theirs."""
    random = np.random.default_rng(0)
    club = np.arange(ROWS) % 3
    own = {
        "id": [f"p{row}" for row in range(ROWS)] if ids is None else ids,
        "hint": club + random.normal(0, 0.1, ROWS),
        "label": np.array(["chess", "rowing", "choir"])[club],
    }
    return pd.DataFrame({name: own for name, own in (own | columns).items() if own is not None})


def friends(ids=None):
    ids = people(ids)["id"]
    source = np.arange(3 * ROWS) % ROWS
    target = (source + 3 * (1 + np.arange(3 * ROWS) // ROWS)) % ROWS
    return pd.DataFrame({"source": ids.array.take(source), "target": ids.array.take(target)})


def graph_of(nodes=None, edges=None, **keywords):
    nodes = people() if nodes is None else nodes
    edges = friends() if edges is None else edges
    return halognn.Graph.from_tables(nodes, edges, **({"split": SPLIT, "quiet": True} | keywords))


def trained(graph, **keywords):
    return halognn.train(graph, **({"epochs": 5, "quiet": True} | keywords))


def stored(graph, name):
    with h5py.File(graph.path) as file:
        return file[name][:]


def features(graph):
    values = stored(graph, "features")
    shape = graph.info["nodes"], graph.info["features"]
    if values.size == shape[0] * shape[1]:
        return values.reshape(shape)
    parts = values, stored(graph, "feature_columns"), stored(graph, "feature_columns_offsets")
    return scipy.sparse.csr_array(parts, shape).toarray()


def edges(graph):
    counts = np.diff(stored(graph, "sources_offsets"))
    targets = np.repeat(np.arange(len(counts)), counts)
    return sorted(zip(stored(graph, "sources").tolist(), targets.tolist(), strict=True))


def command(arguments, program=COMMAND, **options):
    return subprocess.run(
        [program, *arguments.split()], capture_output=True, text=True, timeout=100, **options
    )


def refusal(function, *arguments, **keywords):
    with pytest.raises(halognn.InputError) as raised:
        function(*arguments, **keywords)
    message = str(raised.value)
    assert "/.halognn-" not in message
    assert "graph.h5" not in message
    assert " --" not in message
    return message
