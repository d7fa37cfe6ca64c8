"""Numbers as the labels of nodes and of edges, and the classes of edges."""

from pathlib import Path

import numpy as np
import pytest
from commands import refused, report, run, save_table, small_dataset, summary, table, tensor_bytes
from examples import (
    FEATURES,
    IMPORT,
    NODES,
    SPLIT,
    import_task,
    linked_pairs,
    ratings_of,
    save_edges,
    save_nodes,
    splits_for,
)
from graphs import ARRAYS, save_ring, writes_nothing
from sklearn import metrics as reference
from stored import content_of, stored

PRICES = (2e9 + 100 * FEATURES @ [1, -2, 0.5] + 0.001).round(3)


def expect_scores(scores, truth, predicted):
    assert [scores[name] for name in ["rmse", "mae", "r2"]] == pytest.approx(
        [
            reference.mean_squared_error(truth, predicted) ** 0.5,
            reference.mean_absolute_error(truth, predicted),
            reference.r2_score(truth, predicted),
        ],
        rel=1e-4,
    )


def test_targets_with_unknown_values_are_scored_as_scikit_learn_does():
    targets = {
        "price": PRICES,
        "tiny": np.where(np.arange(NODES) % 4, FEATURES[:, 0] / 1e6, np.nan),
    }
    splits = np.array(splits_for(NODES))
    cells = {name: ["" if np.isnan(v) else v for v in own] for name, own in targets.items()}
    save_nodes(**cells, split=splits)
    save_edges(linked_pairs())
    run(f"{IMPORT} --undirected --label-column price,tiny")
    facts = report("info data.h5")
    assert (facts["task"], facts["target_names"]) == ("regression", ["price", "tiny"])
    run("train data.h5 -o run --dropout 0 --epochs 60", ranks=3)
    run("predict run data.h5 -o out.csv")
    rows = table("out.csv")
    assert list(rows[0]) == ["id", "prediction_price", "prediction_tiny"]
    scores = summary()["scores"]["test"]
    errors_of_mean = []
    for own, (name, truth) in zip(scores["per_target"], targets.items(), strict=True):
        predicted = np.array([float(row[f"prediction_{name}"]) for row in rows])
        scored = (splits == "test") & ~np.isnan(truth)
        expect_scores(own, truth[scored], predicted[scored])
        assert own["r2"] > 0.8
        errors_of_mean.append(abs(truth[scored] - np.nanmean(truth[splits == "train"])).mean())
    assert scores["r2"] == pytest.approx(np.mean([own["r2"] for own in scores["per_target"]]))
    assert summary()["baseline"]["scores"]["test"]["mae"] == pytest.approx(np.mean(errors_of_mean))


def test_a_regression_of_nodes_has_less_dropout_unless_it_is_given():
    import_task("regression")
    Path("layers.toml").write_text("[[layer]]\n[[layer]]\n")
    for flags, dropout in [("", 0.2), ("--config layers.toml", 0.2), ("--dropout 0.5", 0.5)]:
        run(f"train data.h5 -o run --epochs 1 --force {flags}")
        run("train data.h5 -o run --epochs 2 --resume")
        assert summary()["settings"]["dropout"] == dropout


def test_arrays_give_targets_too():
    values = np.where(np.arange(80).reshape(40, 2) % 7, np.arange(80).reshape(40, 2) + 0.5, np.nan)
    small_dataset(y=values)
    assert np.array_equal(stored("data.h5", "values"), values.ravel(), equal_nan=True)


def test_targets_are_read_as_people_write_them():
    amounts = [1200.5 + 37 * node for node in range(NODES)]
    save_edges(linked_pairs())
    contents = []
    for spelt in [str, "${:,.2f}".format, lambda value: str(value).replace(".", ",")]:
        save_nodes(label=["N/A", *map(spelt, amounts[1:])])
        notes = run(f"{IMPORT} {SPLIT} --task regression").stderr
        assert '  target of a regression: "label"' in notes.splitlines()
        contents.append(content_of("data.h5"))
    assert contents[0] == contents[1] == contents[2]


