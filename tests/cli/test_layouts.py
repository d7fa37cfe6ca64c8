"""The formats that 'import SOURCE' reads."""

import resource
import struct
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import layouts
import numpy as np
import pytest
import scipy.sparse
from commands import refused, report, run
from layouts import EDGES, FEATURES, LABELS, packed, write
from stored import edges_in, features_in, labels_in, stored

PAIRS = sorted(map(tuple, EDGES.tolist()))
WITH_SPLITS = [layouts.ogb_csv, layouts.ogb_binary, layouts.reddit, layouts.graphsaint]


@pytest.mark.parametrize("layout", [*WITH_SPLITS, layouts.linqs, layouts.pubmed])
def test_a_folder_and_its_archives_give_the_graph(layout):
    run(f"import {layout('données')} -o data.h5")
    assert edges_in("data.h5") == PAIRS
    assert np.array_equal(features_in("data.h5"), FEATURES)
    assert labels_in("data.h5") == [str(label) for label in LABELS]
    assert list(stored("data.h5", "splits")) == (
        [1, 1, 1, 2, 0, 4] if layout in WITH_SPLITS else [0] * 6
    )
    for kind in ["zip", "gztar"]:
        run(f"import {packed('données', kind)} -o packed.h5 --force")
        assert Path("packed.h5").read_bytes() == Path("data.h5").read_bytes()


def test_ogb_products_gets_its_reverses_and_no_doubled_loop():
    run(f"import {layouts.ogb_csv('products', 'sales_ranking')} -o data.h5")
    assert edges_in("data.h5") == sorted({*PAIRS, *((b, a) for a, b in PAIRS)})


def test_ogb_proteins_takes_features_from_edges_and_has_several_labels():
    labels = [[1, 0], [1, 1], [0, "nan"], [0, 0], ["", ""], [0, 1]]
    layouts.ogb_csv(
        "proteins", "species", node_feat=None, edge_feat=[1, 2, 3, 4, 7], node_label=labels
    )
    run("import proteins -o data.h5")
    assert features_in("data.h5")[:, 0] == pytest.approx([4, 10 / 3, 2, 3, 4, 0])
    assert list(stored("data.h5", "answers")) == [1, 0, 1, 1, 0, 2, 0, 0, 2, 2, 0, 1]


def test_a_blank_line_among_ogb_labels_is_a_node():
    run(f"import {layouts.ogb_csv('ogb', node_label=[0, 1, 2.0, 1, '', 2])} -o data.h5")
    assert labels_in("data.h5") == ["0", "1", "2", "1", None, "2"]


@pytest.mark.parametrize(
    ("changes", "phrases"),
    [
        ({"num_node_list": [3, 3]}, ["2 graphs", "graph-level"]),
        ({"triplet_type_list": [0]}, ["heterogeneous"]),
        ({"num_edge_list": [6]}, ["edge.csv.gz", "5 rows"]),
        ({"num_node_list": [10**15]}, ["node-feat.csv.gz", "6 rows"]),
        ({"num_node_list": [10**15], "node_feat": None}, ["far beyond"]),
        ({"edge": [*EDGES[:4], [1, 6]]}, ["edge.csv.gz, line 5", '"6"']),
        ({"node_feat": [*FEATURES[:5], [1, "inf"]]}, ["line 6", '"inf"']),
        ({"node_label": [0, 1.5, 0, 0, 0, 0]}, ["line 2", "1.5"]),
        ({"node_label": [0, "nan", 0, 0, 0, 0]}, ["train.csv.gz, line 2", "no label"]),
    ],
)
def test_bad_ogb_folders(changes, phrases):
    refused(f"import {layouts.ogb_csv('ogb', **changes)} -o data.h5", *phrases)


def test_graphsaint_counts_classes_from_the_smallest():
    run(f"import {layouts.graphsaint('saint', LABELS + 1)} -o data.h5")
    assert report("info data.h5")["class_names"] == ["1", "2", "3"]
    assert list(stored("data.h5", "labels")) == list(LABELS)


def test_a_metis_ring_in_an_archive_is_not_an_edge_list():
    write("ring/r.graph", "4 4\n2 4\n1 3\n2 4\n1 3\n")
    run(f"import {packed('ring')} -o data.h5")
    assert report("info data.h5")["edges"] == 8


def test_graphsaint_with_several_labels():
    labels = np.array([[1, 1, 0], [0, 0, 0], [0, 1, 0]] * 2)
    run(f"import {layouts.graphsaint('saint', labels)} -o data.h5")
    assert np.array_equal(stored("data.h5", "answers"), labels.ravel())


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_a_scipy_matrix_is_a_weighted_graph(form):
    scipy.sparse.save_npz("graph.npz", layouts.adjacency().asformat(form))
    run("import graph.npz -o data.h5")
    assert edges_in("data.h5") == [(*pair, 3) for pair in PAIRS]


MTX = "%%MatrixMarket matrix coordinate"


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        (
            "g.mtx.gz",
            f"{MTX} real general\n%\n\n3 3 2\n1 2 .5\n3 3 2e0\n",
            [(0, 1, 0.5), (2, 2, 2)],
        ),
        ("G.MTX", f"{MTX} Pattern SYMMETRIC\r\n3 3 2\r\n2 1\r\n3 3", [(0, 1), (1, 0), (2, 2)]),
        ("g.mtx", f"{MTX} integer skew-symmetric\n3 3 1\n2 1 4\n", [(0, 1, -4), (1, 0, 4)]),
        ("g.graph", "% c\n3 1\n3\n\n% c\n1\n\n\n", [(0, 2), (2, 0)]),
        ("g.graph", "3 1 111 2\r1 8 8 2 5\r1 8 8 1 5\r1 8 8", [(0, 1, 5), (1, 0, 5)]),
        ("g.graph", "3 1\n2\n1", [(0, 1), (1, 0)]),
    ],
)
def test_files_that_count_from_one(name, text, edges):
    write(name, text)
    run(f"import {name} -o data.h5")
    assert edges_in("data.h5") == edges
    assert stored("data.h5", "names").tobytes() == b"123"


