"""Node and edge tables, as people really save them."""

import bz2
import gzip
import lzma
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from commands import refused, report, run, summary, table
from layouts import packed, write
from stored import content_of, edges_in, features_in, labels_in, stored

NODES = """\
id,note,a,b,label,split
ann,fine,1.5,-2,NA,train
bob,fine,0.25,3e2,EU,valid
007,fine,7,0.5,NA,test
7,fine,8,1,,
"""
EDGES = """\
source,target,weight
ann,bob,0.5
007,7,2
7,ann,1
"""
IMPORT = "import --nodes nodes.csv --edges edges.csv -o data.h5 --force"


def imported(nodes=NODES, edges=EDGES, flags=""):
    write("nodes.csv", nodes)
    write("edges.csv", edges)
    run(f"{IMPORT} {flags}")
    return content_of("data.h5")


def changed_header(text, change):
    header, rest = text.split("\n", 1)
    return f"{change(header)}\n{rest}"


def by_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def test_a_clean_pair():
    imported()
    assert edges_in("data.h5") == [(0, 1, 0.5), (2, 3, 2), (3, 0, 1)]
    assert features_in("data.h5").tolist() == [[1.5, -2], [0.25, 300], [7, 0.5], [8, 1]]
    assert labels_in("data.h5") == ["NA", "EU", "NA", None]
    assert list(stored("data.h5", "splits")) == [1, 2, 4, 0]


def european(text):
    return text.replace(",", ";").replace(".", ",")


