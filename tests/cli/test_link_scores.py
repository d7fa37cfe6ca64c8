"""The metrics of links, their baselines, and the tables of 'predict --pairs' and '--top'."""

from pathlib import Path

import numpy as np
import pytest
from commands import refused, report, run, save_table, save_tensors, summary, table
from examples import FEATURES, IMPORT, NODES, SPLIT, linked_pairs, save_edges, save_nodes
from sklearn import metrics as reference
from stored import pairs_in

# With these as the nodes' rows, scores are small whole numbers, and most of them tie.
ROWS = FEATURES.round()
SCORES = ROWS @ ROWS.T


@pytest.fixture
def adjacency():
    """Saves a model whose rows are the features, and returns the graph that it sees."""
    save_nodes(ROWS)
    save_edges(linked_pairs())
    run(f"{IMPORT} {SPLIT} --task links --undirected")
    save_tensors("identity.safetensors", {"convs.0.own.weight": np.eye(3)})
    Path("model.toml").write_text(
        "layers = 1\nhidden = 3\nformula = \"linear(x, 'own', bias=false)\"\nepochs = 0\n"
        "init-weights = 'identity.safetensors'\n"
    )
    run("train data.h5 -o run --config model.toml")
    return matrix_of("train")


def matrix_of(split):
    matrix = np.zeros((NODES, NODES), int)
    for source, target in pairs_in("data.h5", split):
        matrix[source, target] = matrix[target, source] = 1
    return matrix


def ranking_scores(scores):
    links, negatives = (
        np.array([scores[pair] for pair in pairs_in("data.h5", "test", label)]) for label in [1, 0]
    )
    truth, both = [1] * len(links) + [0] * len(negatives), [*links, *negatives]
    ranks = [1 + sum(negatives > link) + sum(negatives == link) / 2 for link in links]
    return {
        "pairs": len(links),
        "roc-auc": reference.roc_auc_score(truth, both),
        "pr-auc": reference.average_precision_score(truth, both),
        "mrr": np.mean(1 / np.array(ranks)),
    } | {
        f"hits@{k}": np.mean(links > np.sort(negatives)[-k]) if k <= len(negatives) else 1
        for k in [3, 20, 50, 100]
    }


def best_targets(scores, adjacency, source, most):
    order = np.argsort(-scores[source], kind="stable")
    return [node for node in order if node != source and not adjacency[source, node]][:most]


def recommendation_scores(scores, adjacency, least=-np.inf):
    relevant = matrix_of("test")
    gains = 1 / np.log2(np.arange(7) + 2)
    recalls, ndcgs = [], []
    for source in np.flatnonzero(relevant.sum(1)):
        best = best_targets(scores, adjacency, source, 7)
        hits = relevant[source, best] * (scores[source, best] >= least)
        recalls.append(hits.sum() / relevant[source].sum())
        ndcgs.append(hits @ gains / gains[: relevant[source].sum()].sum())
    return {"recall@7": np.mean(recalls), "ndcg@7": np.mean(ndcgs)}


