import gzip
import resource
from pathlib import Path

import numpy as np
import pytest
from commands import refused, report, run, save_folder, small_arrays, small_dataset, table
from stored import edges_in, labels_in, stored

CLEAN = small_arrays()
TRAINING = np.arange(40) < 20


def csr(prefix, dense):
    rows, columns = np.nonzero(dense)
    return {
        f"{prefix}_data": dense[rows, columns],
        f"{prefix}_indices": columns,
        f"{prefix}_indptr": np.searchsorted(rows, np.arange(len(dense) + 1)),
        f"{prefix}_shape": np.array(dense.shape),
    }


@pytest.mark.parametrize(
    "changes",
    [
        {"x": np.asfortranarray(CLEAN["x"].astype(">f8"))},
        {"x": CLEAN["x"].astype(np.float16), "y": CLEAN["y"].astype(np.float32)[:, None]},
        {"x": None, "X": CLEAN["x"].astype(np.int8)},
        {"x": None, **csr("attr", CLEAN["x"])},
        {"edge_index": CLEAN["edge_index"].T.astype(np.uint16)},
        {"edge_index": CLEAN["edge_index"][:, ::-1]},
        {"train_idx": None, "train_mask": TRAINING},
        {"train_idx": None, "train_mask": TRAINING.astype(np.uint8)},
        {"train_idx": TRAINING},
        {"valid_idx": None, "val_idx": CLEAN["valid_idx"]},
        {"train_idx": None, "train_masks": np.asfortranarray([TRAINING, ~TRAINING])},
        {"train_idx": None, "train_mask": np.array([TRAINING, ~TRAINING]).T},
        {"y": np.eye(3)[CLEAN["y"]]},
        {"x": None, "feat": CLEAN["x"], "y": None, "label": CLEAN["y"]},
        {"edge_weight": np.ones(160)},
        {"notes": np.array([{"any": "object"}])},
    ],
)
def test_equivalent_arrays_give_the_same_file(changes):
    small_dataset("clean")
    small_dataset("folder", **changes)
    np.savez_compressed("archive.npz", **small_arrays(**changes))
    run("import archive.npz -o archive.h5")
    assert Path("folder.h5").read_bytes() == Path("clean.h5").read_bytes()
    assert Path("archive.h5").read_bytes() == Path("clean.h5").read_bytes()


def test_labels_that_are_strings_of_digits_differ_only_in_their_noted_type():
    small_dataset("clean")
    small_dataset("strings", y=CLEAN["y"].astype(str))
    assert report("info strings.h5") == report("info clean.h5") | {"label_type": "string"}


def test_adjacency_rows_are_sources_and_sparse_features_have_one_form():
    adjacency = np.eye(40, k=1)
    features = np.eye(40, dtype=np.float32)
    small_dataset("pairs", edge_index=np.array(np.nonzero(adjacency)), x=features)
    small_dataset("csr", edge_index=None, x=None, **csr("adj", adjacency), **csr("attr", features))
    assert Path("csr.h5").read_bytes() == Path("pairs.h5").read_bytes()