HABITS = {
    "semicolons and decimal commas": european,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs and decimal commas": lambda text: european(text).replace(";", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "quoted line breaks": lambda text: text.replace("fine", '"one,\r\n""two""\n"'),
    "a bare quote": lambda text: text.replace("fine", '5" disk'),
    "all quoted": by_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "spaces": lambda text: text.replace(",", " , "),
    "blank rows": lambda text: "\n\n" + text.replace("\n", "\n\n,,\n  \n"),
    "titles": lambda text: 'Export, 2024\n"Source" and ID notes\n\n' + text,
    "a padded title": lambda text: "\ufeffsep=;\r\nMy graph;;;\r\n;;;\r\n" + european(text),
    "a comment for a header": lambda text: "# " + text,
    "upper case": lambda text: changed_header(text, str.upper),
    "trailing separators": by_line(lambda line: line + ",,"),
    "a repeated header": lambda text: text + "\ufeff" + text.split("\n")[0].title(),
    "a rule and a comment": lambda text: changed_header(text, lambda row: row + "\n---,---")
    + "# end\n",
    "a pandas index": lambda text: "".join(
        f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(text.splitlines())
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_habits_of_saving_change_nothing(habit):
    assert imported(HABITS[habit](NODES), HABITS[habit](EDGES)) == imported()


@pytest.mark.parametrize(
    ("nodes", "edges", "flags"),
    [
        ("Id,note,a,b,Class,Split", "Source,Target,Weight", ""),
        ("person:ID(P),note,a,b,:LABEL,split", ":START_ID(P),:END_ID(P),weight:float", ""),
        ("~id,note:String,a,b,~label,split", "~from,~to,weight:Double", ""),
        ("node_id,note,a,b,label,split", "src_id,dst_id,edge_weight", ""),
        (",note,a,b,label,split", "From,To,weight", ""),
        (
            "who,id,a,b,what,set",
            "x,y,w",
            "--id-column Who --label-column what --split-column set "
            "--source-column x --target-column y --weight-column w",
        ),
    ],
)
def test_other_column_names(nodes, edges, flags):
    renamed = changed_header(NODES, lambda _: nodes), changed_header(EDGES, lambda _: edges)
    assert imported(*renamed, flags) == imported()


def test_shards_and_compression():
    clean = imported()
    Path("parts").mkdir()
    Path("parts/part-2.csv.gz").write_bytes(gzip.compress(b"source,target,weight\nann,bob,0.5\n"))
    Path("parts/part-10.csv.xz").write_bytes(lzma.compress(b"WEIGHT;TARGET;SOURCE\n2;7;007\n"))
    Path("parts/part-11.csv.bz2").write_bytes(bz2.compress(b"7,ann,1\n"))
    Path("parts/part-12.csv").touch()
    Path("parts/_SUCCESS").touch()
    listed = "parts/part-2.csv.gz parts/part-10.csv.xz parts/part-11.csv.bz2"
    for edges in ["parts", packed("parts"), listed]:
        run(f"import --nodes nodes.csv --edges {edges} -o out.h5 --force")
        assert content_of("out.h5") == clean
    write("parts/part-13.csv", "source,target,cost\nann,7,1\n")
    refused("import --nodes nodes.csv --edges parts -o bad.h5", "part-13.csv", "not those of")


@pytest.mark.parametrize(
    "cells",
    [
        ('"1.5, 2"', '"0, -1"'),
        ('"[1.5,2]"', '"[0,-1]"'),
        ("[1.5 2. ]", '"[ 0.\n -1.]"'),
        ("1.5;2", "0;-1"),
    ],
)
def test_a_vector_in_a_cell(cells):
    imported("id,v,on\na,{},True\nb,{},false\n".format(*cells), "src,dst\na,b\n")
    assert features_in("data.h5").tolist() == [[1.5, 2, 1], [0, -1, 0]]


def test_features_in_a_file_beside_the_table():
    features = np.eye(4, 30, dtype=np.float32)
    np.save("x.npy", features)
    scipy.sparse.save_npz("x.npz", scipy.sparse.csc_matrix(features))
    assert imported(flags="--features x.npy") == imported(flags="--features x.npz")
    assert np.array_equal(features_in("data.h5"), features)
    np.save("x.npy", features[:3])
    refused(f"{IMPORT} --features x.npy", "3 rows", "nodes.csv has 4")
    write("edges.csv", "src,dst\n0,1\n")
    run("import --edges edges.csv --features x.npy -o alone.h5")
    assert report("info alone.h5")["nodes"] == 3


def test_a_split_as_names_or_as_masks():
    edges = "src,dst\na,b\n"
    named = imported("id,label,split\na,x,Train\nb,y,val\nc,x,\n", edges)
    for yes, no in [("True", "False"), ("1", "0"), ("TRUE", "")]:
        masks = f"id,label,train_mask,val_mask\na,x,{yes},{no}\nb,y,{no},{yes}\nc,x,{no},{no}\n"
        assert imported(masks, edges) == named


def test_several_labels_as_a_list_or_as_columns():
    edges = "src,dst\na,b\n"
    listed = imported("id,label\na,y;x\nb,y\nc,NaN\nd,[]\n", edges, "--label-separator ;")
    assert list(stored("data.h5", "answers")) == [1, 1, 0, 1, 2, 2, 0, 0]
    assert imported("id,x,y\na,1,1\nb,0,true\nc,,\nd,0,0\n", edges, "--label-column x,y") == listed


@pytest.mark.parametrize("cells", [("{x,y}", "{}"), ("('x', 'y')", "()"), ("{'y', 'x'}", "set()")])
def test_lists_of_labels_as_programs_print_them(cells):
    imported('id,label\na,"{}"\nb,{}\n'.format(*cells), "src,dst\na,b\n", "--label-separator ,")
    assert report("info data.h5")["class_names"] == ["x", "y"]
    assert list(stored("data.h5", "answers")) == [1, 1, 0, 0]


def test_a_hash_can_be_an_id_and_skipped_rows_are_reported():
    write("edges.csv", "src,dst\n#,#tag\n# a note,here\n")
    assert "the first on line 3" in run("import --edges edges.csv -o data.h5").stderr
    assert stored("data.h5", "names").tobytes() == b"##tag"
    write("nodes.csv", "#\n")
    refused(IMPORT, "nodes.csv")


def test_only_one_table_lacks_a_header():
    imported("id\n1\n2\n3\n", "2 1 {}\n2 3 {}\n", "--source-column 1 --target-column 2")
    assert edges_in("data.h5") == [(1, 0), (1, 2)]
    refused(f"{IMPORT} --no-header", "nodes.csv, line 1", "by number")


def test_edge_types_and_gephis_columns():
    nodes = "Id,Label\n" + "".join(f"{n},name {n}\n" for n in range(20))
    imported(nodes, "Source,Target,Type,Id\n0,1,Undirected,0\n1,2,Directed,1\n")
    assert edges_in("data.h5") == [(0, 1), (1, 0), (1, 2)]
    assert report("info data.h5")["classes"] == 0
    imported(nodes, ":START_ID,:END_ID,:TYPE\n0,1,LIKES\n0,1,KNOWS\n")
    assert edges_in("data.h5") == [(0, 1, "KNOWS"), (0, 1, "LIKES")]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("src,dst\n30,4\n4,100\n", ""),
        ("30 4\n4  100\n", ""),
        ("# a graph\n# FromNodeId\tToNodeId\n30\t4\n4\t100\n", ""),
        ("x,4,30\ny,100,4\n", "--no-header --source-column 3 --target-column 2"),
        ("30 4 {}\n4 100 {}\n", "--source-column 1 --target-column 2"),
    ],
)
def test_edges_alone_match_an_edge_list(text, flags):
    write("list.txt", "30 4\n4 100\n")
    write("edges.csv", text)
    run("import list.txt -o list.h5")
    run(f"import --edges edges.csv {flags} -o data.h5")
    assert content_of("data.h5") == content_of("list.h5")


