"""Which links are held out, what they are ranked against, and that none of them leaks."""

from itertools import combinations

import numpy as np
import pytest
from commands import refused, report, run, save_table, tensor_bytes
from examples import IMPORT, NODES, SPLIT, linked_pairs, save_edges, save_nodes, splits_for
from graphs import ARRAYS, EDGES, save_ring, writes_nothing
from stored import content_of, edges_in, pairs_in

LINKS = f"{IMPORT} --task links"


def unordered(pairs):
    return {frozenset(pair[:2]) for pair in pairs}


@pytest.mark.parametrize("flags", ["", "--undirected"])
def test_a_held_out_link_leaves_with_its_reverses_and_repeats(flags):
    pairs = linked_pairs()
    save_nodes()
    save_edges([*pairs, *pairs[::3], *(pair[::-1] for pair in pairs[::2]), (4, 4)])
    run(f"{LINKS} {SPLIT} {flags}")
    facts = report("info data.h5")
    train, valid, test = (pairs_in("data.h5", split) for split in ["train", "valid", "test"])
    assert [facts[key] for key in ["task", "train", "test"]] == ["links", len(train), len(test)]
    assert len(valid) == pytest.approx(0.2 * len(pairs), abs=1)
    assert len(train + valid + test) == len(pairs)
    assert unordered(train + valid + test) == unordered(pairs)
    assert unordered(edges_in("data.h5")) == unordered([*train, (4, 4)])
    negatives = pairs_in("data.h5", "valid", 0) + pairs_in("data.h5", "test", 0)
    assert len(unordered(negatives) - unordered(pairs)) == len(negatives) == len(valid + test)
    assert all(source != target for source, target in negatives)


def test_the_split_depends_neither_on_the_rows_order_nor_on_memory():
    random = np.random.default_rng(0)
    rows = random.integers(0, 3000, (200_000, 2))
    contents = []
    for order, flags in [(rows, ""), (random.permutation(rows), "--memory 128M")]:
        np.savetxt("edges.csv", order, "%d", ",", header="source,target", comments="")
        run(f"{EDGES} --task links {SPLIT} {flags}")
        contents.append(content_of("data.h5"))
    assert contents[0] == contents[1]


@pytest.mark.parametrize("flags", ["--model gcn --hide-links 0.3", "--decoder mlp --loss bpr"])
def test_moving_held_out_links_changes_no_weight(flags):
    pairs = linked_pairs()
    splits = splits_for(len(pairs))
    free = iter(sorted(set(combinations(range(NODES), 2)) - set(pairs))[::5])
    moved = [
        pair if split == "train" else next(free) for pair, split in zip(pairs, splits, strict=True)
    ]
    swapped = [{"valid": "test", "test": "valid"}.get(split, split) for split in splits]
    save_nodes()
    models = []
    for links, column in [(pairs, splits), (moved, swapped)]:
        save_edges(links, Split=column)
        run(f"{LINKS} --undirected")
        run(f"train data.h5 -o run --epochs 6 --eval-every 0 --force {flags}")
        models.append(tensor_bytes())
    assert models[0] == models[1]


def test_a_pair_in_two_splits_is_held_out():
    save_nodes()
    save_edges([(0, 1), (1, 2), (2, 3), (2, 1)], split=["train", "train", "train", "test"])
    assert "1 pair(s)" in run(LINKS).stderr
    assert unordered(pairs_in("data.h5", "test")) == unordered([(1, 2)])
    assert edges_in("data.h5") == [(0, 1), (2, 3)]


def test_masks_split_edges_too():
    save_nodes()
    save_edges([(0, 1), (1, 2), (2, 3)], train_mask=[True, False, True], test_mask=[0, 1, 0])
    run(LINKS)
    assert unordered(pairs_in("data.h5", "test")) == unordered([(1, 2)])