@pytest.mark.parametrize(
    ("changes", "phrases"),
    [
        (
            {"edge_index": np.array([[0, 1, 2], [1, 2, 40]])},
            ["edge_index.npy, edge 2", 'node "40"'],
        ),
        ({"edge_index": np.array([[0, -1, 2], [1, 2, 3]])}, ["edge 1", 'node "-1"']),
        ({"edge_index": np.zeros((3, 5))}, ["(3, 5)"]),
        ({"edge_index": np.full((2, 3), 0.5)}, ["0.5"]),
        ({"edge_index": np.full((2, 3), 2051, np.float16)}, ["not an exact"]),
        ({"edge_index": None}, ["no edges"]),
        ({"x": np.where(np.arange(120).reshape(40, 3) == 7, np.nan, 1)}, ["row 2, column 1"]),
        ({"x": np.full((40, 3), 1e300)}, ["inf"]),
        ({"x": np.array([[None]] * 40)}, ["x.npy", "pickled"]),
        ({"features": CLEAN["x"]}, ["both", "features.npy"]),
        ({"y": np.arange(39)}, ["y.npy", "(39)", "40 nodes"]),
        ({"y": np.ones((40, 2, 2))}, ["(40, 2, 2)"]),
        ({"y": np.full((40, 2), 2)}, ["row 0, label 0", "not 0 or 1"]),
        ({"y": np.where(np.arange(40) == 3, 1.5, 1)}, ["y.npy, row 3", "1.5"]),
        ({"y": np.full(40, 10**9)}, ["row 0", "1000000000"]),
        ({"y": np.where(np.arange(40) == 3, np.nan, 1)}, ["train_idx.npy, row 3", "no label"]),
        ({"test_idx": np.array([39, 1])}, ["test_idx.npy, row 1", '"1"', "training and the test"]),
        ({"edge_weight": np.ones(3)}, ["edge_weight.npy", "160 edges"]),
        ({"edge_weight": np.full(160, np.inf)}, ["edge 0", "--drop-weights"]),
        ({"edge_type": np.full(160, -1)}, ["edge_type.npy, edge 0", "-1"]),
        ({"x": np.zeros((10**12, 0))}, ["1000000000000 nodes"]),
        ({"train_idx": TRAINING.astype(int)}, ["twice", "mask"]),
        ({"test_idx": np.array([40])}, ["test_idx.npy", "node 40"]),
        ({"train_idx": None, "train_mask": np.ones((10, 39), bool)}, ["(10, 39)"]),
        ({"class_names": np.array(["a", None, "c"])}, ["class_names.npy", "pickled"]),
        ({"node_names": np.array(["same"] * 40)}, ["rows 0 and 1"]),
    ],
)
def test_bad_arrays_are_named_and_nothing_is_written(changes, phrases):
    save_folder("data", small_arrays(**changes))
    refused("import data -o data.h5", *phrases)
    assert not Path("data.h5").exists()


def test_a_stated_node_count_keeps_the_last_isolated_nodes():
    save_folder("data", {"edge_index": np.array([[0], [1]]), "num_nodes": 8})
    run("import data -o data.h5")
    assert report("info data.h5")["nodes"] == 8


def test_text_labels_keep_their_meaning_beside_class_names():
    labels = ["dog", "dog", "", "cat"]
    splits = {"train_idx": None, "valid_idx": None, "test_idx": None}
    small_dataset(nodes=4, y=np.array(labels), class_names=np.array(["dog", "cat"]), **splits)
    assert labels_in("data.h5") == ["dog", "dog", None, "cat"]


def test_a_pickle_that_claims_a_huge_shape_is_refused_as_a_pickle():
    save_folder("data", {"edge_index": CLEAN["edge_index"]})
    with open("data/y.npy", "wb") as file:
        header = {"descr": "|O", "fortran_order": False, "shape": (10**17,)}
        np.lib.format.write_array_header_1_0(file, header)
    refused("import data -o data.h5", "y.npy", "pickled", "astype")


def test_unused_arrays_are_reported():
    save_folder("data", small_arrays(extra=np.ones(3)))
    assert "extra.npy" in run("import data -o data.h5").stderr


def test_nan_marks_a_node_without_a_label():
    splits = {"train_idx": np.array([0, 2]), "valid_idx": None, "test_idx": np.array([3])}
    small_dataset(nodes=4, y=np.array([0, np.nan, 2, np.nan]), **splits)
    info = report("info data.h5")
    assert (info["classes"], info["unlabelled"], info["test"]) == (2, 2, 0)
    run("train data.h5 -o run --epochs 1")
    run("predict run data.h5 -o out.csv")
    assert len(table("out.csv")) == 4


def test_one_of_several_splits_is_chosen():
    masks = np.arange(40) < np.array([[5], [10], [15]])
    save_folder("data", small_arrays(train_idx=None, train_masks=np.asfortranarray(masks)))
    run("import data --split-index 2 -o data.h5")
    assert report("info data.h5")["train"] == 15
    refused("import data --split-index 3 -o other.h5", "3 split(s)")


def test_weights_and_types_stay_with_their_edges():
    small_dataset(
        edge_index=np.array([[3, 1, 1, 2, 0], [0, 0, 0, 2, 1]]),
        edge_weight=np.array([3.0, 1.0, 1.5, 2.0, 7.0]),
        edge_type=np.array(["b", "b", "a", "a", "b"]),
    )
    given = {(3, 0, "b", 3), (1, 0, "b", 1), (1, 0, "a", 1.5), (2, 2, "a", 2), (0, 1, "b", 7)}
    assert set(edges_in("data.h5")) == given
    run("import data --undirected -o both.h5")
    added = {(0, 3, "b", 3), (1, 0, "b", 7), (0, 1, "a", 1.5)}
    assert sorted(edges_in("both.h5")) == sorted((given | added) - {(1, 0, "b", 1)})


