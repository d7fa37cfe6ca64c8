"""Arrays, NetworkX and PyTorch Geometric. The last one's tests run where it is installed."""

import halognn
import networkx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from support import SPLIT, edges, features, refusal, stored, trained

RANDOM = np.random.default_rng(0)
ENDS = np.unique(RANDOM.integers(0, 40, (2, 160)), axis=1)
PAIRS = sorted(map(tuple, ENDS.T.tolist()))
X = RANDOM.normal(size=(40, 5)).astype(np.float32)
Y = np.arange(40) % 3


class Store:
    """As much of PyG's classes as the package uses."""

    def __init__(self, num_nodes=None, **attributes):
        self.num_nodes = num_nodes
        self.to_dict = attributes.copy


class Stores(dict):
    num_nodes = to_dict = None
    node_types = property(lambda self: [key for key in self if isinstance(key, str)])
    edge_types = property(lambda self: [key for key in self if isinstance(key, tuple)])


@pytest.fixture(params=["stand-in", "real"])
def pyg(request):
    """Makes a graph from attributes, or from a dict of them for each type."""
    if request.param == "stand-in":
        return lambda types=None, **own: (
            Stores({key: Store(**own) for key, own in types.items()}) if types else Store(**own)
        )
    torch = pytest.importorskip("torch")
    classes = pytest.importorskip("torch_geometric.data")

    def tensors(own):
        return {
            name: torch.from_numpy(value) if isinstance(value, np.ndarray) else value
            for name, value in own.items()
        }

    return lambda types=None, **own: (
        classes.HeteroData({key: tensors(own) for key, own in types.items()})
        if types
        else classes.Data(**tensors(own))
    )


def test_dense_and_sparse_arrays_agree():
    matrix = scipy.sparse.coo_array((np.ones(len(PAIRS)), tuple(ENDS)), (40, 40))
    for ends, x in ((ENDS, X), (matrix, scipy.sparse.csc_matrix(X)), (PAIRS, pd.DataFrame(X))):
        graph = halognn.Graph.from_arrays(ends, x, Y, train_idx=range(30), quiet=True)
        assert edges(graph) == PAIRS
        np.testing.assert_array_equal(features(graph), X)
        assert graph.info["train"] == 30


def test_names_and_classes_of_arrays_keep_their_types():
    names = pd.Series(np.arange(40)[::-1].astype(str))
    labels = pd.Series([None, *Y[1:].astype(str)], dtype=object)
    graph = halognn.Graph.from_arrays(ENDS, X, labels, node_names=names, split=SPLIT, quiet=True)
    found = trained(graph).predict(graph)
    assert found["id"].tolist() == names.tolist()
    assert set(found["prediction"]) <= {"0", "1", "2"}
    graph = halognn.Graph.from_arrays(ENDS, X, Y == 0, split=SPLIT, quiet=True)
    assert trained(graph).predict(graph)[["id", "prediction"]].dtypes.tolist() == [np.int64, bool]


def test_refusals_name_the_array():
    make = halognn.Graph.from_arrays
    assert refusal(make, ENDS, X[:20]).startswith("edge_index, edge")
    assert 'do not pass "train_msk"' in refusal(make, ENDS, X, Y, train_msk=Y == 0)
    assert "did you mean undirected?" in refusal(make, ENDS, undirectd=True)
    assert "x is no array" in refusal(make, ENDS, [[1, 2], [3]])


def test_networkx():
    club = networkx.karate_club_graph()
    graph = halognn.Graph.from_networkx(club, label_column="club", split=SPLIT, quiet=True)
    assert edges(graph) == sorted(club.to_directed().edges)
    assert stored(graph, "edge_weights").sum() == 2 * club.size("weight")
    assert trained(graph).predict(graph)["id"].tolist() == list(club)


