"""An id is exact, a row is data or is skipped and counted, and merging keeps the amount."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from commands import report, run
from graphs import ARRAYS, EDGES, TABLES, save_ring, writes_nothing
from layouts import write
from stored import edges_in, stored

LIST = "import edges.csv -o data.h5 --force"
NUMBERED = f"{EDGES} --source-column 1 --target-column 2"


def sizes():
    info = report("info data.h5")
    return info["nodes"], info["edges"]


@pytest.mark.parametrize("end", ["\\N", "NULL", "NA", "None", "nan", "#REF!", "1.29403E+18"])
@pytest.mark.parametrize("row", ["b,{}", "{},b"])
def test_a_mark_is_no_id_unless_the_node_table_lists_it(end, row):
    write("edges.csv", f"src,dst\na,b\n{row.format(end)}\n")
    writes_nothing(EDGES, "edges.csv, line 3", end.replace("\\", "\\\\"), "--nodes")
    write("nodes.csv", f"id\n{end}\na\nb\n")
    run(TABLES)
    assert sizes() == (3, 2)


@pytest.mark.parametrize(
    ("listed", "named"), [("1e+05", "100000"), ("007", "7"), ("7", "7.0"), ("Ann", "ann")]
)
@pytest.mark.parametrize("flags", ["", "--drop-dangling"])
def test_ids_that_are_spelt_otherwise_are_not_dropped(listed, named, flags):
    write("nodes.csv", f"id\n{listed}\n1\n2\n")
    write("edges.csv", f"src,dst\n1,2\n2,1\n2,{named}\n")
    said = writes_nothing(f"{TABLES} {flags}", "line 4", f'"{listed}"', f'"{named}"')
    assert "--drop-dangling" not in said


@pytest.mark.parametrize("flags", ["", "--drop-dangling"])
def test_ids_that_are_shifted_are_not_dropped(flags):
    ring = np.array([np.arange(6), np.roll(np.arange(6), 1)])
    save_ring(6, edge_index=ring + 1, x=np.eye(6))
    assert "--drop-dangling" not in writes_nothing(f"{ARRAYS} {flags}", "count from 1")
    for first in [0, 1]:
        write("nodes.csv", "id\n" + "".join(f"{n + 1 - first}\n" for n in range(6)))
        write("edges.csv", "src,dst\n" + "".join(f"{a},{b}\n" for a, b in ring.T + first))
        writes_nothing(f"{TABLES} {flags}", f"count from {first}")


@pytest.mark.parametrize(
    ("head", "command"),
    [
        ("% bip unweighted\n% 3 2 2", LIST),
        ("% bip unweighted\n% 3 2 2", EDGES),
        ("user_id movieId", LIST),
        ("user_id movieId", f"{EDGES} --source-column user_id --target-column movieId"),
        ("users items", LIST),
        ("uid iid", f"{EDGES} --source-column uid --target-column iid"),
        ("User ID,Item ID", LIST),
        (":START_ID(A) :END_ID(B)", EDGES),
    ],
)
def test_two_sets_of_ids_are_never_merged(head, command):
    write("edges.csv", f"{head}\n1 1\n1 2\n2 1\n")
    run(command)
    assert edges_in("data.h5") == [(0, 2), (0, 3), (1, 2)]


def test_a_node_table_cannot_hold_two_sets_that_share_ids():
    write("nodes.csv", "id\n1\n2\n")
    write("edges.csv", "user,item\n1,1\n1,2\n")
    writes_nothing(f"{TABLES} --source-column user --target-column item", '"1"', "by number")
    run(f"{TABLES} --source-column 1 --target-column 2")
    write("edges.csv", "user,friend\n1,2\n2,1\n")
    run(f"{EDGES} --source-column user --target-column friend")
    assert sizes() == (2, 2)


@pytest.mark.parametrize(
    "text",
    [
        "source,target\na,b\nb,c\n",
        "node_id\tnode_id\n1\t2\n2\t3\n",
        "citing;cited\n1;2\n2;3\n",
        "one,other,score\na,b,0.5\nb,c,1\n",
        "0,1\na,b\nb,c\n",
        "a,b\nb,c\n",
        "#rust,b\nb,#go\n",
        "#rust,#go\n#go,#c\n",
        "1,2\n2,3\nTotal,2\n",
        "src,dst\na,b\nb,c\n\nGrand Total,\n(2 rows)\n",
        "3 2\n0 1\n1 3\n",
    ],
)
def test_only_data_rows_are_edges(text):
    write("edges.csv", text)
    run(NUMBERED)
    assert sizes() == (3, 2)


def test_a_first_row_that_may_be_a_header_is_settled_by_a_flag():
    write("edges.csv", "drug_a,drug_b\nDB1,DB2\nDB2,DB3\nDB3,DB1\n")
    writes_nothing(NUMBERED, "line 1", '"drug_a"', "--no-header")
    run(f"{NUMBERED} --no-header")
    assert sizes() == (5, 4)


@pytest.mark.parametrize("command", [LIST, EDGES])
def test_a_line_of_sizes_is_no_edge(command):
    pairs = "".join(f"{n % 5} {n * 3 % 4}\n" for n in range(12))
    write("edges.csv", f"5 12\n{pairs}")
    assert "line 1: skipped" in run(command).stderr
    assert sizes() == (5, 12)
    write("edges.csv", "10 9\n" + "".join(f"{n} {n + 1}\n" for n in range(9)))
    writes_nothing(command, "line 1", "--no-header")
    run(f"{command} --no-header")
    assert sizes() == (11, 10)


def test_a_total_is_no_node_unless_an_edge_names_it():
    write("nodes.csv", 'id,sales,label\na,1,x\nb,2,y\nTotal,"$3.00",\nSource: the shop,,\n')
    write("edges.csv", "src,dst\na,b\n")
    assert 'line 4: skipped "Total"' in run(TABLES).stderr
    assert sizes() == (2, 1)
    write("edges.csv", "src,dst\na,b\nTotal,a\n")
    run(TABLES)
    assert sizes() == (3, 2)
    write("nodes.csv", "id,sales,label\na,1,x\nSubtotal,1,\nb,2,y\nTotal,2,x\n")
    writes_nothing(TABLES, "line 3", '"Subtotal"')


@pytest.mark.parametrize(
    ("last", "nodes"),
    [("3,average,1", 3), ("--,x,--", 3), ("Total,Total,3", 2), ("All,,3", 2), ("(1 row)", 2)],
)
def test_a_total_starts_with_its_word(last, nodes):
    write("nodes.csv", f"id,label,sales\n1,x,1\n2,y,2\n{last}\n")
    write("edges.csv", "src,dst\n1,2\n")
    run(TABLES)
    assert sizes() == (nodes, 1)


def test_an_id_rounded_with_a_decimal_comma_is_refused():
    write("edges.csv", "src;dst\n1,23457E+17;a\n")
    writes_nothing(EDGES, "rounded")


def test_a_later_shard_with_other_names_is_no_edge():
    write("parts/a.csv", "src,dst\nD1,D2\n")
    write("parts/b.csv", "drug,other\nD2,D3\nD3,D4\nD4,D1\n")
    writes_nothing("import --edges parts -o data.h5", "b.csv", '"drug"')


def test_rows_that_only_look_like_footers_survive_the_ends_of_blocks():
    rows = "".join(
        f"{'node of no size' if n % 5 else 'n'} {n},{n % 5 == 0 or ''}\n" for n in range(200_001)
    )
    write("nodes.csv", "id,flag\n" + rows)
    write("edges.csv", "src,dst\nn 0,n 5\n")
    run(TABLES)
    assert stored("data.h5", "names").tobytes().decode() == "".join(
        row.split(",")[0] for row in rows.splitlines()
    )


def test_a_quoted_cell_is_never_a_comment():
    write("edges.csv", '"# 1 fan",a\na,b\n# a note\n"# 2",a\n')
    run(NUMBERED)
    assert sizes() == (4, 3)


def test_shards_take_their_headers_order_and_separator():
    write("parts/knows_0.csv", "a,b,x;y;z\n")
    write("parts/knows_header.csv", ":START_ID,:END_ID,roles\n")
    write("parts/likes_0.csv", "x,y,z;c;b\n")
    write("parts/likes_header.csv", "roles;:END_ID;:START_ID\n")
    run("import --edges parts -o data.h5")
    assert edges_in("data.h5") == [(0, 1), (1, 2)]


def test_the_lines_that_networkx_writes():
    write("edges.csv", "0 1 {}\n1 2 {}\n")
    run(LIST)
    assert sizes() == (3, 2)
    write("edges.csv", "0 1 {'weight': 3}\n")
    writes_nothing(LIST, "line 1", "networkx")


@pytest.mark.parametrize("seed", range(5))
def test_merging_adds_each_direction_and_takes_the_larger(seed):
    random = np.random.default_rng(seed)
    pairs, types = random.integers(0, 6, (2, 80)), random.integers(0, 1 + seed % 3, 80)
    weights = random.integers(0, 4, 80) if seed else np.ones(80)
    save_ring(6, edge_index=pairs, edge_weight=weights, edge_type=types)
    sums = Counter()
    for source, target, kind, weight in zip(*pairs, types, weights, strict=True):
        sums[source, target, str(kind)] += weight
    both = set(+sums) | {(b, a, kind) for a, b, kind in +sums}
    run(f"{ARRAYS} --undirected")
    assert edges_in("data.h5") == sorted(
        (a, b, kind, max(sums[a, b, kind], sums[b, a, kind])) for a, b, kind in both
    )


def test_repeats_of_weight_one_add_up():
    write("edges.csv", "src,dst,weight\na,b,1\na,b,1\nb,c,1\n")
    run(f"{EDGES} --undirected")
    assert edges_in("data.h5") == [(0, 1, 2), (1, 0, 2), (1, 2, 1), (2, 1, 1)]


def test_merging_loses_no_features():
    write("edges.csv", "src,dst,f\na,b,1\na,b,2\na,b,2\nb,a,3\nb,c,4\n")
    run(f"{EDGES} --undirected --edge-feature-columns f")
    assert edges_in("data.h5") == [(0, 1), (0, 1), (1, 0), (1, 2), (2, 1)]
    assert sorted(stored("data.h5", "edge_features")) == [1, 2, 3, 4, 4]


@pytest.mark.parametrize("flags", ["", "--drop-weights"])
def test_a_stored_zero_is_no_edge(flags):
    matrix = scipy.sparse.csr_matrix(([2, 0], ([0, 1], [1, 2])), (3, 3))
    scipy.sparse.save_npz("graph.npz", matrix)
    banner = "%%MatrixMarket matrix coordinate unsigned-integer general"
    Path("graph.mtx").write_text(f"{banner}\n3 3 2\n1 2 2\n2 3 0\n")
    for source in ["graph.npz", "graph.mtx"]:
        run(f"import {source} {flags} -o data.h5 --force")
        assert sizes() == (3, 1)
    write("edges.csv", "src,dst,weight\na,b,2\nb,c,0\n")
    run(f"{EDGES} {flags}")
    assert sizes() == (3, 2 if flags else 1)
