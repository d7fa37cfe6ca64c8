"""A column's type keeps its meaning on the way to the importer."""

import datetime
import decimal

import halognn
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import ROWS, edges, features, friends, graph_of, people, refusal, stored, trained

ROW = np.arange(ROWS)
NOISE = np.random.default_rng(1).normal(size=(ROWS, 4))


def column(values, **keywords):
    """The features and their names, for a node table with just this column."""
    nodes = people(hint=None)
    if isinstance(values, pa.Array):
        nodes = pa.Table.from_pandas(nodes).append_column("c", values)
    else:
        nodes["c"] = values
    graph = graph_of(nodes, **keywords)
    return features(graph), graph.info["feature_names"]


def one_hot(codes, count):
    return (np.asarray(codes)[:, None] == np.arange(count)).astype(np.float32)


def test_numbers_arrive_unrounded():
    # The shortest text of the first, read as a double, rounds to another float32.
    narrow = np.r_[np.float32(7.038531e-26), 1e-44, 3e38, NOISE[3:, 0]].astype(np.float32)
    targets = NOISE[:, 1] * 1e-3 + 1e9
    graph = graph_of(people(hint=narrow, label=targets), decimal_mark="comma")
    assert features(graph)[:, 0].tobytes() == narrow.tobytes()
    assert stored(graph, "values").tobytes() == targets.tobytes()


@pytest.mark.parametrize("kind", ["Int16", "Float32", "float64", "boolean", "uint64[pyarrow]"])
def test_a_null_is_unknown(kind):
    values = pd.array([None if row % 7 == 0 else row % 2 for row in ROW], kind)
    found, names = column(values)
    assert names == ["c", "c=unknown"]
    np.testing.assert_array_equal(found[:, 0], np.where(ROW % 7 == 0, np.nan, ROW % 2))
    np.testing.assert_array_equal(found[:, 1], ROW % 7 == 0)


def test_categories_and_codes_are_no_numbers():
    assert column(pd.Categorical(ROW % 4 * 10))[1] == ["c=0", "c=10", "c=20", "c=30"]
    found, names = column([["02134", "10001", None, "7"][row % 4] for row in ROW])
    assert names == ["c=7", "c=02134", "c=10001"]
    np.testing.assert_array_equal(found, one_hot(np.array([1, 2, 9, 0])[ROW % 4], 3))
    assert len(column(pd.cut(NOISE[:, 0], 4))[1]) == 4


def test_each_declared_category_and_each_large_code_is_meant():
    units = ["MW", "kW", "mW", "null"]
    assert column(pd.Categorical(units * 15))[1] == [f"c={unit}" for unit in units]
    codes = [[2**60 + row % 3] for row in range(ROWS)]
    assert column(codes, categorical="c")[1] == [f"c={2**60 + code}" for code in range(3)]


def test_objects_of_mixed_types_are_not_bent_into_one():
    noon = datetime.datetime(2024, 1, 1, 12)
    assert column(pd.Series([noon.date(), noon] * 30, dtype=object))[0][:2, 0].tolist() == [
        45292,
        45292.5,
    ]
    assert column(pd.Series([1, np.float16(1.5)] * 30, dtype=object))[0][1, 0] == 1.5
    assert '"0" is not a date' in refusal(column, pd.Series([noon, noon, 0] * 20, dtype=object))


def test_an_index_is_not_passed_over():
    shuffled = people()[::-1]
    graph = graph_of(shuffled, features=shuffled[["hint"]])
    np.testing.assert_array_equal(features(graph)[:, 0], shuffled["hint"].astype(np.float32))
    assert "go by position" in refusal(graph_of, people(), features=shuffled[["hint"]])


def test_newer_data_has_numbers_where_the_model_had():
    run = trained(graph_of(people(age=ROW % 9)))
    for age in (pd.Categorical(ROW % 9), (ROW % 9).astype(str)):
        graph = graph_of(people(age=age), for_model=run)
        np.testing.assert_array_equal(features(graph)[:, 1], ROW % 9)
    dated = people(age=pd.to_datetime(ROW, unit="D"))
    assert "is not a number" in refusal(graph_of, dated, for_model=run)


def test_a_column_may_have_a_comma_in_its_name():
    nodes = people().rename(columns={"label": "club, 2024"})
    assert graph_of(nodes, label_column="club, 2024").info["classes"] == 3


