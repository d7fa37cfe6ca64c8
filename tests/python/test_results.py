"""Results come back under the user's ids and classes, in their types."""

import datetime
import decimal
import uuid

import halognn
import numpy as np
import pandas as pd
import pytest
from support import ROWS, SPLIT, command, friends, graph_of, people, refusal, trained

ROW = np.arange(ROWS)
AWKWARD = ["NA", "null", " pad ", "=1+1", "a,b", 'q"', "two\nlines", "007", "7", "é", "Total"]
IDS = {
    "int32": (ROW * 7).astype(np.int32),
    "beyond doubles": ROW + 2**62,
    "uint64": ROW.astype(np.uint64) + np.uint64(2**63),
    "floats": ROW + 0.0,
    "digits": [str(row) for row in ROW],
    "awkward": AWKWARD + [f"p{row}" for row in ROW[len(AWKWARD) :]],
    "category": pd.Categorical(ROW * 2),
    "instants": pd.date_range("2024-01-01", periods=ROWS, freq="1500ms", tz="Europe/Oslo"),
    "dates": [datetime.date(1960, 1, 1) + datetime.timedelta(int(row)) for row in ROW],
    "months": pd.period_range("2020-01", periods=ROWS, freq="M"),
    "durations": pd.to_timedelta(ROW * 1500, "ms"),
    "decimals": [decimal.Decimal(10**20 + int(row)) for row in ROW],
    "uuids": [uuid.UUID(int=int(row) << 70) for row in ROW],
    "mixed": pd.Series([int(row) if row % 2 else f"p{row}" for row in ROW], dtype=object),
}
LABELS = {
    "int8": (ROW % 3).astype(np.int8),
    "floats with gaps": np.where(ROW < 3, np.nan, ROW % 3),
    "digits": [str(row % 3) for row in ROW],
    "bool": ROW % 3 == 0,
    "category": pd.Categorical(ROW % 3 / 2 + 0.25),
}


@pytest.mark.parametrize("kind", IDS)
def test_ids(kind):
    nodes = people(IDS[kind])
    graph = graph_of(nodes, friends(IDS[kind]))
    pd.testing.assert_series_equal(trained(graph).predict(graph)["id"], nodes["id"])


@pytest.mark.parametrize("kind", LABELS)
def test_classes_even_on_a_later_graph_without_labels(kind):
    nodes = people(label=LABELS[kind])
    trained(graph_of(nodes), epochs=80, dropout=0).save("run")
    run = halognn.Run("run")
    graph_of(people(label=None), split=None, for_model=run).save("new.h5")
    found = run.predict("new.h5")["prediction"]
    pd.testing.assert_series_equal(found[3:], nodes["label"][3:], check_names=False)


def test_lists_of_labels_come_back_as_lists():
    labels = [[["a;b", "c|d"], ["c|d"], []][row % 3] for row in ROW]
    graph = graph_of(people(label=labels))
    assert trained(graph, epochs=150, dropout=0).predict(graph)["prediction"].tolist() == labels


@pytest.mark.parametrize(
    ("kind", "targets"),
    [
        ("f8", ROW + 2**60),
        ("f4", ROW + 2**24 + 1),
        ("i1", ROW + 1000),
        ("i8", [f"0{row}" for row in ROW]),
    ],
)
def test_one_column_s_type_changes_no_id_of_another(kind, targets):
    pairs = pd.DataFrame({"source": (ROW % 9).astype(kind), "target": targets})
    graph = halognn.Graph.from_tables(edges=pairs, task="links", quiet=True)
    found = trained(graph).predict(graph, pairs=pairs)
    assert found[list(pairs)].to_dict("list") == pairs.to_dict("list")


def test_a_shard_without_labels_does_not_decide_their_type():
    nodes = people(label=[[row % 3] for row in range(ROWS)])
    graph = graph_of([nodes[:9].assign(label=None), nodes[9:]])
    assert trained(graph, epochs=150, dropout=0).predict(graph)["prediction"][11] == [2]


def test_a_handle_follows_files_that_are_replaced():
    graph = graph_of(people(ROW), friends(ROW), output="data.h5")
    run = trained(graph, output="run")
    ids = [f"{row:03}" for row in ROW]
    graph_of(people(ids, label=ROW % 2), friends(ids), output="data.h5", force=True)
    trained(graph, output="run", force=True)
    found = run.predict(graph)
    assert found["id"].tolist() == ids
    assert set(found["prediction"]) <= {0, 1}


def test_the_columns_are_those_of_the_csv_file():
    graph = graph_of()
    run = trained(graph)
    assert command(f"predict {run.path} {graph.path} -o p.csv --probabilities all").returncode == 0
    expected = pd.read_csv("p.csv")
    pd.testing.assert_frame_equal(run.predict(graph, probabilities="all"), expected)
    assert run.logits(graph).shape == (ROWS, 3)
    frame = run.embeddings(graph, as_frame=True).set_index("id")
    np.testing.assert_array_equal(frame.to_numpy(np.float32), run.embeddings(graph))
    assert run.evaluate(graph)["scores"]["test"]["accuracy"] == run.summary["test"]
    assert run.history["epoch"].tolist() == [1, 2, 3, 4, 5]


def test_ids_from_csv_files_are_whole_numbers_if_they_can_be():
    for ids, kind in ((ROW * 3, "i"), ([f"{row:03}" for row in ROW], "O")):
        people(ids).to_csv("nodes.csv", index=False)
        friends(ids).to_csv("edges.csv", index=False)
        graph = graph_of("nodes.csv", "edges.csv")
        found = trained(graph).predict(graph)["id"]
        assert (found.dtype.kind, found.tolist()) == (kind, list(ids))


def test_each_type_of_node_has_its_own_ids():
    users = np.repeat(np.arange(20, dtype=np.int16), 5)
    ratings = pd.DataFrame({"user": users, "movie": [str(row * 7 % 31) for row in range(100)]})
    for edges in (ratings, {("user", "rates", "movie"): ratings}):
        columns = {"source_column": "user", "target_column": "movie"} if edges is ratings else {}
        graph = halognn.Graph.from_tables(
            edges=edges, task="links", undirected=True, split=SPLIT, quiet=True, **columns
        )
        run = trained(graph)
        best = run.predict(graph, top=2)
        assert best[["source", "target"]].dtypes.tolist() == ratings.dtypes.tolist()
        assert best["rank"].tolist() == [1, 2] * 20
        pairs = ratings[::-1].reset_index(drop=True).set_axis(["source", "target"], axis=1)
        pd.testing.assert_frame_equal(run.predict(graph, pairs=pairs)[list(pairs)], pairs)
        ids = run.embeddings(graph, as_frame=True).groupby("type")["id"].agg(set)
        assert dict(ids) == {name: set(ratings[name]) for name in ratings}
    assert "pairs, row 0" in refusal(run.predict, graph, pairs=pairs.assign(target="x"))


def test_numbers_for_edges():
    rated = friends(ROW).assign(stars=np.arange(3 * ROWS) % 7 + 0.5)
    graph = graph_of(people(ROW), rated, edge_label_column="stars")
    found = trained(graph).predict(graph)
    pd.testing.assert_frame_equal(found[["source", "target"]], friends(ROW))
    assert found["prediction"].dtype == np.float64
