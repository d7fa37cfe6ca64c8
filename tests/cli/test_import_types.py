"""import --config, and bipartite files as two types of node."""

from pathlib import Path

import numpy as np
import pytest
import shop
from commands import refused, report, run, save_table, table
from shop import import_shop, save_config, save_tables
from stored import content_of, edges_in, features_in, header_of, labels_in, stored

IMPORT = "import --config shop.toml -o data.h5"
RATINGS = "user_id,movie_id\n1,1\n1,2\n2,2\n3,1\n3,7\n"


def test_tables_and_keys_become_one_graph():
    import_shop()
    info = report("info data.h5")
    assert (info["node_types"], info["unlabelled"]) == (shop.COUNTS, 0)
    assert labels_in("data.h5") == ["abc"[at] for at in shop.CLASSES] + [None] * 24
    expected = np.zeros((54, 12), np.float32)
    expected[:30, :3] = shop.USER_FEATURES
    expected[30:48, 3:] = np.eye(9)[shop.ITEM_KINDS]
    assert (features_in("data.h5") == expected).all()
    edges = edges_in("data.h5")
    assert [edge[:2] for edge in edges if edge[2] == "bought"] == [
        (u, 30 + i) for u, i in shop.BOUGHT
    ]
    assert [edge[:2] for edge in edges if edge[2] == "made by"] == [
        (30 + item, 48 + brand) for item, brand in enumerate(shop.ITEM_BRANDS)
    ]


def test_flags_in_a_file_are_flags_and_paths_start_at_its_folder():
    save_tables()
    Path("settings").mkdir()
    Path("settings/plain.toml").write_text(
        'nodes = "../users.csv"\nedges = ["../follows.csv"]\nID_column = "user_id"\n'
        'undirected = true\nadd-inverses = false\nignore-columns = ["spend", "z"]\nseed = 1\n'
        'output = "data.h5"\n'
    )
    run("import --config settings/plain.toml --split 0.5,0.2,0.3 --seed 2")
    run(
        "import --nodes users.csv --edges follows.csv --id-column user_id --undirected "
        "--ignore-columns spend,z --split 0.5,0.2,0.3 --seed 2 -o data.h5"
    )
    assert Path("settings/data.h5").read_bytes() == Path("data.h5").read_bytes()


def test_a_key_that_names_no_row_is_refused_and_a_blank_one_is_no_edge():
    save_tables()
    save_config(user='keys = [{column = "likes", target = "item"}]')
    rows = [
        [*row.values(), like]
        for row, like in zip(table("users.csv"), ["\\N", "", "99", *[3] * 27], strict=True)
    ]
    save_table("users.csv", [[*table("users.csv")[0], "likes"], *rows])
    refused(IMPORT, 'users.csv, line 4, column "likes"', "items.csv", '"99"')
    assert "2 row(s) have a blank key" in run(f"{IMPORT} --drop-dangling").stderr
    assert [edge[:2] for edge in edges_in("data.h5") if edge[2] == "likes"] == [
        (u, 33) for u in range(3, 30)
    ]