def test_a_declared_category_may_have_many_values():
    nodes = pd.DataFrame({"id": range(400), "shop": pd.Categorical(np.arange(400) % 100)})
    graph = graph_of(nodes, pd.DataFrame({"source": [0], "target": [1]}), split=None)
    np.testing.assert_array_equal(features(graph), one_hot(np.arange(400) % 100, 100))


def test_other_strings_are_read_as_in_a_csv_file():
    assert column([f"${row},000.5" for row in ROW + 1])[0][1, 0] == 2000.5
    assert column([f"2024-01-{row % 28 + 1:02}" for row in ROW])[0][0, 0] == 45292
    mixed = pd.Series(["N/A" if row == 1 else NOISE[row, 0] for row in ROW], dtype=object)
    assert column(mixed)[0][0, 0] == np.float32(NOISE[0, 0])


def test_dates_count_days_in_any_unit_and_zone():
    times = pd.Timestamp("1969-12-01") + pd.to_timedelta(ROW * 30, "h")
    days = (25538 + ROW * 1.25).astype(np.float32)
    zoned = times.tz_localize("UTC").tz_convert("Asia/Tokyo")
    for values in (times.as_unit("s"), times.as_unit("ns"), zoned):
        np.testing.assert_array_equal(column(values)[0][:, 0], days)
    dates = [datetime.date(2024, 1, 1) + datetime.timedelta(int(row) ** 2) for row in ROW]
    np.testing.assert_array_equal(column(dates)[0][:, 0], 45292 + ROW**2)
    assert column(20240101 + ROW % 5, date_columns="c")[0][1, 0] == 45293
    assert column(pd.to_timedelta(ROW**2, "min"))[0][2, 0] == 240


def test_a_split_by_time_tells_microseconds_apart():
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(ROW[::-1] * 5, "us")
    graph = graph_of(people(when=times), time_column="when")
    np.testing.assert_array_equal(stored(graph, "splits") & 1, ROW >= 24)


def test_decimals_are_numbers():
    values = [decimal.Decimal(int(row) ** 2) / 100 for row in ROW]
    np.testing.assert_array_equal(column(values)[0][:, 0], (ROW**2 / 100).astype(np.float32))


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.ndarray.tolist,
        lambda rows: pa.FixedSizeListArray.from_arrays(rows.ravel(), 4),
        lambda rows: pa.FixedShapeTensorArray.from_numpy_ndarray(rows),
        lambda rows: pa.array([[9.0], *rows.tolist()], pa.large_list(pa.float64()))[1:],
        lambda rows: pa.array(rows.tolist(), pa.list_view(pa.float64())),
    ],
)
def test_lists_of_numbers_are_vectors(form):
    np.testing.assert_array_equal(column(form(NOISE))[0], NOISE.astype(np.float32))


def test_nulls_in_and_among_vectors():
    found, _ = column(pa.array([None, [1, None], *[[row % 5, 2] for row in range(2, ROWS)]]))
    np.testing.assert_array_equal(found[:3], [[np.nan, np.nan, 1], [1, np.nan, 1], [2, 2, 0]])


@pytest.mark.parametrize("seed", range(3))
def test_lists_of_names_give_a_feature_each(seed):
    random = np.random.default_rng(seed)
    lists = [random.integers(0, 9, random.integers(0, 5)).tolist() for _ in ROW]
    expected = [[name in own for name in range(9)] for own in lists]
    found, names = column([[f"é, {name}" for name in own] for own in lists])
    assert names == [f"c=é, {name}" for name in range(9)]
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(column(lists, categorical="c")[0], expected)
    assert "categorical" in refusal(column, lists)


def test_members_of_structs_are_columns_and_other_types_are_left_out(capsys):
    nodes = people(blob=[b"\xff"] * ROWS, place=[{"x": row**2, "y": row % 7} for row in ROW])
    assert graph_of(nodes, quiet=False).info["feature_names"] == ["hint", "place.x", "place.y"]
    assert 'left out, as its type is not read: "blob"' in capsys.readouterr().err
    assert 'column "blob" has the type "binary"' in refusal(graph_of, nodes, label_column="blob")


