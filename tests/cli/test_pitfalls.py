"""Traps that a whole job on real data falls into, and what the user is told of them."""

import json
from pathlib import Path

import pytest
from commands import STOPPED, launch, refused, report, run, save_table, summary, table
from stored import features_in

LEFT = "--label-column left --split 0.6,0.2,0.2 --undirected"
ORDERS = """
split = [0.8, 0.1, 0.1]
add-inverses = true
[[nodes]]
type = "{}"
files = ["orders.csv"]
label-column = "returned"
ignore-columns = {}
keys = [{{column = "product", target = "product"}}]
[[nodes]]
type = "product"
files = ["products.csv"]
"""


@pytest.fixture(autouse=True)
def _in_the_shop(_in_empty_folder, monkeypatch):
    run("example")
    monkeypatch.chdir("shop")
    run(f"import --nodes customers.csv --edges friends.csv {LEFT} -o left.h5")


def change(name, **columns):
    rows = [row | {key: make(row) for key, make in columns.items()} for row in table(name)]
    save_table(name, [list(rows[0]), *(row.values() for row in rows)])


def declare_orders(ignored, name="order"):
    Path("shop.toml").write_text(ORDERS.format(name, json.dumps(ignored)))
    return "import --config shop.toml -o orders.h5"


@pytest.mark.parametrize(("flags", "ranks"), [("", None), ("--normalize quantile", 3)])
def test_a_feature_that_has_left_its_range_is_named(flags, ranks):
    run(f"train left.h5 -o run --epochs 2 {flags}")
    assert "warning: in most" not in run("predict run left.h5 -o old.csv", ranks).stderr
    change("customers.csv", age=lambda row: 12 * int(row["age"]))
    run("import --nodes customers.csv --edges friends.csv --for-model run -o months.h5")
    assert run("predict run months.h5 -o new.csv", ranks).stderr.count('"age" lies far') == 1


def test_a_types_feature_that_has_left_its_range_is_named():
    command = declare_orders(["stars"])
    run(command)
    run("train orders.h5 -o run --epochs 2")
    assert "of product: category=books" in run("info run").stdout
    change("products.csv", price=lambda row: 100 * float(row["price"]))
    run(f"{command} --for-model run --force")
    assert 'of type "product", the feature "price"' in run("evaluate run orders.h5").stderr


def test_an_update_is_gentle_and_says_when_it_changed_nothing():
    run("train left.h5 -o run")
    run("train left.h5 -o gentle --init-weights run --epochs 5")
    assert summary("gentle")["settings"]["lr"] == pytest.approx(0.001)
    wild = run("train left.h5 -o wild --init-weights run --epochs 5 --lr 10")
    assert "the model is unchanged" in wild.stderr


def test_a_model_that_loses_to_its_baseline_says_so():
    flags = "--label-column spend --split 0.6,0.2,0.2 --undirected"
    run(f"import --nodes customers.csv --edges friends.csv {flags} -o spend.h5")
    assert "the baseline has a better" in run("train spend.h5 -o bad --epochs 1 --lr 5").stderr
    assert "warning" not in run("train spend.h5 -o good").stderr


def test_a_stopped_run_is_not_taken_for_a_damaged_one():
    assert launch("train left.h5 -o run --time-limit 0.000001").returncode == STOPPED
    for command in ["info run", "predict run left.h5 -o out.csv", "evaluate run left.h5"]:
        refused(command, "no model yet", "--resume")


def test_newer_data_needs_the_node_table_too():
    run("train left.h5 -o run --epochs 1")
    refused("import --edges later-friends.csv --for-model run -o later.h5", "--nodes")


def test_an_unknown_flag_is_named_whatever_its_value_is_taken_for():
    refused("import --edges friends.csv --threads 1 -o out.h5", "--threads was not expected")


def test_a_table_that_nothing_refers_to_needs_no_ids():
    run(declare_orders(["id", "stars"]))
    run("train orders.h5 -o run --epochs 1")
    run("predict run orders.h5 -o out.csv")
    assert [row["id"] for row in table("out.csv")] == [str(row) for row in range(20_000)]
    Path("orders.h5").unlink()
    refused(declare_orders(["id"], "quantity"), '"quantity" is not the id', "ignore-columns")
    refused(declare_orders(["id", "stars", "quantity", "date", "customer"]), "neither ids nor")
    Path("products.csv").write_text(Path("products.csv").read_text().replace("id,", "code,", 1))
    refused(declare_orders(["id", "stars"]), "products.csv has no id column")


def test_a_cell_may_list_categories():
    def likes(row):
        return "|".join(name for bit, name in enumerate("abcdefg") if int(row["id"][1:]) >> bit & 1)

    change("customers.csv", likes=likes)
    tables = "import --nodes customers.csv --edges friends.csv"
    assert "--category-separator" in run(f"{tables} {LEFT} -o whole.h5").stderr
    run(f"{tables} {LEFT} --category-separator | -o cut.h5")
    features = features_in("cut.h5")[:, -7:]
    assert features.tolist() == [[n >> bit & 1 for bit in range(7)] for n in range(1, 2001)]
    run("train cut.h5 -o run --epochs 1")
    run(f"{tables} --for-model run -o again.h5")
    assert report("info again.h5")["feature_names"] == report("info cut.h5")["feature_names"]


def test_links_of_nodes_without_a_history_are_counted():
    links = "import --edges orders.csv --source-column customer --target-column product"
    links += " --task links --time-column date --split 0.8,0.1,0.1 --undirected --force -o links.h5"
    assert "no edge left" not in run(links).stderr
    change("orders.csv", customer=lambda row: f"c{int(row['id'][1:]) // 20}")
    assert "% of the held-out links start at a node that has no edge left" in run(links).stderr
