from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from commands import (
    load_tensors,
    refused,
    run,
    save_table,
    save_tensors,
    small_dataset,
    summary,
    table,
)


def test_rows_carry_the_users_ids_under_any_partition():
    """Each node's features encode its row, and the model is the identity."""
    nodes = 40
    names = [f'n,"{row}"\né' for row in range(nodes)]
    small_dataset(
        x=5 * np.eye(nodes),
        y=np.arange(nodes),
        node_names=np.array(names),
        class_names=np.array([f"=class {row}" for row in range(nodes)]),
    )
    identity = {
        "convs.0.lin_l.weight": np.zeros((nodes, nodes)),
        "convs.0.lin_l.bias": np.zeros(nodes),
        "convs.0.lin_r.weight": np.eye(nodes),
    }
    save_tensors("identity.safetensors", identity)
    run("train data.h5 -o run --layers 1 --lr 0 --epochs 1 --init-weights identity.safetensors")
    run("partition data.h5 --parts 3 --method libra --seed 5 -o parts")
    for source, ranks in [("data.h5", None), ("data.h5", 2), ("parts", 3)]:
        run(f"predict run {source} -o out.csv --logits out.npy --force", ranks)
        rows = table("out.csv")
        assert [row["id"] for row in rows] == names
        assert [row["prediction"] for row in rows] == [f"'=class {row}" for row in range(nodes)]
        assert float(rows[0]["probability"]) == pytest.approx(np.e**5 / (np.e**5 + 39), abs=1e-5)
        assert np.array_equal(np.load("out.npy"), 5 * np.eye(nodes))


def test_nodes_without_edges_are_predicted():
    small_dataset(nodes=5, edge_index=np.array([[0, 1, 2], [1, 2, 0]]))
    run("train data.h5 -o run --epochs 2")
    run("predict run data.h5 -o out.csv")
    assert [row["id"] for row in table("out.csv")] == list("01234")


def test_predictions_are_those_of_the_best_epoch_and_need_no_labels():
    labels = np.random.default_rng(1).integers(0, 3, 400)
    small_dataset(nodes=400, y=labels)
    small_dataset("bare", nodes=400, y=None, train_idx=None, valid_idx=None, test_idx=None)
    run("train data.h5 -o run --epochs 30 --eval-every 1")
    run("predict run bare.h5 -o out.csv")
    predicted = np.array([int(row["prediction"]) for row in table("out.csv")])
    assert np.mean((predicted == labels)[200:398]) == pytest.approx(summary()["valid"])


def test_output_longer_than_one_round_stays_in_order():
    run("generate -o data.h5 --nodes 300000 --edges 1000 --features 1 --classes 2")
    run("partition data.h5 --parts 2 --method libra -o parts")
    run("train parts -o run --epochs 1 --layers 1", ranks=2)
    run("predict run parts -o out.csv --logits out.npy", ranks=2)
    rows = np.loadtxt("out.csv", delimiter=",", skiprows=1)
    assert np.array_equal(rows[:, 0], np.arange(300000))
    assert np.array_equal(rows[:, 1], np.load("out.npy").argmax(1))


def test_refusals_leave_files_alone():
    small_dataset()
    small_dataset("wide", x=np.ones((40, 4)))
    run("train data.h5 -o run --epochs 1")
    refused("predict run wide.h5 -o out.csv", "4 features", "takes 3", ranks=2)
    refused("predict nowhere data.h5 -o out.csv", "nowhere")
    refused("predict run data.h5 -o data.h5 --force", "is the input")
    refused("predict run data.h5 -o out.csv --logits out.csv", "named twice")
    refused("predict run data.h5 -o part-0.h5 --force", "shard")
    small_dataset("huge", x=np.full((40, 3), 3e38))
    refused("predict run huge.h5 -o out.csv", "not finite", ranks=2)
    Path("out.csv").write_text("mine")
    refused("predict run data.h5 -o out.csv", "--force")
    assert Path("out.csv").read_text() == "mine"