def test_every_library_gives_the_same_graph():
    nodes = people(plan=pd.Categorical(np.array(["a", "bb"])[ROW % 2]), vector=list(NOISE))
    nodes = nodes.assign(day=pd.to_datetime(ROW**2, unit="D"), paid=ROW % 5 == 0)
    arrow = pa.Table.from_pandas(nodes)
    forms = [
        (nodes, friends()),
        (nodes.to_dict("list"), list(friends().itertuples(index=False))),
        (nodes, friends().to_dict("records")),
        (pl.from_pandas(nodes), pl.from_pandas(friends()).lazy()),
        (arrow.to_reader(7), pa.RecordBatch.from_pandas(friends())),
        ([nodes[:20], nodes[20:][nodes.columns[::-1]]], friends().to_dict("list")),
        (nodes.set_index("id").rename_axis("who"), friends().set_index(["source", "target"])),
        (nodes.set_index("id").rename_axis(None), friends().astype("category")),
        (nodes.convert_dtypes(dtype_backend="pyarrow"), friends().astype(object)),
    ]
    assert len({graph_of(*form).info["fingerprint"] for form in forms}) == 1


@pytest.mark.parametrize("seed", range(2))
def test_edges_and_weights_survive_many_batches(seed):
    random = np.random.default_rng(seed)
    pairs = np.unique(random.integers(0, 900, (150_000, 2)), axis=0)
    pairs = pairs[np.lexsort(pairs.T)]
    weights = random.random(len(pairs)) + 0.1
    table = pd.DataFrame({"source": pairs[:, 0], "target": pairs[:, 1], "weight": weights})
    graph = halognn.Graph.from_tables(edges=table.sample(frac=1, random_state=seed), quiet=True)
    assert edges(graph) == sorted(map(tuple, pairs.tolist()))
    np.testing.assert_array_equal(stored(graph, "edge_weights"), weights.astype(np.float32))


def test_a_key_with_nulls_still_joins_as_floats():
    nodes = {
        "person": halognn.Table(
            people(town=np.where(ROW < 5, np.nan, ROW % 4)), keys={"town": "t"}
        ),
        "t": pd.DataFrame({"id": range(4)}),
    }
    graph = halognn.Graph.from_tables(nodes, quiet=True)
    assert edges(graph) == [(row, ROWS + row % 4) for row in range(5, ROWS)]


@pytest.mark.parametrize(
    ("nodes", "keywords", "phrases"),
    [
        (people(hint=np.where(ROW == 7, np.inf, 1)), {}, ['nodes, row 7, column "hint"', '"inf"']),
        (people(ids=np.float32(2**24) + 2 * ROW.astype("f4")), {}, ["row 0", "may have merged"]),
        (people(ids=[[row] for row in ROW]), {}, ["is a list"]),
        (people(ids=[None, *ROW[1:]]), {}, ["nodes, row 0: the id is empty"]),
        (people(note=["a\0b"] * ROWS), {}, ['row 0, column "note"', "NUL", "ignore_columns"]),
        (people(label=[[0, 1], [1, 0]] * 30), {}, ["holds lists", "label_column"]),
        (people(label=list(NOISE)), {}, ["holds lists"]),
        (people(label=ROW + 1950), {}, ['pass task="regression"']),
        (
            people(ids=ROW[::-1]).rename(columns={"id": "key"}),
            {"feature_columns": "hint"},
            ['"key"'],
        ),
        (people(), {"label_colum": "x"}, ["did you mean label_column?"]),
        (people(), {"split": (0.9, 0.9)}, ["split", "0.6,0.2,0.2"]),
        (people(), {"ignore_columns": ["a,b"]}, ['ignore_columns names "a,b"']),
        (people()[:0], {}, ["nodes has no rows"]),
        (people()[:50], {}, ["edges, row", "drop_dangling=True"]),
        (NOISE, {}, ["nodes is of the type ndarray"]),
        ({"a": people()}, {}, ["edges has the key", "types"]),
    ],
)
def test_refusals_name_the_place_and_the_keyword(nodes, keywords, phrases):
    message = refusal(graph_of, nodes, friends().to_dict("list"), **keywords)
    assert [phrase for phrase in phrases if phrase not in message] == [], message


def test_an_ignored_column_may_hold_anything():
    nodes = people(note=["a\0b"] * ROWS, odd=[[1, "a", {}]] * ROWS)
    assert graph_of(nodes, ignore_columns=["note"]).info["feature_names"] == ["hint"]


def test_a_number_is_not_taken_for_the_wrong_column():
    table = pd.DataFrame(np.c_[ROW, ROW, ROW[::-1]])
    message = refusal(halognn.Graph.from_tables, edges=table, source_column=1, target_column=2)
    assert "named by numbers" in message
