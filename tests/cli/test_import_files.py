"""Nothing that the user gave is dropped unasked, and a format that is not read is named."""

import bz2
import gzip
import lzma
import pickle
import shutil
import zipfile
from pathlib import Path

import h5py
import layouts
import numpy as np
import pytest
import scipy.io
from commands import report, run
from graphs import ARRAYS, EDGES, TABLES, features_by_name, save_nodes, save_ring, writes_nothing
from layouts import write
from stored import content_of, edges_in, features_in, labels_in

SHARDS = "import --edges parts -o data.h5 --force"


@pytest.mark.parametrize("name", ["b.txt", "b", "b.log", "b.dat.gz"])
def test_a_shard_is_read_whatever_its_name(name):
    write("parts/a.csv", "src,dst\na,b\n")
    write(f"parts/{name}", "src,dst\nb,c\n")
    run(SHARDS)
    assert report("info data.h5")["edges"] == 2
    write(f"parts/{name}", "b,c\nc,d\n")
    writes_nothing(SHARDS, name, "no header")


def test_a_header_shows_a_shard_that_reads_like_prose():
    write("parts/part-0", "src,dst,note\na,b,ok\n")
    write("parts/part-1", 'src,dst,note\nb,c,"they met at work, long ago"\n')
    write("parts/_logs_2024.csv", "src,dst,note\nc,d,ok\n")
    run(SHARDS)
    assert report("info data.h5")["edges"] == 3


def test_what_is_plainly_not_data_is_passed_over():
    write("parts/a.csv", "src,dst\na,b\n")
    for name in ["_SUCCESS", "_temporary/0/a.csv", ".a.csv.crc", "README.md", "~$a.csv"]:
        write(f"parts/{name}", "src,dst\nx,y\n")
    for name in ["a.csv~", "a.csv.bak"]:
        write(f"parts/{name}", "src,dst\nx,y\n")
    write("parts/notes.txt", "Exported on Monday, by the night job\n")
    run("import --edges parts -o parts/earlier.h5")
    assert "notes.txt" in run(SHARDS).stderr
    assert report("info data.h5")["edges"] == 1


def test_folders_named_key_and_value_are_columns():
    for folder, row in [("relation=buys", "a,b"), ("relation=looks%20at", "b,c")]:
        write(f"day=1/parts/{folder}/0.csv", f"src,dst\n{row}\n")
    files = " ".join(map(str, sorted(Path().glob("day=1/parts/*/0.csv"))))
    for edges in ["day=1/parts", shutil.make_archive("packed", "zip", "day=1/parts"), files]:
        assert '"day"' not in run(f"import --edges {edges} -o data.h5 --force").stderr
        assert edges_in("data.h5") == [(0, 1, "buys"), (1, 2, "looks at")]
    for label, node in [("x", "a"), ("y", "b"), ("__HIVE_DEFAULT_PARTITION__", "c")]:
        write(f"nodes/label={label}/0.csv", f"id\n{node}\n")
    run("import --nodes nodes --edges day=1/parts -o data.h5 --force")
    assert labels_in("data.h5") == [None, "x", "y"]


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("embedding", np.ones((30, 4))),
        ("train_ids", np.arange(5)),
        ("edge_time", np.ones(30)),
        ("extra", np.array([str(n) * 20 for n in range(30)], object)),
    ],
)
def test_an_array_that_would_not_be_used_is_refused(name, array):
    save_ring(30, **{name: array})
    writes_nothing(ARRAYS, f"{name}.npy", "--ignore-files")
    run(f"{ARRAYS} --ignore-files {name}")
    writes_nothing(f"{ARRAYS} --ignore-files {name},nope", '"nope"')


def test_a_file_beside_a_graph_is_used_or_refused():
    save_ring(30)
    write("arrays/labels.txt", "0\n1\n" * 15)
    writes_nothing(ARRAYS, "labels.txt", "--ignore-files")
    run(f"{ARRAYS} --ignore-files *.txt")
    save_ring(3, node_names=np.array(["c", "b", "a"], object))
    writes_nothing(ARRAYS, "node_names.npy", "astype")


def test_a_pickled_split_is_not_lost():
    folder = layouts.ogb_csv("ogb")
    for path in Path(folder).glob("split/*/*"):
        path.rename(path.with_name("split_dict.pt"))
    writes_nothing("import ogb -o data.h5", "split_dict.pt", "--split")
    run("import ogb -o data.h5 --split 0.5,0.25,0.25")


@pytest.mark.parametrize("flag", ["--ignore-columns", "--categorical", "--date-columns"])
def test_a_name_that_matches_no_column_is_refused(flag):
    save_nodes(refunded=[0, 1])
    writes_nothing(f"{TABLES} {flag} refund", flag, '"refund"')


def test_no_edges_and_a_split_without_labels_are_refused():
    save_nodes(diagnosis=["flu", "cold"])
    writes_nothing(f"{TABLES} --split 0.6,0.2,0.2", "--split", "--label-column")
    write("edges.csv", "src,dst\n")
    for command in [TABLES, EDGES]:
        writes_nothing(command, "edges.csv", "no rows")
    save_ring(3, edge_index=np.zeros((2, 0)), x=np.eye(3))
    writes_nothing(ARRAYS, "no edges")