@pytest.mark.parametrize(
    ("name", "text", "phrases"),
    [
        ("g.mtx", "3 3 1\n1 2\n", ["line 1", "banner"]),
        ("g.mtx", f"{MTX} complex general\n", ['"complex"']),
        ("g.mtx", f"{MTX} pattern symmetric\n3 4 0\n", ["3 x 4"]),
        ("g.mtx", f"{MTX} pattern general\n3 3 1\n0 1\n", ["line 3", '"0"', "1 to 3"]),
        ("g.mtx", f"{MTX} real general\n3 3 1\n1 1 nan\n", ["line 3", "nan"]),
        ("g.mtx", f"{MTX} pattern general\n3 3 {10**18}\n1 1\n", ["promised, but 1"]),
        ("g.mtx", f"{MTX} pattern general\n{10**18} {10**18} 1\n1 1\n", ["line 2", "far beyond"]),
        ("g.graph", "2 1\n2\n3\n", ["line 3", '"3"']),
        ("g.graph", "2 1\n2\n\n1\n", ["line 4", "more lines"]),
        ("g.graph", "3 2\n2\n1\n", ["promised"]),
        ("g.graph", f"{10**18} 1\n2\n1\n", ["far beyond"]),
        ("g.pt", "x", ["pickle", ".npy"]),
        ("g.xlsx", "x", ["CSV"]),
        ("g.cites", "1 2", ["lacks .content"]),
        ("g.txt", "a b\nc d\n" * 9, ["--edges"]),
    ],
)
def test_bad_files(name, text, phrases):
    write(name, text)
    refused(f"import {name} -o data.h5", name, *phrases)


def test_a_zip_member_that_claims_a_huge_size():
    np.savez("small.npz", edge_index=EDGES)
    archive = bytearray(Path("small.npz").read_bytes())
    for place in [22, archive.rindex(b"PK\1\2") + 24]:
        archive[place : place + 4] = struct.pack("<I", 4 * 10**9)
    Path("huge.npz").write_bytes(archive)
    refused("import huge.npz -o data.h5", "huge.npz", "again")


# Nodes, distinct pairs of them, features and classes, as their publishers count them.
PUBLIC = {
    "labelled/cora-planetoid.npz": (2708, 5278, 1433, 7),
    "labelled/pubmed-planetoid.npz": (19717, 44324, 500, 3),
    "labelled/amazon-photo.npz": (7650, 119081, 745, 8),
    "labelled/coauthor-cs.npz": (18333, 81894, 6805, 15),
    "labelled/actor.npz": (7600, 26659, 932, 5),
    "labelled/minesweeper.npz": (10000, 39402, 7, 2),
    "labelled/blogcatalog-multilabel.npz": (10312, 333983, 0, 39),
    "graphs/soc-Slashdot0902.txt.gz": (82168, 504230, 0, 0),
    "graphs/cnr-2000.edges.txt.gz": (325557, 2738969, 0, 0),
    "formats/cora.npz": (2708, 5278, 1433, 7),
    "formats/cora_ml.npz": (2995, 8158, 2879, 7),
    "formats/cora-linqs.zip": (2708, 5278, 1433, 7),
    "formats/citeseer-linqs.zip --drop-dangling": (3312, 4536, 3703, 6),
    "formats/karate.mtx": (34, 78, 0, 0),
    "formats/netscience.mtx": (1589, 2742, 0, 0),
    "formats/astro-ph.graph": (16706, 121251, 0, 0),
}


@pytest.mark.parametrize("source", PUBLIC)
def test_public_files(shared, source):
    run(f"import {shared}/data/{source} --undirected -o data.h5")
    info = report("info data.h5")
    pairs = (info["edges"] - info["loops"]) / 2
    assert (info["nodes"], pairs, info["features"], info["classes"]) == PUBLIC[source]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("formats/ogbg-molbace", "graph-level"),
        ("formats/graphsaint-ppi", "lacks feats.npy and class_map.json"),
        ("formats/citeseer-linqs.zip", "17 edge(s)"),
    ],
)
def test_public_files_that_are_refused(shared, source, cause):
    refused(f"import {shared}/data/{source} -o data.h5", cause)


@pytest.mark.parametrize(("has_header", "phrase"), [(True, "goes on past"), (False, "not a NumPy")])
def test_a_member_is_unpacked_no_further_than_its_header_allows(has_header, phrase):
    with (
        ZipFile("long.npz", "w", ZIP_DEFLATED) as archive,
        archive.open("edges.npy", "w") as member,
    ):
        if has_header:
            np.save(member, EDGES)
        member.write(bytes(2**26))
    small_disk = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**22, 2**22))}
    refused("import long.npz -o data.h5 --memory 80M", "edges.npy", phrase, **small_disk)


def test_an_edge_list_may_call_its_first_column_tgt():
    Path("plain.txt").write_text("1 2\n")
    Path("turned.txt").write_text("tgt,src\n2,1\n")
    for name in ["plain", "turned"]:
        run(f"import {name}.txt -o {name}.h5")
    assert Path("plain.h5").read_bytes() == Path("turned.h5").read_bytes()