@pytest.mark.parametrize(
    ("cells", "flags", "phrases"),
    [
        ([*PRICES[:7], "n/k", *PRICES[8:]], "", ["nodes.csv", "line 9", '"n/k"', "not a number"]),
        ([*PRICES[:7], "1e200", *PRICES[8:]], "", ["line 9", "1e+200"]),
        ([*FEATURES[2:, 0] + 1, -999, -999], "", ["-999 in 2 rows", "--unlabelled=-999"]),
        ([*FEATURES[2:, 0] + 1, -999, -999], "--unlabelled=-99", ["-999 in 2 rows"]),
        ([*PRICES[3:], -1, -1, -1], "", ["-1 in 3 rows", "--unlabelled ''"]),
        (FEATURES[:, 0] * 1e-200, "", ["1e-100"]),
        ([2.5] * NODES, "", ["nodes.csv", '"label"', "constant 2.5"]),
        ([1950 + node // 2 for node in range(NODES)], "", ["--task regression", "--task classes"]),
        (["up", "down"] * (NODES // 2), "--task regression", ["line 2", '"up"']),
    ],
)
def test_bad_targets_are_refused(cells, flags, phrases):
    save_nodes(label=cells)
    save_edges(linked_pairs())
    writes_nothing(f"{IMPORT} {SPLIT} {flags}", *phrases)


def test_three_digits_after_a_decimal_comma_are_a_fraction():
    save_edges(linked_pairs())
    save_nodes(label=[f"{node % 9 + 1},{101 + node}" for node in range(NODES)])
    run(f"{IMPORT} --decimal-mark comma --ignore-columns a,b,c")
    assert stored("data.h5", "values")[:2].tolist() == [1.101, 2.102]


def test_a_feature_that_repeats_the_target_is_refused():
    save_nodes(label=FEATURES[:, 1])
    save_edges(linked_pairs())
    writes_nothing(f"{IMPORT} {SPLIT}", '"b"')
    save_ring(NODES, x=FEATURES, y=FEATURES[:, 1])
    writes_nothing(ARRAYS, "column 1", "repeats the label")
    ratings = ratings_of(linked_pairs())
    save_nodes()
    save_edges(linked_pairs(), weight=ratings, rating=ratings)
    writes_nothing(f"{IMPORT} --edge-label-column rating", "weight", "--drop-weights")
    writes_nothing(
        f"{IMPORT} --edge-label-column rating --edge-feature-columns weight", "a feature"
    )
    run(f"{IMPORT} --edge-label-column rating --drop-weights")


def test_newer_labels_keep_their_models_task():
    save_edges(linked_pairs())
    for flags, first, later in [("--task classes", 0, 100), ("", 0.5, 0)]:
        save_nodes(label=[first + node % 30 for node in range(NODES)])
        run(f"{IMPORT} {SPLIT} {flags}")
        run("train data.h5 -o run --epochs 1 --force")
        save_nodes(label=[later + node % 30 for node in range(NODES)])
        run(f"{IMPORT} --for-model run")
        assert report("info data.h5")["task"] == summary()["task"]


@pytest.mark.parametrize("examples", ["nodes", "edges"])
@pytest.mark.parametrize("task", ["regression", "classes"])
def test_held_out_labels_change_no_weight(examples, task):
    pairs = linked_pairs()
    splits = splits_for(NODES if examples == "nodes" else len(pairs))
    models = []
    for shift in [0, 1]:
        labels = [(at + shift * (split != "train")) % 3 for at, split in enumerate(splits)]
        columns = {"label": labels, "split": splits}
        save_nodes(**(columns if examples == "nodes" else {}))
        save_edges(pairs, **(columns if examples == "edges" else {}))
        run(f"{IMPORT} --task {task} {'--edge-label-column label' * (examples == 'edges')}")
        run("train data.h5 -o run --epochs 5 --eval-every 0 --force")
        models.append(tensor_bytes())
    assert models[0] == models[1]


def test_each_edge_gets_its_value_in_the_tables_order():
    pairs = linked_pairs()[::-1]
    ratings, splits = np.array(ratings_of(pairs)), np.array(splits_for(len(pairs)))
    save_nodes()
    save_edges([*pairs, (5, 3)], rating=[*ratings, ""], split=[*splits, ""])
    run(f"{IMPORT} --edge-label-column rating --undirected")
    assert report("info data.h5")["test"] == sum(splits == "test")
    run("train data.h5 -o run --dropout 0 --epochs 100")
    run("predict run data.h5 -o out.csv", ranks=3)
    *rows, unlabelled = table("out.csv")
    assert [(row["source"], row["target"]) for row in rows] == [
        (f"n{source}", f"n{target}") for source, target in pairs
    ]
    predicted = np.array([float(row["prediction"]) for row in rows])
    expect_scores(
        summary()["scores"]["test"], ratings[splits == "test"], predicted[splits == "test"]
    )
    assert summary()["test"] < 0.3 * summary()["baseline"]["test"]
    save_edges([(5, 3), (3, 5)], "asked.csv")
    run("predict run data.h5 -o asked-out.csv --pairs asked.csv")
    forward, backward = (float(row["prediction"]) for row in table("asked-out.csv"))
    assert forward == pytest.approx(float(unlabelled["prediction"]), rel=1e-5) != backward


def test_an_edges_features_reach_its_class_and_new_edges_need_no_labels():
    pairs = linked_pairs()
    amounts = [at % 7 * 1000 for at in range(len(pairs))]
    verdicts = ["fraud" if amount > 4000 else "fair" for amount in amounts]
    save_nodes()
    save_edges(pairs, amount=amounts, verdict=verdicts)
    run(f"{IMPORT} {SPLIT} --edge-label-column verdict --edge-feature-columns amount")
    run("train data.h5 -o run --epochs 60")
    save_edges(pairs, amount=amounts)
    run("import --nodes nodes.csv --edges edges.csv --for-model run -o new.h5")
    run("predict run new.h5 -o out.csv")
    assert (
        reference.accuracy_score(verdicts, [row["prediction"] for row in table("out.csv")]) > 0.95
    )
    refused("predict run new.h5 -o none.csv --pairs edges.csv", "features")


def test_a_drawn_split_keeps_an_edges_reverse_with_it():
    pairs = linked_pairs()
    save_nodes()
    save_edges(pairs + [pair[::-1] for pair in pairs], rating=ratings_of(pairs) * 2)
    run(f"{IMPORT} {SPLIT} --edge-label-column rating")
    forward, backward = stored("data.h5", "pair_splits").reshape(2, -1)
    assert forward.tolist() == backward.tolist()


def test_a_model_refuses_data_of_another_task():
    import_task("regression")
    run("train data.h5 -o run --epochs 1")
    refused("predict run data.h5 -o out.csv --threshold 0.5", "--threshold", "regression")
    refused("predict run data.h5 -o out.csv --top 5", "--top")
    import_task("edge values")
    refused("evaluate run data.h5", "numbers for each node", "numbers for each edge")
    save_table("edges.csv", [["source", "target", "rating"], ["a", "b", "1.5"], ["b", "c", "hm"]])
    writes_nothing(
        "import --edges edges.csv -o data.h5 --edge-label-column rating --task regression",
        "edges.csv",
        "line 3",
        '"hm"',
    )
    assert not Path("out.csv").exists()
