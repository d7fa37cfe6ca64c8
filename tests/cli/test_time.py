"""Splits by time, inductive training, and scaling by rank."""

import json
import struct
from pathlib import Path
from statistics import NormalDist

import examples
import numpy as np
import pytest
import shop
from commands import losses, refused, report, run, save_table, small_dataset, summary, tensor_bytes
from examples import FEATURES, IMPORT, NODES, SPLIT, linked_pairs, save_edges, save_nodes
from stored import edges_in, header_of, pairs_in, stored

LABELS = ["up" if value > 0 else "down" for value in FEATURES[:, 0]]
DAYS = (np.arange(NODES) * 7 % NODES).tolist()
BY_TIME = f"{IMPORT} {SPLIT} --time-column when"


def description(folder="run"):
    content = Path(folder, "model.safetensors").read_bytes()
    header = json.loads(content[8 : 8 + struct.unpack("<Q", content[:8])[0]])
    return json.loads(header["__metadata__"]["halognn"])


@pytest.mark.parametrize(
    "written",
    [
        lambda day: day - 30.5,
        lambda day: 1_700_000_000_000 + day,
        lambda day: str(np.datetime64("2023-12-01") + day),
        lambda day: f"2024-01-01 00:{day:02}:30",
        lambda day: f"{day % 28 + 1:02}/{day // 28 + 1:02}/2024",
        lambda day: f"{2000 + day // 12}-{day % 12 + 1:02}",
    ],
)
def test_the_oldest_nodes_train_and_the_newest_test(written):
    save_nodes(label=LABELS, when=[written(day) for day in DAYS])
    save_edges(linked_pairs())
    run(BY_TIME)
    assert stored("data.h5", "splits").tolist() == [
        1 if d < 36 else 10 if d < 48 else 12 for d in DAYS
    ]
    assert header_of("data.h5")["feature_names"] == ["a", "b", "c"]


