"""One classifier turns a table's columns into features."""

from datetime import date
from pathlib import Path

import numpy as np
import pytest
from commands import logits, losses, report, run
from graphs import TABLES, features_by_name, save_nodes, writes_nothing
from layouts import write
from stored import features_in, header_of, stored

NAN = float("nan")


@pytest.mark.parametrize(
    ("cells", "separator", "flags", "values"),
    [
        (["12%", "4.5 %", "0"], ",", "", [0.12, 0.045, 0]),
        (["1,339.49", "12", "-1,000,000"], ",", "", [1339.49, 12, -1e6]),
        (["1,026", "364"], ",", "", [1026, 364]),
        (["$1,200.50", "($3)", "$ 4"], ",", "", [1200.5, -3, 4]),
        (["$1.50", "$(100.50)", " $-   "], ",", "", [1.5, -100.5, 0]),
        (["1.234,5 €", "2.000 €", "\u22127,25 €"], ";", "", [1234.5, 2000, -7.25]),
        (["-1.234", "+2.500", "0,5"], ";", "--decimal-mark comma", [-1234, 2500, 0.5]),
        (["1\u00a0234,5", "12 000", "1'000"], "\t", "", [1234.5, 12000, 1000]),
        (["\uff11\uff12\uff0e\uff15", "5"], ",", "", [12.5, 5]),
        (["12,34,567", "5"], "|", "", [1234567, 5]),
        (["0,05", "1,5"], ",", "", [0.05, 1.5]),
        (["1,234", "5"], "\t", "--decimal-mark comma", [1.234, 5]),
        (["1,234", "5"], "\t", "--decimal-mark point", [1234, 5]),
        (["1:30:00", "1:27.5", "06:00"], ",", "", [5400, 87.5, 21600]),
    ],
)
def test_numbers_as_spreadsheets_show_them(cells, separator, flags, values):
    save_nodes(separator, x=cells)
    assert features_by_name(flags) == {"x": pytest.approx(values)}


def test_a_list_as_numpy_prints_its_numbers():
    save_nodes(x=["[np.float32(0.5), np.float32(-2.0)]", "[1, 3]"])
    run(TABLES)
    assert features_in("data.h5").tolist() == [[0.5, -2], [1, 3]]


def days(*parts):
    return (date(*parts) - date(1899, 12, 30)).days


@pytest.mark.parametrize(
    ("cells", "flags"),
    [
        (["2024-01-31", "1969-02-03"], ""),
        (["2024-01-31T02:00:00+02:00", "1969-02-03 00:00:00.000Z"], ""),
        (["2024/01/31", "03.02.1969"], ""),
        (["31/01/2024", "03/02/1969"], ""),
        (["1/31/2024", "2/3/1969 12:00 AM"], ""),
        (["31 Jan 2024", "February 3, 1969"], ""),
        (["31/01/24", "03/02/69"], "--date-order dmy"),
        (["45322", "25237"], "--date-columns x"),
        (["20240131", "19690203"], "--date-columns x"),
    ],
)
def test_dates_become_days(cells, flags):
    save_nodes(x=cells)
    assert features_by_name(flags) == {"x": [days(2024, 1, 31), days(1969, 2, 3)]}


@pytest.mark.parametrize(
    ("cells", "phrases"),
    [
        (["1", "2", "approx 3"], ["line 4", '"approx 3"', "--ignore-columns"]),
        (["1", "2", "#DIV/0!"], ["line 4", '"#DIV/0!"']),
        (["$1", "$2", "€3"], ["line 4", '"€3"', "unit"]),
        (["12%", "47"], ["line 3", '"47"', "unit"]),
        (["2024-01-31", "2024-02-01", "2024-02-30"], ["line 4", '"2024-02-30"']),
        (["01/02/2024", "03/04/2024"], ["line 2", '"01/02/2024"', "--date-order"]),
        (["31/01/2024", "30/01/2024", "01/31/2024"], ["line 4", "another order"]),
        (["31/01/24", "30/01/24"], ["century", "--date-order"]),
        (["0,17,34,51", "1", "2,19"], ["line 3", "length"]),
        (["[0.1 0.2 ... 0.9]", "[0.3 0.1 ... 0.2]"], ["line 2", '"..."']),
        (["[0.1, 0.2, 0.3]", "[0.1, 0.2, x]"], ["line 3", '"x"']),
    ],
)
def test_an_odd_cell_is_an_error_with_its_line(cells, phrases):
    save_nodes(x=cells)
    writes_nothing(TABLES, "nodes.csv", 'column "x"', *phrases)


def test_categories_are_one_hot_and_blanks_are_unknown():
    save_nodes(
        Plan=["pro", "free", "Pro", "", "pro"],
        age=["30", "", "NA", "\\N", "50"],
        zip=["7", "7.0", "02", "02", "7"],
    )
    features = features_by_name("--categorical zip")
    assert features.pop("age") == pytest.approx([30, NAN, NAN, NAN, 50], nan_ok=True)
    assert features == {
        "plan=free": [0, 1, 0, 0, 0],
        "plan=pro": [1, 0, 1, 0, 1],
        "age=unknown": [0, 1, 1, 1, 0],
        "zip=02": [0, 0, 1, 1, 0],
        "zip=7": [1, 1, 0, 0, 1],
    }