def test_tables_of_the_same_nodes_are_not_taken_for_shards():
    save_nodes(label=["a", "b"])
    for text in ["id,age\nn0,1\nn1,2\n", "n0,1,5\nn1,2,6\n", "n0,1\nn1,2\n"]:
        write("more.csv", text)
        writes_nothing(TABLES.replace("nodes.csv", "nodes.csv more.csv"), "more.csv", "join")


def test_columns_can_join_a_file_of_features():
    save_nodes(age=[30, 40], other=[1, 2])
    np.save("x.npy", [[1, 2], [3, 4]])
    run(f"{TABLES} --features x.npy --feature-columns age")
    assert features_in("data.h5").tolist() == [[30, 1, 2], [40, 3, 4]]


def test_values_too_small_for_float32_are_refused_only_if_all_are():
    save_nodes(p=[1e-60, 3e-70])
    writes_nothing(TABLES, 'column "p"', "float32")
    save_nodes(p=[1e-60, 0.5])
    assert features_by_name()["p"] == pytest.approx([0, 0.5])
    for name in ["x", "edge_attr", "edge_weight"]:
        save_ring(2, **{name: np.full(2, 1e-60)})
        writes_nothing(ARRAYS, "float32")


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_every_compressed_member_counts(ending, module):
    members = [module.compress(f"{n} {n + 1}\n".encode()) for n in range(3)]
    path = Path(f"edges.txt.{ending}")
    for source in [path, f"--edges {path}"]:
        path.write_bytes(b"".join(members))
        run(f"import {source} -o data.h5 --force")
        assert report("info data.h5")["edges"] == 3
        for place in [0, 1]:
            damaged = bytearray(b"".join(members))
            damaged[len(members[0]) + place] ^= 1
            path.write_bytes(damaged)
            writes_nothing(f"import {source} -o data.h5", path.name, "damaged")


@pytest.mark.parametrize(
    ("encoding", "flags"),
    [
        ("utf-16", ""),
        ("utf-32", ""),
        ("utf-8-sig", "--encoding latin1"),
        ("utf-16-be", "--encoding utf-16be"),
        ("cp1252", "--encoding windows-1252"),
        ("gb18030", "--encoding gb18030"),
    ],
)
def test_any_encoding_gives_the_same_file(encoding, flags):
    rows = "".join(f"é{n},€{n % 7},{['thé', 'café'][n % 2]}\n" for n in range(90_000))
    texts = {"nodes.csv": "id,prix,label\n" + rows, "edges.csv": "src,dst\né1,é2\n"}
    files = []
    for own, own_flags in [("utf-8", ""), (encoding, flags)]:
        for name, text in texts.items():
            Path(name).write_bytes(text.encode(own))
        run(f"{TABLES} {own_flags}")
        files.append(content_of("data.h5"))
    assert files[0] == files[1]


def test_an_encoding_is_never_guessed():
    Path("edges.csv").write_bytes(b"src,dst\n" + b"a,b\n" * 400_000 + "a,café\n".encode("latin-1"))
    writes_nothing(EDGES, "edges.csv, line 400002", '"a,caf"', "--encoding")
    writes_nothing(f"{EDGES} --encoding klingon", '"klingon"', "--encoding")
    Path("edges.csv").write_bytes("src,dst\na,b\n".encode("utf-16-le"))
    writes_nothing(EDGES, "NUL", "--encoding")


def save_zip(path, member):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, "0 1\n")


def save_anndata(path):
    with h5py.File(path, "w") as file:
        file.attrs["encoding-type"] = "anndata"


FOREIGN = {
    "MATLAB": lambda path: scipy.io.savemat(path, {"A": np.eye(2)}, appendmat=False),
    "AnnData": save_anndata,
    "GraphML": lambda path: write(path, '<?xml version="1.0"?>\n<graphml>\n</graphml>\n'),
    "Parquet": lambda path: Path(path).write_bytes(b"PAR1\x15\x04\x00"),
    "Excel": lambda path: save_zip(path, "xl/workbook.xml"),
    "pickle": lambda path: Path(path).write_bytes(pickle.dumps([1])),
    "JSON": lambda path: write(path, '{"nodes": []}'),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_foreign_format_is_named_by_its_signature(name):
    FOREIGN[name]("graph.csv")
    save_nodes(a=[1, 2])
    for source in ["graph.csv", "--edges graph.csv", "--edges edges.csv --features graph.csv"]:
        writes_nothing(f"import {source} -o data.h5", "graph.csv", name)


def test_deflate64_is_not_called_damage():
    save_zip("graph.zip", "edges.txt")
    content = bytearray(Path("graph.zip").read_bytes())
    content[8] = content[content.index(b"PK\1\2") + 10] = 9
    Path("graph.zip").write_bytes(content)
    assert "damaged" not in writes_nothing("import graph.zip -o data.h5", "Deflate64", "unpack")