def test_one_time_stays_in_one_split():
    save_edges(linked_pairs())
    save_nodes(label=LABELS, when=[2000 + day // 10 for day in DAYS])
    assert "test split runs from 2005 to 2005" in run(BY_TIME).stderr
    assert [report("info data.h5")[split] for split in ["train", "valid", "test"]] == [40, 10, 10]
    save_nodes(label=LABELS, when=[2000 + day // 30 for day in DAYS])
    refused(BY_TIME, 'nodes.csv, column "when"', "would be empty")


@pytest.mark.parametrize(
    ("cell", "phrase"), [("", "is no time"), ("soon", '"soon"'), ("01022024", "ends with its year")]
)
def test_a_row_without_a_time_is_refused(cell, phrase):
    save_edges(linked_pairs())
    save_nodes(label=LABELS, when=[*DAYS[:5], cell, *DAYS[6:]])
    refused(BY_TIME, 'nodes.csv, line 7, column "when"', phrase)
    refused(f"{IMPORT} --time-column when", "--split")


@pytest.mark.parametrize("equal", [0, 200_000])
def test_many_times_are_cut_at_their_places(equal):
    at = np.arange(300_000)
    rows = np.column_stack([at % 2000, 2000 + at // 2000 + at % 7 * 200, 1e9 + at * (at >= equal)])
    np.savetxt("edges.csv", rows, "%d", ",", header="source,target,when", comments="")
    run("import --edges edges.csv --task links --time-column when --split 0.6,0.3,0.1 -o data.h5")
    info = report("info data.h5")
    assert (info["train"], info["test"]) == (max(equal, 180_000), 30_000)


def test_a_link_has_the_time_of_its_first_edge_and_later_edges_leave():
    pairs = linked_pairs()[:100]
    save_nodes()
    save_edges(pairs + [pair[::-1] for pair in pairs], when=[*range(100), *range(30, 130)])
    run(f"{BY_TIME} --task links")
    held_out = {tuple(sorted(pair)) for pair in pairs_in("data.h5", "test")}
    assert held_out == set(pairs[80:])
    assert set(pairs[30:60]) < set(pairs_in("data.h5", "train"))
    assert edges_in("data.h5") == sorted(pairs[:60] + [pair[::-1] for pair in pairs[:30]])
    refused("train data.h5 -o run --inductive", "already left")


def change_held_out_nodes(held_out):
    """They get wild features, a blank, a new category and other edges."""
    features = np.where(
        np.isin(np.arange(NODES), held_out)[:, None], 1e4 * FEATURES[::-1], FEATURES
    )
    pairs = [pair for pair in linked_pairs() if pair[0] not in held_out]
    pairs += [(node, (node + step) % NODES) for node in held_out for step in range(1, 9)]
    return features, pairs


@pytest.mark.parametrize(
    ("split", "flags"),
    [
        ("", "--inductive --norm batch"),
        ("", "--inductive --model gat --normalize quantile --input-dropout 0.1"),
        (f"{SPLIT} --time-column when", "--model gcn"),
    ],
)
def test_held_out_nodes_change_no_loss_and_no_weight(split, flags):
    splits = examples.splits_for(NODES)
    held_out = [n for n in range(NODES) if (DAYS[n] >= 36 if split else splits[n] != "train")]
    weights = []
    for changed in [[], held_out]:
        features, pairs = change_held_out_nodes(changed)
        plans = ["new" if node in changed else ["free", "pro"][node % 2] for node in range(NODES)]
        ages = ["" if node in changed else 20 + node % 7 for node in range(NODES)]
        # The newest nodes have no labels, and are the future all the same.
        labels = ["" if split and DAYS[node] > 57 else LABELS[node] for node in range(NODES)]
        given = {"when": DAYS} if split else {"split": splits}
        save_nodes(features, label=labels, plan=plans, age=ages, **given)
        save_edges(pairs)
        run(f"{IMPORT} --undirected {split}")
        run(f"train data.h5 -o run --force --epochs 5 --eval-every 5 {flags}")
        weights.append((losses(), tensor_bytes()))
    assert weights[0] == weights[1]
    assert report("evaluate run data.h5")["scores"]["test"]["accuracy"] == summary()["test"]
    run(f"train data.h5 -o run --force --epochs 5 {flags} --inductive=false")
    assert losses() != weights[0][0]


def test_later_edges_with_labels_change_no_loss_and_are_scored():
    found = []
    for later in [0, 1]:
        pairs = linked_pairs()[:100]
        pairs[60:] = [(source, (target + 9 * later) % NODES) for source, target in pairs[60:]]
        amounts = [at % 7 + 1000 * later * (at >= 60) for at in range(100)]
        save_nodes()
        save_edges(pairs, rating=examples.ratings_of(pairs), when=range(100), amount=amounts)
        run(f"{BY_TIME} --edge-label-column rating --edge-feature-columns amount --undirected")
        run("train data.h5 -o run --force --epochs 5 --model edge")
        found.append(losses())
    assert found[0] == found[1]
    assert report("info data.h5")["edges"] > 150
    assert report("evaluate run data.h5")["scores"]["test"]["rmse"] == pytest.approx(
        summary()["test"]
    )


def test_times_pass_along_keys_and_later_rows_of_any_table_stay_out_of_training():
    shop.save_tables()
    save_table("brands.csv", [["id", "founded"], *([brand, 10 * brand + 5] for brand in range(4))])
    top = "split = [0.5, 0.25, 0.25]"
    shop.save_config(top, item='label-column = "shelf"', bought='time-column = "day"')
    text = Path("shop.toml").read_text()
    refused("import --config shop.toml -o data.h5", 'node "0" of type "item" has no time')
    timed = 'type = "brand"\nfiles = ["brands.csv"]\ntime-column = "founded"'
    Path("shop.toml").write_text(text.replace('type = "brand"', timed))
    run("import --config shop.toml -o data.h5")
    assert stored("data.h5", "splits")[30:52].tolist() == [*[1, 1, 10, 12] * 4, 1, 1, 0, 0, 8, 8]
    bought = sum(item % 4 < 2 and 7 * at % 50 <= 15 for at, (_, item) in enumerate(shop.BOUGHT))
    others = 30 + 10 + sum(item % 4 < 2 for item, _ in shop.TAGGED)
    notes = run("train data.h5 -o run --epochs 1").stderr
    assert f"sees 44 of 54 nodes and {2 * (bought + others)} of" in notes


def test_a_node_that_only_the_future_names_has_no_say():
    found = []
    for size in [1, 1e6]:
        save_nodes(label=LABELS, when=DAYS, shop=[min(day // 12, 3) for day in DAYS])
        save_table("shops.csv", [["id", "size"], [0, 2], [1, 5], [2, 3], [3, size]])
        Path("all.toml").write_text(
            'split = [0.6, 0.2, 0.2]\nundirected = true\ntime-column = "when"\n'
            '[[nodes]]\ntype = "sale"\nfiles = "nodes.csv"\n'
            'keys = [{column = "shop", target = "shop"}]\n'
            '[[nodes]]\ntype = "shop"\nfiles = "shops.csv"'
        )
        run("import --config all.toml -o data.h5 --force")
        assert (
            "sees 39 of 64 nodes"
            in run("train data.h5 -o run --force --epochs 3 --norm batch", 2).stderr
        )
        found.append(losses())
    assert found[0] == found[1]


def save_timed_tables(declarations, **tables):
    for name, rows in tables.items():
        save_table(f"{name}.csv", rows)
    Path("all.toml").write_text(f"split = [0.6, 0.2, 0.2]\n{declarations}")


def test_times_pass_round_a_cycle_of_keys():
    replies = [
        ["id", "label", "thread", "parent"],
        *([n, "ab"[n % 2], n // 2 if n % 2 else "", "" if n % 2 else n + 1] for n in range(20)),
    ]
    save_timed_tables(
        '[[nodes]]\ntype = "post"\nfiles = "posts.csv"\n'
        'keys = [{column = "parent", target = "post"}, {column = "thread", target = "thread"}]\n'
        '[[nodes]]\ntype = "thread"\nfiles = "threads.csv"\ntime-column = "day"',
        posts=replies,
        threads=[["id", "day"], *([n, n] for n in range(10))],
    )
    run("import --config all.toml -o data.h5")
    assert stored("data.h5", "splits")[:20].tolist() == [1] * 12 + [10] * 4 + [12] * 4


def test_a_mirror_without_times_leaves_with_the_held_out_links_and_units_must_agree():
    pairs = linked_pairs()[:100]
    edges = '[[edges]]\nsource = "n"\ntarget = "n"\ntype = "{0}"\nfiles = "{0}.csv"\n'
    tables = (
        'task = "links"\nlink-type = "link"\ntime-column = "day"\n'
        '[[nodes]]\ntype = "n"\nfiles = "nodes.csv"\n'
        + edges.format("link")
        + edges.format("mirror")
    )
    save_edges(pairs, "link.csv", day=range(2000, 2100))
    save_edges([pair[::-1] for pair in pairs], "mirror.csv")
    save_nodes(day=[1999] * NODES)
    save_timed_tables(tables)
    run("import --config all.toml -o data.h5")
    assert report("info data.h5")["edges"] == 120
    save_nodes(day=[19990101] * NODES)
    refused("import --config all.toml -o no.h5", "one unit")


def test_the_scored_graph_is_that_of_an_import_without_a_split():
    pairs = linked_pairs()[:50] * 2
    save_nodes()
    save_edges(pairs, rating=examples.ratings_of(pairs), when=range(100))
    run(f"{BY_TIME} --edge-label-column rating --undirected")
    run("train data.h5 -o run --epochs 2")
    save_nodes(when=DAYS)
    save_edges(pairs)
    run("import --nodes nodes.csv --edges edges.csv --for-model run -o new.h5")
    assert run("predict run new.h5 -o -").stdout == run("predict run data.h5 -o -").stdout


def test_adopting_weights_keeps_the_rows_of_later_nodes():
    save_table(
        "nodes.csv",
        [["id", "label", "when"], *([f"n{n}", LABELS[n], DAYS[n]] for n in range(NODES))],
    )
    save_edges(linked_pairs())
    run(f"{BY_TIME} --undirected")
    run("train data.h5 -o run --epochs 2 --inductive=false")
    run("train data.h5 -o again --init-weights run --epochs 0")
    assert tensor_bytes("again") == tensor_bytes()


def test_quantiles_are_normal_scores_of_middle_ranks():
    amounts = np.exp(np.arange(NODES) * 7 % NODES / 5).round(3)
    counts = np.maximum(np.arange(NODES) - 39, 0)
    flags = np.arange(NODES) % 2
    save_nodes(np.column_stack([amounts, counts, flags]), label=LABELS, d=["", *range(1, NODES)])
    save_edges(linked_pairs())
    run(f"{IMPORT} {SPLIT} --labels-as-given")
    run("train data.h5 -o run --epochs 1 --normalize quantile")
    amount, count, flag, *_ = description()["feature_knots"]
    score = NormalDist().inv_cdf
    assert amount["values"] == pytest.approx(sorted(amounts))
    assert amount["scores"] == pytest.approx(
        [score((at + 0.5) / NODES) for at in range(NODES)], abs=1e-6
    )
    assert (count["values"][:2], count["scores"][0]) == ([0, 1], pytest.approx(score(20 / NODES)))
    assert (flag["values"], description()["feature_fills"][3]) == ([], 30)


def test_sampled_quantiles_are_the_same_at_any_rank_count():
    random = np.random.default_rng(0)
    nodes = 115_000
    x = random.lognormal(0, 3, (nodes, 1)).astype(np.float32)
    edges = {"edge_index": random.integers(0, nodes, (2, nodes)), "edge_attr": x[::-1] + 1}
    small_dataset(nodes=nodes, x=x, **edges)
    flags = "--epochs 1 --model edge --hidden 4 --normalize quantile"
    run(f"train data.h5 -o alone {flags}")
    run(f"train data.h5 -o run {flags}", ranks=2)
    for key, values in [("feature_knots", x), ("edge_feature_knots", x + 1)]:
        (knots,) = description()[key]
        assert [knots] == description("alone")[key]
        mapped = np.interp(values, knots["values"], knots["scores"])
        assert (mapped.mean(), mapped.std()) == pytest.approx((0, 1), abs=0.03)
        assert len(knots["values"]) > 990