def test_ids_come_back_byte_for_byte_unless_a_spreadsheet_would_run_them():
    kept = ["7", "007", "NA", "a,b", "9007199254740993", "-5", "+1.5e3", " x ", "two\r\nlines"]
    kept += ["@ann", "-x7Qk", "+44 20 7946"]
    guarded = ["=1+1", "=A1", "-1+1", "@SUM(A1)", " =1", "\t+cmd|x"]
    ids = kept + guarded
    save_table("nodes.csv", [["id", "x", "label"]] + [[id, 1, "=c"] for id in ids])
    save_table("edges.csv", [["src", "dst"], *pairwise(ids)])
    run("import --nodes nodes.csv --edges edges.csv --split 1,0,0 -o data.h5")
    run("train data.h5 -o run --epochs 1")
    run("predict run data.h5 -o safe.csv", ranks=3)
    run("predict run data.h5 -o raw.csv --raw-ids", ranks=2)
    assert [row["id"] for row in table("safe.csv")] == kept + [f"'{id}" for id in guarded]
    assert [row["id"] for row in table("raw.csv")] == ids
    assert [table(name)[0]["prediction"] for name in ["safe.csv", "raw.csv"]] == ["'=c", "=c"]


@pytest.mark.parametrize("normalize", ["row", "standard"])
def test_a_newer_graph_keeps_the_old_nodes_outputs(normalize):
    random = np.random.default_rng(0)
    rows = [[f"n{n}", *random.normal(50, 9, 2), ["cat", "dog"][n % 2]] for n in range(30)]
    save_table("old.csv", [["id", "a", "b", "label"], *rows])
    newer = [["outlier", 1e6, -1e6]] + [row[:3] for row in reversed(rows)]
    save_table("new.csv", [["ID", "A", "B"], *newer])
    save_table("edges.csv", [["src", "dst"]] + [[f"n{n}", f"n{n * 7 % 30}"] for n in range(30)])
    run("import --nodes old.csv --edges edges.csv --split 0.6,0.2,0.2 -o old.h5")
    run("import --nodes new.csv --edges edges.csv -o new.h5")
    run(f"train old.h5 -o run --epochs 5 --normalize {normalize}", ranks=2)
    run("predict run old.h5 -o was.csv --logits was.npy")
    run("predict run new.h5 -o now.csv --logits now.npy", ranks=3)
    assert np.load("now.npy")[:0:-1] == pytest.approx(np.load("was.npy"), abs=1e-5)
    was, now = ([row["prediction"] for row in table(name)] for name in ["was.csv", "now.csv"])
    assert now[:0:-1] == was
    run("import --nodes new.csv --edges edges.csv --feature-columns b,a -o swapped.h5")
    run("predict run swapped.h5 -o out.csv --logits swapped.npy", ranks=3)
    assert np.array_equal(np.load("swapped.npy"), np.load("now.npy"))
    run("import --nodes new.csv --edges edges.csv --feature-columns b -o less.h5")
    refused("predict run less.h5 -o less.csv", '"a"', "--feature-columns")


def test_embeddings_are_the_last_hidden_layer_and_messages_follow_the_edge():
    features = np.random.default_rng(0).normal(size=(9, 3)).astype(np.float32)
    small_dataset(nodes=9, x=features, edge_index=np.array([[0], [1]]))
    run("train data.h5 -o run --epochs 3 --hidden 70 --normalize none")
    run("predict run data.h5 -o out.csv --embeddings hidden.npy", ranks=3)
    weights = load_tensors("run/model.safetensors")
    expected = features @ weights["convs.0.lin_r.weight"].T + weights["convs.0.lin_l.bias"]
    expected[1] += weights["convs.0.lin_l.weight"] @ features[0]
    assert np.load("hidden.npy") == pytest.approx(np.maximum(expected, 0), abs=1e-5)
    run("train data.h5 -o shallow --epochs 1 --layers 1")
    refused("predict shallow data.h5 -o more.csv --embeddings more.npy", "one layer")