@pytest.mark.parametrize("end", ["", "-1", "NaN", "#N/A", "1.0", "1e+05"])
@pytest.mark.parametrize("nodes", ["", "--nodes nodes.csv"])
def test_a_bad_endpoint_is_named(end, nodes):
    write("nodes.csv", "id\n0\n1\n2\n")
    write("edges.csv", f"src,dst\n0,1\n2,{end}\n")
    refused(f"import {nodes} --edges edges.csv -o data.h5", "edges.csv, line 3", end)
    assert not Path("data.h5").exists()


@pytest.mark.parametrize(
    ("nodes", "phrases"),
    [
        (NODES + "bob,x,1,1,EU,\n", ["line 6", '"bob"', "one row a node"]),
        (NODES + ",x,1,1,EU,\n", ["line 6", "id is empty"]),
        (NODES.replace("3e2", "inf"), ["line 3", 'column "b"', '"inf"']),
        (NODES.replace("3e2", "(300)"), ["line 3", '"(300)"']),
        (NODES.replace("3e2", "3OO"), ["line 3", '"3OO"']),
        (NODES.replace("3e2", '"3,5"'), ["line 3", "comma"]),
        (NODES.replace("3e2", "3,5"), ["line 3", "7 cells for 6"]),
        (NODES.replace(",test", ""), ["line 4", "5 cells for 6"]),
        (NODES.replace("fine", '"a\nb"').replace("valid", "vaild"), ["line 4", '"vaild"']),
        (NODES.replace("bob,fine", 'bob,"fine'), ["line 3", "never closes"]),
        (
            NODES.replace("bob,fine", 'bob,"fine').replace("007,fine", '007,"fine"'),
            ["line 3", "closing quote"],
        ),
        (NODES.replace("NA,train", ",train"), ["line 2", '"ann"', "no label"]),
        (NODES.replace("note", "node"), ['"id", "node"', "--id-column"]),
        (NODES.replace("id,", "who,"), ['"who", "note"', "--id-column"]),
        (european(NODES).replace(";8;", ";8.000;"), ['"1,5"', '"8.000"', "thousands"]),
        ("id\tx\nann\t1,234\nbob\t5\n", ['"1,234"', "thousands"]),
        ('id,x\nann,"1,5"\nbob,"2,25"\n', ['"1,5"', "one number or several"]),
        ("id,label\nann,1\nbob,1.5\n", ["line 3", '"1.5"']),
        ("id,label,train_mask,test_mask\nann,x,1,1\n", ["line 2", "training and the test"]),
        ("id,x\n", ["no rows"]),
        ("id;x\nann;1.026\nbob;364\n", ['"1.026"', "thousands"]),
        ("id,x\nann,1\nX,ID\nbob,2\n", ["line 3", "another order"]),
        ('"id" "x"\n"1" "ann" 5\n', ["line 2", "row.names"]),
        (",user_id,label\n0,1,a\n1,0,b\n", ['"user_id"', "--id-column"]),
    ],
)
def test_a_bad_node_table_is_named(nodes, phrases):
    write("nodes.csv", nodes)
    write("edges.csv", "src,dst\nann,bob\n")
    refused(IMPORT, "nodes.csv", *phrases)
    assert not Path("data.h5").exists()