def test_info_counts_what_users_stumble_over():
    small_dataset(nodes=6, edge_index=np.array([[0, 0, 1, 2, 3], [1, 1, 0, 2, 0]]))
    info = report("info data.h5")
    assert [info[key] for key in ["isolated", "repeats", "loops", "one_way"]] == [3, 1, 1, 1]
    assert info["class_counts"] == {"train": [1, 1, 1], "valid": [1, 0, 0], "test": [0, 1, 1]}
    assert "(20.0%) run one way only; import --undirected" in run("info data.h5").stderr


def test_a_drawn_split_is_stratified_and_follows_the_seed():
    labels = np.repeat([0, 1, 2, -1], [900, 90, 1, 9])
    save_folder("data", small_arrays(1000, y=labels, train_idx=None, valid_idx=None, test_idx=None))
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        run(f"import data --split 0.5,0.2,0.1 --seed {seed} -o {name}.h5")
    counts = report("info a.h5")["class_counts"]
    for split, share in [("train", 0.5), ("valid", 0.2), ("test", 0.1)]:
        assert counts[split][:2] == pytest.approx([900 * share, 90 * share], abs=1)
    assert counts["train"][2] == 1
    assert Path("a.h5").read_bytes() == Path("b.h5").read_bytes() != Path("c.h5").read_bytes()
    for shares in ["60,20,20", "0.5,0.5", "a,b,c", "0,0.5,0.5"]:
        refused(f"import data --split {shares} -o d.h5", "--split")


def test_random_features_follow_the_id_and_not_the_row():
    Path("old.txt").write_text("5 7\n7 9\n")
    Path("new.txt").write_text("5 7\n7 9\n1 5\n")
    for name in ["old", "new"]:
        run(f"import {name}.txt --random-features 2000 -o {name}.h5")
    old, new = (stored(f"{name}.h5", "features").reshape(-1, 2000) for name in ["old", "new"])
    assert np.array_equal(old, new[1:])
    assert np.cov(new) == pytest.approx(np.eye(4), abs=0.1)


def test_undirected_adds_reverses_and_merges_repeats():
    Path("edges.txt.gz").write_bytes(gzip.compress(b"0 1\n1 0\n2 2\n0 1\n2 0\n"))
    assert "--undirected" in run("import edges.txt.gz -o given.h5").stderr
    assert "merged 1" in run("import edges.txt.gz -o both.h5 --undirected").stderr
    assert (report("info given.h5")["edges"], report("info both.h5")["edges"]) == (5, 5)
    np.savetxt("again.txt", edges_in("both.h5"), fmt="%d")
    run("import again.txt -o again.h5 --undirected")
    assert Path("again.h5").read_bytes() == Path("both.h5").read_bytes()


def test_damaged_archives_are_refused():
    packed = gzip.compress(b"".join(b"%d 1\n" % line for line in range(5000)))
    Path("short.gz").write_bytes(packed[:-20])
    Path("flipped.gz").write_bytes(packed[:-6] + b"\0\0" + packed[-4:])
    np.savez("whole.npz", **CLEAN)
    archive = Path("whole.npz").read_bytes()
    Path("short.npz").write_bytes(archive[:-200])
    Path("flipped.npz").write_bytes(archive.replace(b"\0\0\x80?", b"\0\0\x81?", 1))
    for name in ["short.gz", "flipped.gz", "short.npz", "flipped.npz"]:
        refused(f"import {name} -o data.h5", name, "again")


def test_an_earlier_output_survives_everything_but_a_forced_success():
    small_dataset()
    before = Path("data.h5").read_bytes()
    refused("generate -o data.h5", "--force")
    refused("import missing -o data.h5 --force", "missing")
    refused(
        "generate -o data.h5 --force",
        "cannot write",
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert Path("data.h5").read_bytes() == before
    run("generate -o data.h5 --force --nodes 500")
    assert report("info data.h5")["nodes"] == 500


def test_nan_as_text_is_no_class():
    small_dataset(nodes=4, y=np.array(["a", "nan", "b", "a"]), train_idx=None)
    assert labels_in("data.h5") == ["a", None, "b", "a"]


def test_a_single_mask_serves_every_split():
    masks = {"train_mask": np.arange(40)[:, None] < [5, 10], "test_mask": np.arange(40) >= 30}
    save_folder("data", small_arrays(train_idx=None, valid_idx=None, test_idx=None, **masks))
    run("import data -o data.h5 --split-index 1")
    assert [report("info data.h5")[split] for split in ["train", "test"]] == [10, 10]
