"""One reader of labels serves tables and arrays, and a drawn split is stable."""

import numpy as np
import pytest
from commands import refused, report, run, save_table
from graphs import ARRAYS, TABLES, save_nodes, save_ring, writes_nothing
from layouts import write
from stored import labels_in, stored


@pytest.fixture(params=[TABLES, ARRAYS], ids=["table", "array"])
def command(request):
    return request.param


def save_labels(labels):
    save_nodes(label=labels)
    save_ring(len(labels), y=np.array(labels))


@pytest.mark.parametrize(
    ("cells", "flags", "labels"),
    [
        ([1, 2, 2], "", ["1", "2", "2"]),
        ([-1, 1, 1], "", ["-1", "1", "1"]),
        ([-1, 0, 2], "", [None, "0", "2"]),
        ([-2, -1, 0, 1], "", ["-2", "-1", "0", "1"]),
        ([-100, 0, 1], "", [None, "0", "1"]),
        ([0, np.nan, 2.0], "", ["0", None, "2"]),
        ([10, 9, 2020], "", ["10", "9", "2020"]),
        ([-1, 0, 1], "--unlabelled -1", [None, "0", "1"]),
        ([-1, 0, 1], "--unlabelled none", ["-1", "0", "1"]),
        ([255, 0, 1, 9], "--unlabelled 255 --unlabelled 9.0", [None, "0", "1", None]),
        ([-100, 0, 1, 7], "--unlabelled 7", [None, "0", "1", None]),
        ([-(2**63), 0, 1], f"--unlabelled={-(2**63)}", [None, "0", "1"]),
        (["0", "NA", "2.0", "None"], "", ["0", None, "2", None]),
        (["cat", "N/A", "?", "\\N", "#N/A", "null", ""], "", ["cat"] + [None] * 6),
        (["EU", "NA", "APAC"], "", ["EU", "NA", "APAC"]),
        (["+", "-"], "", ["+", "-"]),
        (["01", "1", "None", "Unknown"], "--unlabelled unknown", ["01", "1", "None", None]),
        (["caf\u00e9", "cafe\u0301", " bar "], "", ["café", "café", "bar"]),
        (["Salem, OR", "Bend, OR"], "", ["Salem, OR", "Bend, OR"]),
        (["A", "a", "A|a"], "--labels-as-given", ["A", "a", "A|a"]),
    ],
)
def test_the_classes_are_the_values_that_occur(command, cells, flags, labels):
    save_labels(cells)
    run(f"{command} {flags}")
    assert labels_in("data.h5") == labels
    assert report("info data.h5")["classes"] == len(set(labels) - {None})


@pytest.mark.parametrize(
    ("cells", "phrases"),
    [
        (["1", "2", "unknown"], ['"unknown"', "--unlabelled"]),
        (["cat", "dog", "NA"], ['"NA"', "--unlabelled"]),
        (["cat", "dog", "-1"], ['"-1"', "--unlabelled"]),
        (["mild", "None"], ['"None"', "--unlabelled"]),
        ([0, 1, 255], ['"255"', "--unlabelled"]),
        ([0, 1, -999], ['"-999"', "--unlabelled"]),
        (["ok", "Fraud", "fraud"], ['"Fraud"', '"fraud"', "--labels-as-given"]),
        (["ÉTÉ", "été"], ['"ÉTÉ"', '"été"']),
        (["a", "b", "a,b"], ['"a,b"', "--label-separator ','"]),
        (["a;b", "b;c", "a;c"], ['"a;b"', "--label-separator ';'"]),
        (["a", "a;b", "c"], ['"a;b"']),
        (["['a', 'b']", "['c', 'd']"], ["--label-separator ','"]),
        (["t", "f", "NA"], ['"NA"']),
        (["['a']", "['b']", "['a', 'b']"], ["--label-separator ','"]),
        ([n * n % 1009 for n in range(300)], ["amounts", "--task regression", "--task classes"]),
        ([0.5, 1, 2], ['"0.5"', "--task regression", "--task classes"]),
    ],
)
def test_labels_with_two_readings_are_refused(command, cells, phrases):
    save_labels(cells)
    writes_nothing(command, *phrases)
    run(f"{command} --labels-as-given")


