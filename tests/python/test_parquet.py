"""Parquet and Feather files, from Python and from the command line."""

import os
import zipfile
from pathlib import Path

import halognn
import numpy as np
import pandas as pd
import pytest
from support import (
    PROGRAM,
    ROWS,
    SPLIT,
    command,
    features,
    friends,
    graph_of,
    people,
    refusal,
    trained,
)


def test_python_and_the_command_line_give_the_same_model_to_the_byte():
    nodes = people(
        paid=np.arange(ROWS) % 5 == 0,
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(ROWS) ** 2, "h"),
        plan=pd.Categorical(["free", "pro", None, "pro"] * 15),
        age=[None, *(np.arange(1, ROWS) % 11)],
    )
    edges = friends().assign(weight=np.linspace(0.5, 3, 3 * ROWS))
    for name, table in (("nodes", nodes), ("edges", edges)):
        table.to_csv(f"{name}.csv", index=False)
        table.to_parquet(f"{name}.parquet")
        table.to_feather(f"{name}.feather")
    run = trained(graph_of(nodes, edges, undirected=True), model="gcn", lr=1e-2, layers=3)
    for form in ("csv", "parquet", "feather"):
        for arguments in (
            f"import --nodes nodes.{form} --edges edges.{form} --split 0.6,0.2,0.2 --undirected "
            f"-o {form}.h5",
            f"train {form}.h5 -o {form} --model gcn --layers 3 --epochs 5",
        ):
            result = command(arguments)
            assert result.returncode == 0, result.stderr
        own = Path(form, "model.safetensors").read_bytes()
        assert own == (run.path / "model.safetensors").read_bytes()


def test_folders_archives_and_mixed_shards():
    edges = friends().assign(relation=["likes", "knows"] * 90)
    expected = graph_of(people(), edges).info["fingerprint"]
    edges.to_parquet("edges", partition_cols=["relation"])
    Path("edges/_SUCCESS").touch()
    Path("nodes").mkdir()
    people()[:20].to_parquet("nodes/part-1.snappy.parquet")
    people()[:0].to_parquet("nodes/part-2.parquet", index=False)
    people()[20:40].to_csv("nodes/part-3.csv", index=False)
    people()[40:].iloc[:, ::-1].to_parquet("nodes/part-10.parquet", row_group_size=7)
    assert graph_of("nodes", Path("edges")).info["fingerprint"] == expected


def test_a_column_that_folders_hold_stays_a_category():
    people(zip=["01234", "10001"] * 30).to_parquet("nodes", partition_cols=["zip"])
    assert graph_of("nodes").info["feature_names"] == ["hint", "zip=01234", "zip=10001"]


def test_a_large_file_in_an_archive_is_read_whole():
    ends = np.random.default_rng(0).integers(0, 1000, (1_100_000, 2))
    table = pd.DataFrame(ends, columns=["source", "target"])
    table.to_parquet("edges.parquet", compression=None, use_dictionary=False)
    with zipfile.ZipFile("edges.zip", "w") as archive:
        archive.write("edges.parquet")
    assert halognn.Graph.from_tables(edges="edges.zip", quiet=True).info["edges"] == len(ends)


def test_what_pandas_noted_still_holds():
    nodes = people(np.arange(5, 5 + ROWS), shop=pd.Categorical(np.arange(ROWS) % 4))
    edges = friends(nodes["id"])
    expected = graph_of(nodes, edges).info["fingerprint"]
    for index in (pd.RangeIndex(5, 5 + ROWS), pd.Index(nodes["id"].to_numpy(), name="who")):
        nodes.drop(columns="id").set_axis(index).to_parquet("nodes.parquet")
        assert graph_of("nodes.parquet", edges).info["fingerprint"] == expected


def test_timestamps_as_spark_writes_them_may_be_far_off():
    days = np.array(["9999-12-31", "2024-01-01"] * 30, "datetime64[s]")
    people(hint=days).to_parquet("nodes.parquet", use_deprecated_int96_timestamps=True)
    assert features(graph_of("nodes.parquet"))[:2, 0].tolist() == [2958465, 45292]


def test_a_damaged_file_is_refused_by_name():
    friends().to_parquet("edges.parquet")
    Path("edges.parquet").write_bytes(Path("edges.parquet").read_bytes()[:-20])
    assert "edges.parquet cannot be read as Parquet" in refusal(graph_of, edges="edges.parquet")


@pytest.mark.parametrize("python", ["/usr/bin/python3", "no-such-python"])
def test_without_the_package_the_message_says_what_to_install(python):
    friends().to_parquet("edges.parquet")
    # It must not be taken for the package.
    Path("halognn.py").write_text("open('ran', 'w')")
    environment = os.environ | {"HALOGNN_PYTHON": python}
    result = command("import --edges edges.parquet -o data.h5", PROGRAM, env=environment)
    assert result.returncode == 2
    assert "edges.parquet is a Parquet file" in result.stderr
    assert "pip install" in result.stderr
    assert not Path("ran").exists()


def test_cora(tasks):
    graph = graph_of(
        tasks / "cora/cora_nodes.parquet.gzip",
        tasks / "cora/cora_rels.parquet.gzip",
        label_column="subject",
        undirected=True,
    )
    assert halognn.train(graph, quiet=True).summary["test"] > 0.85


def test_imdb(tasks):
    def file(name):
        return tasks / f"imdb/imdb_{name}.parquet.gzip"

    movies = [
        halognn.Table(file("movies_with_genre"), label_column="genre"),
        halognn.Table(file("movies_without_genre")),
    ]
    graph = halognn.Graph.from_tables(
        nodes={"movie": movies, "actor": file("actors"), "director": file("directors")},
        edges={
            ("actor", "acted in", "movie"): file("acted_in"),
            ("director", "directed", "movie"): file("directed_in"),
        },
        add_inverses=True,
        split=SPLIT,
        quiet=True,
    )
    assert graph.info["node_types"] == {"movie": 4661, "actor": 5841, "director": 2270}
    run = trained(graph, epochs=40)
    assert run.summary["test"] > run.summary["baseline"]["test"] + 0.1
    assert len(run.predict(graph)) == 4661
