from pathlib import Path

import pytest
from commands import refused, report, run, table

CLEAN = """<a> <knows> <b> .
<b> <name> "B \\"the\\" # one. <x>"@en .
_:c <knows> <a> .
_:c <age> "7"^^<int> .
"""
UNTIDY = (
    '\ufeff# Export\r\n\r\n<a><knows><b>.\r\n\t<b>\t<name>\t"B \\"the\\" # one. <x>"@en. # Note\r\n'
    '_:c <knows> <a>.\r\n_:c<age>"7"^^<int>.'
)


def save(triples=CLEAN, training="node\tlabel\na\tyes\nb\tno\n", folder="graph"):
    Path(folder).mkdir()
    Path(folder, "graph.nt").write_bytes(triples.encode())
    Path(folder, "trainingSet.tsv").write_text(training)


def test_terms_are_nodes_and_predicates_are_types():
    save()
    save(UNTIDY, "Labels of 2020\n\nNode,id,Label_x\n<a>,1,yes\nb,2,no\n", "untidy")
    for name in ["graph", "untidy"]:
        run(f"import {name} --add-inverses -o {name}.h5")
    assert Path("graph.h5").read_bytes() == Path("untidy.h5").read_bytes()
    info = report("info graph.h5")
    types = ["age", "knows", "name"]
    assert info["edge_types"] == types + [f"inverse of {name}" for name in types]
    assert [info[key] for key in ["nodes", "edges", "train", "one_way"]] == [5, 8, 2, 0]
    run("train graph.h5 -o run --model rgcn --dropout 0 --epochs 20")
    run("predict run graph.h5 -o out.csv")
    rows = table("out.csv")
    assert [row["id"] for row in rows] == [
        "a",
        "b",
        '"B \\"the\\" # one. <x>"@en',
        "_:c",
        '"7"^^<int>',
    ]
    assert [row["prediction"] for row in rows[:2]] == ["yes", "no"]


@pytest.mark.parametrize(
    "line",
    [
        "@prefix x: <y> .",
        "<a> <p> <b>",
        "<a> <p> <b> <graph> .",
        '"a" <p> <b> .',
        '<a> <p> "open .',
        "<a> <p> <b> . <b> <p> <a> .",
    ],
)
def test_a_line_that_is_no_triple_is_named(line):
    save(CLEAN + line)
    refused("import graph -o graph.h5", "graph.nt, line 5", "N-Triples")


@pytest.mark.parametrize(
    ("training", "phrases"),
    [
        ("node\tlabel\nz\tyes\n", ["line 2", '"z"', "no triple"]),
        ("node\tlabel\na\tyes\na\tno\n", ["line 3", "twice"]),
        ("node\tlabel\na\t\n", ["line 2", "no label"]),
        ("a\tyes\nb\tno\n", ["header"]),
    ],
)
def test_a_bad_label_table_is_named(training, phrases):
    save(training=training)
    refused("import graph -o graph.h5", "trainingSet.tsv", *phrases)


def test_the_nodes_may_be_in_any_column():
    save(training="id\trock\tlabel_x\n1.0\ta\tyes\n2.0\tb\tno\n")
    run("import graph -o graph.h5")
    assert report("info graph.h5")["train"] == 2


def test_long_class_names_are_told_apart_by_their_ends():
    stem = "http://example.org/" + "é" * 50
    save(training=f"node\tlabel\na\t{stem}/one\nb\t{stem}/two\n")
    lines = run("import graph -o graph.h5").stdout.splitlines()
    assert [line[-5:] for line in lines if "example.org" in line] == ["é/one", "é/two"]


def test_aifb_has_its_published_size(shared):
    run(f"import {shared}/data/labelled/aifb -o aifb.h5")
    info = report("info aifb.h5")
    counts = [info[key] for key in ["nodes", "edges", "classes", "train", "test"]]
    assert (counts, len(info["edge_types"])) == ([8285, 29043, 4, 140, 36], 45)