def test_a_misspelt_mark_settles_nothing(command):
    save_labels(["cat", "dog", "unknown"])
    writes_nothing(f"{command} --unlabelled unknwon", '"unknown"')


def test_minus_one_beside_0_and_1_is_in_doubt_only_in_a_table():
    save_labels([-1, 0, 1])
    writes_nothing(TABLES, "line 2", '"-1"', "--unlabelled")
    run(ARRAYS)
    assert labels_in("data.h5") == [None, "0", "1"]


def test_rows_of_zeros_among_one_hot_labels_are_no_label(command):
    rows = np.array([[1, 0, 0], [0, 0, 0], [0, 0, 1], [0, 1, 0]])
    save_ring(4, y=rows)
    save_nodes(**{str(at): rows[:, at] for at in range(3)})
    command += " --label-column 0,1,2" * (command == TABLES)
    run(command)
    assert labels_in("data.h5") == ["0", None, "2", "1"]
    run(f"{command} --labels-as-given")
    assert report("info data.h5")["multi_label"]


def test_several_labels_may_be_plus_and_minus_one():
    save_ring(2, y=np.array([[1, 1], [-1, 1]]))
    run(ARRAYS)
    assert list(stored("data.h5", "answers")) == [1, 1, 0, 1]


def test_a_feature_that_repeats_the_label_is_refused():
    labels = np.arange(30) % 3
    for twin in [labels * 10, np.array(["x", "y", "z"])[labels]]:
        save_nodes(age=np.arange(30) % 7, twin=twin, label=labels)
        writes_nothing(TABLES, '"twin"', "--ignore-columns")
        run(f"{TABLES} --feature-columns age,twin")
    save_nodes(age=np.arange(30) % 7, twin=labels % 2, label=labels % 2)
    refused(f"{TABLES} --force", '"twin"', "--ignore-columns")
    save_nodes(age=np.arange(30) % 7, length=labels % 2 + 0.25, label=labels % 2)
    assert 'warning: column "length" alone tells' in run(f"{TABLES} --force").stderr
    save_ring(30, x=np.array([np.arange(30) % 7, labels]).T, y=labels)
    writes_nothing(ARRAYS, "x.npy, column 1", "repeats the label")


def splits_of(names, labels):
    save_table("nodes.csv", [["id", "label"], *zip(names, labels, strict=True)])
    run(f"{TABLES} --split 0.6,0.2,0.2")
    return dict(zip(names, stored("data.h5", "splits"), strict=True))


def test_a_growing_table_keeps_its_splits():
    write("edges.csv", "src,dst\nu0,u1\n")
    names = [f"u{n}" for n in range(3300)]
    labels = ["bcd"[n % 3] for n in range(3000)] + ["a", "b", "c"] * 100
    old = splits_of(names[:3000], labels[:3000])
    assert splits_of(names[2999::-1], labels[2999::-1]) == old
    new = splits_of(names, labels)
    moves = [(old[name], new[name]) for name in old if old[name] != new[name]]
    assert len(moves) < 30
    assert not {(1, 4), (4, 1)} & set(moves)


def test_small_classes_keep_the_shares_and_a_training_node():
    write("edges.csv", "src,dst\nu0,u1\n")
    splits = splits_of([f"u{n}" for n in range(3000)], [f"c{n // 3}" for n in range(3000)])
    shares = np.bincount(list(splits.values()))[[1, 2, 4]] / 3000
    assert shares == pytest.approx([0.6, 0.2, 0.2], abs=0.02)
    assert min(report("info data.h5")["class_counts"]["train"]) == 1