def test_columns_of_unknown_meaning_are_not_guessed():
    for text, phrase in [("1,2,3\n", "no header"), ("s,t\nt,u\nu,v\nv,w\n", "--no-header")]:
        write("edges.csv", text)
        refused("import --edges edges.csv -o data.h5", phrase)


def test_lines_are_counted_across_blocks():
    write("edges.csv", "src,dst,note\r\n" + 'a,b,"x\r\ny"\r\n' * 200_000 + "a,,z\r\n")
    refused("import --edges edges.csv -o data.h5", "line 400002")


def test_airports_from_tables_to_continents(shared):
    folder = shared / "data/formats/airports"
    tables = f"--nodes {folder}/airport-node-list.csv --edges {folder}/iroutes-edges.csv"
    command = (
        f"import {tables} --id-column iata --label-column continent --split 0.6,0.2,0.2 -o a.h5"
    )
    refused(command, "line 46391", "10 edge(s)")
    run(f"{command} --drop-dangling")
    run("train a.h5 -o run", ranks=2)
    run("predict run a.h5 -o out.csv", ranks=2)
    run(f"import --edges {folder}/iroutes-edges.csv -o routes.h5")  # NAN is an airport.
    assert [report("info a.h5")[key] for key in ["nodes", "edges"]] == [3503, 46389]
    assert summary()["test"] > 0.9
    continents = {row["id"]: row["prediction"] for row in table("out.csv")}
    assert (continents["ATL"], continents["FRA"]) == ("NA", "EU")


def test_labels_with_grouped_digits_stay_apart():
    imported('id,label\na,"1,000"\nb,1\nc,"2,000"\n', "source,target\na,b\n")
    assert labels_in("data.h5") == ["1,000", "1", "2,000"]


def test_cells_that_look_like_less_or_more_than_they_are():
    imported('id note label\n1 "" "a"\n2 "x" "b"\n', "source,target\n1,2\n")
    assert labels_in("data.h5") == ["a", "b"]
    imported("id\nto\nfrom\n", "from,to\nto,to\n")
    assert report("info data.h5")["edges"] == 1


def test_no_shard_is_left_out_in_silence():
    Path("shards/a/b/c/d").mkdir(parents=True)
    write("shards/1.csv", "1,2\n")
    command = "import --edges shards -o data.h5"
    refused(command, "shards/a/b/c/d", "too deep")
    Path("shards/a/b/c/d").rmdir()
    write("shards/2.csv", "dst,src\n3,4\n")
    refused(command, "2.csv, line 1", "header")


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_shard_packed_as_a_link_is_refused(link):
    Path("shards").mkdir()
    write("shards/1.csv", EDGES)
    link(Path("shards/2.csv"), Path("shards/1.csv").resolve())
    shutil.make_archive("packed", "tar", "shards")
    refused("import --edges packed.tar -o data.h5", "packed.tar", "2.csv", "link")