def test_networkx_nodes_may_be_any_objects():
    grid = networkx.DiGraph(networkx.grid_2d_graph(6, 6))
    grid.add_edges_from([(1, "1", {"weight": 2}), ("1", (0, 0))])
    for place, node in enumerate(grid):
        grid.nodes[node].update(
            id=f"n{place}", label=place % 2, **({"x": X[place]} if place else {})
        )
    graph = halognn.Graph.from_networkx(grid, split=SPLIT, quiet=True)
    assert graph.info["edges"] == grid.number_of_edges()
    np.testing.assert_array_equal(features(graph)[1:, :5], X[1:38])
    assert trained(graph).predict(graph)["id"].tolist() == list(grid)


def test_pairs_may_name_such_objects():
    grid = networkx.grid_2d_graph(5, 5)
    grid.add_edges_from([("boss", (0, 0)), (3, "3")])
    graph = halognn.Graph.from_networkx(grid, task="links", quiet=True)
    pairs = [((0, 0), (1, 1)), ("boss", 3), ("3", (2, 2))]
    found = trained(graph).predict(graph, pairs=pairs)
    assert list(zip(found["source"], found["target"], strict=True)) == pairs


def test_data_with_times_or_labels_of_edges(pyg):
    labels = np.where(np.arange(40) < 4, -1, np.arange(40) % 2)
    data = pyg(num_nodes=40, edge_index=ENDS, x=X, y=labels, time=np.arange(40))
    graph = halognn.Graph.from_pyg(data, time_column="time", split=SPLIT, quiet=True)
    assert (graph.info["split_by_time"], graph.info["unlabelled"]) == (True, 4)
    assert edges(graph) == PAIRS
    data = pyg(num_nodes=40, edge_index=ENDS, x=X, edge_label=ENDS[0] % 2, split_idx={})
    assert "split_idx would not be used" in refusal(halognn.Graph.from_pyg, data)
    graph = halognn.Graph.from_pyg(data, ignore=["split_idx"], split=SPLIT, quiet=True)
    assert graph.info["examples"] == "edges"


def test_data(pyg):
    data = pyg(num_nodes=40, edge_index=ENDS, x=X, y=Y, train_mask=Y > 0, pos=X, name="ring")
    assert 'pass ignore="pos"' in refusal(halognn.Graph.from_pyg, data)
    graph = halognn.Graph.from_pyg(data, ignore="pos", quiet=True)
    same = halognn.Graph.from_arrays(ENDS, X, Y, train_mask=Y > 0, quiet=True)
    assert graph.info == same.info


def test_hetero_data(pyg):
    data = pyg(
        {
            "paper": {"num_nodes": 40, "x": X, "y": Y, "train_mask": Y >= 0, "year": Y},
            "author": {"num_nodes": 45},
            ("author", "to", "paper"): {"edge_index": ENDS, "edge_attr": X[ENDS[0], :2]},
            ("paper", "to", "author"): {"edge_index": ENDS[:, :9]},
            ("paper", "cites", "paper"): {"edge_index": ENDS[:, :0]},
        }
    )
    assert "paper.year would not be used" in refusal(halognn.Graph.from_pyg, data)
    graph = halognn.Graph.from_pyg(data, ignore=["paper.year"], quiet=True)
    assert graph.info["node_types"] == {"paper": 40, "author": 45}
    assert graph.info["edge_types"] == ["author to paper", "paper to author"]
    assert graph.info["edge_features"] == 2
    expected = [(40 + a, b) for a, b in PAIRS] + [(a, 40 + b) for a, b in PAIRS[:9]]
    assert edges(graph) == sorted(expected)
    np.testing.assert_array_equal(features(graph)[:40], X)
    assert trained(graph).predict(graph)["id"].tolist() == list(range(40))


def test_sparse_and_narrow_tensors():
    torch = pytest.importorskip("torch")
    transforms = pytest.importorskip("torch_geometric.transforms")
    x = torch.from_numpy(X).bfloat16()
    for own in (x.clone().requires_grad_(), x.float().to_sparse()):
        data = pytest.importorskip("torch_geometric.data").Data(own, torch.from_numpy(ENDS))
        graph = halognn.Graph.from_pyg(transforms.ToSparseTensor()(data), quiet=True)
        assert edges(graph) == PAIRS
        np.testing.assert_array_equal(features(graph), x.float())