@pytest.mark.parametrize(
    ("old", "new", "phrases"),
    [
        ('target = "brand"', 'target = "brnad"', ["line 13", '"brnad"', '"brand"']),
        ('target = "tag"', 'target = "tags"', ["line 38", '"tags"']),
        (
            'type = "tag"',
            'type = "tag"\n[[nodes]]\ntype = "shop"',
            ["line 21", '"shop"', "no edge"],
        ),
        ('type = "tag"', 'type = "tag"\nid-column = "id"', ["line 19", "no files"]),
        ('type = "tag"', 'typ = "tag"', ["line 20", "did you mean type?"]),
        ('type = "tag"', 'type = "tag"\nundirected = true', ["line 21", "above the first"]),
        ('column = "maker"', 'column = "makers"', ["items.csv", '"makers"']),
        ('type = "tag"', 'type = "tag"\n[[nodes]]\ntype = "Tag"', ["line 21", "spelt both"]),
        (
            '"z"]',
            '"z"]\nlabel-column = "label"\nkeys = [{column = "label", target = "tag"}]',
            ["serves both"],
        ),
        ('column = "maker", ', "", ["line 13", "needs its column"]),
        ("add-inverses = true", "add-inverse = true", ["line 1", "add-inverses"]),
        ("add-inverses = true", "split = [0.9, 0.2, 0.2]", ["line 1", "add up"]),
        ("add-inverses = true", 'label-column = "x"', ["line 1", "move it below"]),
        ("add-inverses = true", 'task = "links"', ["from", "--link-type"]),
        (
            'files = ["items.csv"]',
            'files = ["items.csv"]\nignore-columns = ["x"]',
            ["items.csv", '"x"'],
        ),
        ('files = ["follows.csv"]', "", ["line 29", "its files"]),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_place(old, new, phrases):
    save_tables()
    save_config()
    Path("shop.toml").write_text(Path("shop.toml").read_text().replace(old, new))
    refused(IMPORT, *phrases)
    assert not Path("data.h5").exists()


def test_an_edge_to_another_types_id_is_refused():
    save_tables(bought=[*shop.BOUGHT, (3, 25)])
    save_config()
    refused(IMPORT, f"bought.csv, line {len(shop.BOUGHT) + 2}", 'items.csv has no node "25"')


def test_only_one_type_has_labels():
    save_tables()
    save_config(user='label-column = "label"', item='label-column = "shelf"')
    refused(IMPORT, "users.csv and items.csv both have labels")


JOINED = """
[[nodes]]
type = "film"
files = ["rated.csv"]
[[nodes]]
type = "film"
files = ["all.csv"]
[[edges]]
source = "film"
target = "film"
files = ["sequels.csv"]
"""


def test_tables_of_one_type_are_joined_by_id():
    Path("shop.toml").write_text(JOINED)
    Path("rated.csv").write_text("id,label,year,stars\nb,good,1999,4.5\na,bad,2001,1.5\n")
    Path("all.csv").write_text("film_id,year,minutes\na,2001,90\nc,2005,0\n")
    Path("sequels.csv").write_text("from,to\na,c\n")
    run(IMPORT)
    assert header_of("data.h5")["feature_names"] == ["year", "stars", "minutes"]
    assert labels_in("data.h5") == ["good", "bad", None]
    expected = [[1999, 4.5, np.nan], [2001, 1.5, 90], [2005, np.nan, 0]]
    np.testing.assert_array_equal(features_in("data.h5"), expected)
    Path("all.csv").write_text("film_id,year,minutes\na,0,90\nc,2005,0\n")
    refused(f"{IMPORT} --force", 'disagree on "year" for the id "a"')


@pytest.mark.parametrize(
    ("row", "phrase"),
    [("{0}.0,5", '"0.0" is spelt "0" in rated.csv'), ("{0},{1}", "repeats the label")],
)
def test_a_second_table_must_spell_ids_alike_and_keep_the_label_out(row, phrase):
    Path("shop.toml").write_text(JOINED)
    save_table("rated.csv", [["id", "label"], *([at, "xyz"[at % 3]] for at in range(40))])
    Path("all.csv").write_text(
        "\n".join(["id,code", *(row.format(at, at % 3) for at in range(39, -1, -1))])
    )
    Path("sequels.csv").write_text("from,to\n1,2\n")
    refused(IMPORT, "all.csv", phrase)


def test_a_doubtful_word_among_a_keys_words_is_refused():
    save_tables()
    save_config()
    save_table("items.csv", [["id", "maker"], *enumerate(["DE", "NA", "FR"] * 6)])
    refused(IMPORT, 'items.csv, line 3, column "maker": "NA" may be an id')


def test_for_model_never_adds_reverses_twice_and_a_forgotten_key_is_reported():
    import_shop()
    run("train data.h5 -o run --epochs 1")
    text = Path("shop.toml").read_text()
    Path("shop.toml").write_text(text.replace("add-inverses", "undirected"))
    run("import --config shop.toml --for-model run -o new.h5")
    assert report("info new.h5")["edges"] <= report("info data.h5")["edges"]
    Path("shop.toml").write_text(text.replace('"made by"', '"owned by"'))
    run("import --config shop.toml --for-model run -o new.h5 --force")
    assert "made by" in run("predict run new.h5 -o out.csv").stderr


def test_edge_tables_share_features_by_name_and_weigh_one_without_weights():
    save_tables()
    save_config(bought='edge-feature-columns = ["day"]\nweight-column = "stars"')
    run(IMPORT)
    names = header_of("data.h5")["edge_type_names"]
    is_bought = np.array([names[at].endswith("bought") for at in stored("data.h5", "edge_types")])
    assert (np.isnan(stored("data.h5", "edge_features")) != is_bought).all()
    assert ((stored("data.h5", "edge_weights") == 1) != is_bought).all()
    run("train data.h5 -o run --model edge --epochs 2")


def test_random_features_go_to_the_types_without_any():
    save_tables()
    save_config()
    run(f"{IMPORT} --random-features 5")
    assert [kind["features"] for kind in header_of("data.h5")["node_types"]] == [3, 9, 5, 5]


def test_the_memory_budget_changes_nothing():
    random = np.random.default_rng(0)
    rows = 120_000
    columns = np.column_stack([np.arange(rows), random.integers(0, 50, (rows, 30))])
    header = ",".join(["id", "shop", "day", *(f"f{at}" for at in range(28))])
    np.savetxt("sales.csv", columns, "%d", ",", header=header, comments="")
    Path("shop.toml").write_text(
        'split = [0.6, 0.2, 0.2]\ntask = "regression"\n[[nodes]]\ntype = "shop"\n[[nodes]]\n'
        'type = "sale"\nfiles = ["sales.csv"]\nlabel-column = "f0"\ntime-column = "day"\n'
        'keys = [{column = "shop", target = "shop"}]'
    )
    run(IMPORT)
    run("import --config shop.toml -o small.h5 --memory 96M")
    assert content_of("small.h5") == content_of("data.h5")


def save_sparse_rectangle():
    arrays = {"row": [0, 0, 1], "col": [0, 2, 1], "data": [1.0, 1, 1], "shape": [2, 4]}
    np.savez("m.npz", format=np.array(b"coo"), **arrays)


@pytest.mark.parametrize(
    ("files", "flags", "types", "edges"),
    [
        (
            {"r.csv": RATINGS},
            "r.csv",
            {"user": 3, "movie": 3},
            [(0, 3), (0, 4), (1, 4), (2, 3), (2, 5)],
        ),
        (
            {"r.csv": RATINGS, "films.csv": "movie_id,length\n7,90\n2,80\n1,95\n5,60\n"},
            "--edges r.csv --nodes films.csv --source-column user_id --target-column movie_id",
            {"user": 3, "movie": 4},
            [(0, 4), (0, 5), (1, 4), (2, 3), (2, 5)],
        ),
        (
            {"r.csv": RATINGS, "users.csv": "id,age\n3,20\n2,30\n1,45\n"},
            "--edges r.csv --nodes users.csv --source-column user_id --target-column movie_id",
            {"user": 3, "movie": 3},
            [(0, 3), (0, 5), (1, 4), (2, 3), (2, 4)],
        ),
        (
            {"m.mtx": "%%MatrixMarket matrix coordinate pattern general\n2 4 3\n1 1\n1 3\n2 2\n"},
            "m.mtx",
            {"row": 2, "column": 4},
            [(0, 2), (0, 4), (1, 3)],
        ),
        ({}, "m.npz", {"row": 2, "column": 4}, [(0, 2), (0, 4), (1, 3)]),
    ],
)
def test_a_bipartite_file_has_two_types(files, flags, types, edges):
    save_sparse_rectangle()
    for name, text in files.items():
        Path(name).write_text(text)
    run(f"import {flags} -o data.h5")
    assert report("info data.h5")["node_types"] == types
    assert [edge[:2] for edge in edges_in("data.h5")] == edges
    run(f"import {flags} --task links --undirected -o links.h5")
    run("train links.h5 -o run --epochs 2")
    run(f"import {flags} --for-model run -o again.h5")
    assert content_of("again.h5") == content_of("links.h5")