def test_other_types_of_edge_stay_unless_they_give_the_links_away():
    pairs = linked_pairs()
    others = [(node, node + 1) for node in range(NODES - 1)]
    kinds = ["buys"] * len(pairs) + ["bought by"] * len(pairs) + ["knows"] * len(others)
    save_nodes()
    stray = next(pair for pair in others if pair not in pairs)
    inverses = [stray, *(pair[::-1] for pair in pairs[1:])]
    save_edges(pairs + inverses + others, type=kinds)
    run(f"{LINKS} {SPLIT} --link-type buys --add-inverses")
    edges = edges_in("data.h5")
    assert unordered(edge for edge in edges if "knows" in edge[2]) == unordered(others)
    assert unordered(edge for edge in edges if "knows" not in edge[2]) == unordered(
        [*pairs_in("data.h5", "train"), stray]
    )
    writes_nothing(f"{LINKS} --link-type buy", '"buys"')


def test_a_bipartite_graphs_negatives_join_its_two_sides():
    rows = [
        [user, item] for user in range(1, 21) for item in range(1, 31) if (user + item) % 4 == 0
    ]
    save_table("edges.csv", [["user_id", "item_id"], *rows])
    run(
        f"{EDGES} --task links {SPLIT} --undirected --source-column user_id --target-column item_id"
    )
    ends = np.array(pairs_in("data.h5", "test", 0))
    known = np.array(
        [pair for split in ["train", "valid", "test"] for pair in pairs_in("data.h5", split)]
    )
    assert set(ends[:, 0]) <= set(known[:, 0])
    assert set(ends[:, 1]) <= set(known[:, 1])


def test_a_graph_too_dense_for_negatives_is_refused():
    save_table("edges.csv", [["source", "target"], *list(combinations("abcdefgh", 2))[2:]])
    writes_nothing(f"{EDGES} --task links {SPLIT}", "edges.csv", "too dense", "2 of its 28")


def test_a_column_of_labels_is_not_passed_over():
    save_nodes()
    save_edges([(0, 1), (1, 2), (2, 3)], label=[1, 0, 1])
    writes_nothing(LINKS, "--edge-label-column", "--ignore-columns")


def test_given_pairs_are_used_as_they_are():
    given = {
        "train_pairs": np.array([[1, 2, 3], [0, 1, 2]]),
        "test_pairs": np.array([[0, 9, 4], [5, 2, 8]]),
    }
    save_ring(12, **given)
    run(ARRAYS)
    assert pairs_in("data.h5", "test") == [(0, 5), (9, 2), (4, 8)]
    assert (len(pairs_in("data.h5", "test", 0)), len(edges_in("data.h5"))) == (3, 12)
    writes_nothing(f"{ARRAYS} {SPLIT}", "--split")
    save_ring(12, **given | {"test_pairs": np.array([[0, 9, 4], [5, 12, 8]])})
    writes_nothing(ARRAYS, "test_pairs", "pair 1", "no node 12")
    save_ring(12, **given | {"test_pairs": np.array([[5, 6, 7], [6, 7, 8]])})
    writes_nothing(ARRAYS, "3 of the 3", "inflate")


def test_a_model_is_not_scored_on_links_that_it_learnt():
    save_nodes()
    save_edges(linked_pairs())
    run(f"{LINKS} {SPLIT}")
    run("train data.h5 -o run --epochs 1")
    run(f"{LINKS} {SPLIT} --seed 1")
    refused("evaluate run data.h5", "has learnt from", "--seed")


def test_given_pairs_show_the_sides_of_a_graph_that_runs_both_ways():
    links = np.array([(user, 20 + item) for user in range(20) for item in range(user % 3, 30, 3)]).T
    seen, held_out = links[:, ::2], links[:, 1::2]
    both_ways = np.hstack([seen, seen[::-1]])
    save_ring(50, edge_index=both_ways, num_nodes=50, train_pairs=seen, test_pairs=held_out)
    run(ARRAYS)
    assert all(user < 20 <= item for user, item in pairs_in("data.h5", "test", 0))


def test_newer_data_may_keep_all_its_links():
    pairs = linked_pairs()
    save_nodes()
    save_edges(pairs, split=splits_for(len(pairs)))
    run(LINKS)
    run("train data.h5 -o run --epochs 1")
    run(f"{IMPORT} --for-model run --ignore-columns split")
    assert report("info data.h5")["train"] == len(pairs)
    run(IMPORT)
    refused("train data.h5 -o later --init-weights run --epochs 0", "--for-model")