@pytest.mark.parametrize("ranks", [None, 3])
def test_metrics_follow_their_definitions_through_ties(adjacency, ranks):
    common = adjacency @ adjacency
    run("train data.h5 -o ranked --config model.toml --metric hits@3", ranks)
    assert summary("ranked")["scores"]["test"] == pytest.approx(ranking_scores(SCORES))
    assert summary("ranked")["baseline"]["scores"]["test"] == pytest.approx(ranking_scores(common))
    run("train data.h5 -o searched --config model.toml --metric ndcg@7", ranks)
    found = summary("searched")
    for scores, expected in [
        (found, recommendation_scores(SCORES, adjacency)),
        (found["baseline"], recommendation_scores(common, adjacency, least=1)),
    ]:
        assert {key: scores["scores"]["test"][key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("ranks", "most"), [(None, 4), (3, 4), (7, 1000)])
def test_top_lists_each_nodes_best_new_links(adjacency, ranks, most):
    run(f"predict run data.h5 -o out.csv --top {most}", ranks)
    assert [[*row.values()][:3] + [float(row["score"])] for row in table("out.csv")] == [
        [f"n{source}", str(rank + 1), f"n{target}", SCORES[source, target]]
        for source in range(NODES)
        for rank, target in enumerate(best_targets(SCORES, adjacency, source, most))
    ]


def test_top_searches_many_blocks_of_candidates():
    random = np.random.default_rng(0)
    np.savez(
        "graph.npz", edge_index=random.integers(0, 4500, (2, 900)), x=random.normal(size=(4500, 5))
    )
    run("import graph.npz --task links -o data.h5")
    run("train data.h5 -o run --epochs 1 --hidden 70")
    run("predict run data.h5 -o out.csv --top 2 --embeddings rows.npy")
    rows = np.load("rows.npy")
    scores = rows @ rows.T
    np.fill_diagonal(scores, -np.inf)
    scores[tuple(np.load("graph.npz")["edge_index"])] = -np.inf
    found = np.array([float(row["score"]) for row in table("out.csv")]).reshape(-1, 2)
    assert found == pytest.approx(-np.partition(-scores, [0, 1])[:, :2], rel=1e-4, abs=1e-6)


@pytest.mark.usefixtures("adjacency")
@pytest.mark.parametrize("ranks", [None, 3])
def test_pairs_are_scored_in_their_order(ranks):
    asked = [*np.random.default_rng(0).integers(0, NODES, (50, 2)).tolist(), [7, 7], [7, 7]]
    lines = [f"n{target};x;n{source}" for source, target in asked]
    Path("asked.csv").write_text("\r\n".join(["My pairs", "Target;note;Source", *lines, ""]))
    run("predict run data.h5 -o out.csv --pairs asked.csv", ranks)
    assert [[row["source"], row["target"], float(row["score"])] for row in table("out.csv")] == [
        [f"n{source}", f"n{target}", SCORES[source, target]] for source, target in asked
    ]
    save_edges([(0, 1), (2, NODES)], "asked.csv")
    command = "predict run data.h5 -o none.csv"
    refused(f"{command} --pairs asked.csv", "asked.csv, line 3", f'"n{NODES}"', ranks=ranks)
    refused(command, "--pairs", "--top", ranks=ranks)
    assert not Path("none.csv").exists()


def test_users_are_offered_only_items():
    rows = [
        [f"={user}+1", f"item {item}"]
        for user in range(20)
        for item in range(30)
        if (user * item) % 7 < 2
    ]
    save_table("edges.csv", [["source", "target"], *rows])
    run(f"import --edges edges.csv -o data.h5 --task links {SPLIT} --undirected")
    run("train data.h5 -o run --model gcn --loss bpr --metric recall@5 --epochs 10", ranks=3)
    assert "popularity" in summary()["baseline"]["name"]
    alone = report("evaluate run data.h5")["baseline"]["scores"]["test"]
    assert alone == pytest.approx(summary()["baseline"]["scores"]["test"])
    run("predict run data.h5 -o out.csv --top 2")
    found = table("out.csv")
    assert {row["source"] for row in found} == {f"'={user}+1" for user in range(20)}
    assert all(row["target"].startswith("item") for row in found)


def test_pairs_may_have_the_columns_and_the_ids_of_the_imported_table():
    rows = [[user, item] for user in range(1, 9) for item in range(user % 2 + 1, 9, 2)]
    save_table("edges.csv", [["user_id", "item_id"], *rows])
    ends = "--source-column user_id --target-column item_id"
    run(f"import --edges edges.csv -o data.h5 --task links {ends}")
    run("train data.h5 -o run --epochs 1")
    run("predict run data.h5 -o out.csv --pairs edges.csv")
    run("predict run data.h5 -o again.csv --pairs out.csv")
    assert table("again.csv") == table("out.csv")
    assert [[row["source"], row["target"]] for row in table("out.csv")] == [
        [str(user), str(item)] for user, item in rows
    ]
    save_table("edges.csv", [["user_id", "item_id"], [1, 2], [3, 4]])
    run("import --edges edges.csv -o later.h5 --for-model run")
    run("predict run later.h5 -o best.csv --top 1")
    assert [row["target"] for row in table("best.csv")] == ["4", "2"]