def test_a_missing_vector_is_unknown():
    save_nodes(v=["", "tensor([1., 2.])"])
    run(TABLES)
    assert np.array_equal(features_in("data.h5"), [[NAN, NAN, 1], [1, 2, 0]], equal_nan=True)


def test_what_is_no_feature_is_left_out_by_name():
    rows = np.arange(200)
    left_out = {
        "index": rows,
        "accountId": rows * 7919 + 2**60,
        "name": [f"person {n}" for n in rows],
        "city": [f"city {n % 65}" for n in rows],
        "source": ["web"] * 200,
        "empty": [""] * 200,
    }
    save_nodes(amount_paid=rows * 7, team_id=rows % 5, **left_out)
    assert list(features_by_name()) == ["amount_paid", "team_id"]
    said = [line for line in run(TABLES).stderr.splitlines() if "left out" in line]
    assert all(any(f'"{name}"' in line for line in said) for name in left_out)
    assert len(features_by_name("--categorical city")) == 2 + 65
    assert stored("data.h5", "feature_columns") is not None
    writes_nothing(f"{TABLES} --feature-columns city", '"city"', "--categorical")


def test_countless_texts_are_never_one_hot():
    save_nodes(text=[f"t{n}" for n in range(70_000)])
    assert features_by_name() == {}
    writes_nothing(f"{TABLES} --categorical text", '"text"', "65536")


def test_the_edges_columns_are_read_alike():
    write("edges.csv", "src,dst,weight,via,cost\na,b,50%,web,\nb,a,25%,app,$2\n")
    run("import --edges edges.csv --edge-feature-columns via,cost -o data.h5")
    names = ["via=app", "via=web", "cost", "cost=unknown"]
    assert header_of("data.h5")["edge_feature_names"] == names
    assert np.array_equal(
        stored("data.h5", "edge_features"), [1, 0, 2, 0, 0, 1, NAN, 1], equal_nan=True
    )
    assert list(stored("data.h5", "edge_weights")) == [0.25, 0.5]
    write("edges.csv", "src,dst,weight\na,b,1\nb,a,\n")
    writes_nothing("import --edges edges.csv -o data.h5", "line 3", "--drop-weights")


@pytest.mark.parametrize("plans", [3, 40], ids=["dense", "sparse"])
def test_a_model_fills_blanks_with_its_own_mean_and_finds_categories_by_name(plans):
    rows = np.arange(120)
    ages, plan = [f"{n % 11}" if n % 4 else "" for n in rows], [f"p{n % plans}" for n in rows]
    mean = np.mean([float(age) for age in ages if age])
    heights = rows % 2 * 2
    save_nodes(age=ages, height=heights, plan=plan, label=rows % 7 % 2)
    run(f"{TABLES} --split 0.6,0.2,0.2")
    assert (stored("data.h5", "feature_columns") is not None) == (plans == 40)
    for folder, ranks in [("run", None), ("three", 3)]:
        run(f"train data.h5 -o {folder} --model linear --epochs 3 --normalize standard", ranks)
    assert losses("three") == pytest.approx(losses(), rel=1e-5)
    trained = logits()

    # Another month: other means, a new plan, a new column, and a blank where there was none.
    save_nodes(
        extra=[1, 2, 3, 4, 5, 6, 7],
        plan=["p0", "p1", "new", "", "p1", "p1", "p0"],
        height=[0, 2, 0, 0, "", 1, 50],
        age=["", "1", "5", "5", "7", "7", mean],
    )
    run(TABLES)
    later = logits(ranks=2)
    assert later[:2] == pytest.approx(trained[:2], abs=1e-5)
    assert later[2] == pytest.approx(later[3], abs=1e-5)
    assert later[4] == pytest.approx(later[5], abs=1e-5)


def test_a_model_fills_the_edges_blanks():
    save_nodes(a=[1, 5, 2, 7], label=[0, 1, 1, 0])
    command = f"{TABLES} --edge-feature-columns cost --split 1,0,0"
    write("edges.csv", "src,dst,cost\nn0,n1,1\nn1,n2,3\nn2,n3,2\n")
    run(command)
    run("train data.h5 -o run --model edge --epochs 2", ranks=3)
    known = logits()
    write("edges.csv", "src,dst,cost\nn0,n1,1\nn1,n2,3\nn2,n3,\n")
    run(command)
    assert logits(ranks=3) == pytest.approx(known, abs=1e-5)
    run("train data.h5 -o blank --model edge --epochs 2", ranks=2)


def test_a_table_of_every_kind_streams_within_a_budget():
    rows = "".join(
        f"n{n},c{n % 50},2024-01-{n % 28 + 1:02},{n % 9 or ''},{'long text ' * 20}{n}\n"
        for n in range(300_000)
    )
    write("nodes.csv", "id,kind,day,size,note\n" + rows)
    write("edges.csv", "src,dst\nn0,n1\n")
    run(f"{TABLES} --memory 100M")
    tight = Path("data.h5").read_bytes()
    run(TABLES)
    assert Path("data.h5").read_bytes() == tight
    assert report("info data.h5")["features"] == 53
