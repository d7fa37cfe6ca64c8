import gzip
import resource
from pathlib import Path

import numpy as np
import pytest
from commands import refused, report, run, save_folder, small_arrays, small_dataset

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


def test_adjacency_rows_are_sources_and_sparse_features_have_one_form():
    adjacency = np.eye(40, k=1)
    features = np.eye(40, dtype=np.float32)
    small_dataset("pairs", edge_index=np.array(np.nonzero(adjacency)), x=features)
    small_dataset("csr", edge_index=None, x=None, **csr("adj", adjacency), **csr("attr", features))
    assert Path("csr.h5").read_bytes() == Path("pairs.h5").read_bytes()


@pytest.mark.parametrize(
    ("changes", "phrases"),
    [
        ({"edge_index": np.array([[0, 1, 2], [1, 2, 40]])}, ["edge_index.npy, edge 2", "node 40"]),
        ({"edge_index": np.array([[0, -1, 2], [1, 2, 3]])}, ["edge 1", "node -1"]),
        ({"edge_index": np.zeros((3, 5))}, ["(3, 5)"]),
        ({"edge_index": np.full((2, 3), 0.5)}, ["0.5"]),
        ({"edge_index": np.full((2, 3), 2051, np.float16)}, ["not an exact"]),
        ({"edge_index": None}, ["no edges"]),
        ({"x": np.where(np.arange(120).reshape(40, 3) == 7, np.nan, 1)}, ["row 2, column 1"]),
        ({"x": np.full((40, 3), 1e300)}, ["inf"]),
        ({"x": np.array([[None]] * 40)}, ["x.npy", "pickled"]),
        ({"features": CLEAN["x"]}, ["both", "features.npy"]),
        ({"y": np.arange(39)}, ["y.npy", "(39)", "40 nodes"]),
        ({"y": np.ones((40, 2))}, ["(40, 2)"]),
        ({"y": np.full(40, 10**9)}, ["row 0", "1000000000"]),
        ({"y": np.full(40, np.nan)}, ["train_idx.npy", "no label"]),
        ({"train_idx": TRAINING.astype(int)}, ["twice", "mask"]),
        ({"test_idx": np.array([40])}, ["test_idx.npy", "node 40"]),
        ({"train_idx": None, "train_mask": np.ones((10, 40), bool)}, ["single split"]),
        ({"node_names": np.array(["same"] * 40)}, ["rows 0 and 1"]),
    ],
)
def test_bad_arrays_are_named_and_nothing_is_written(changes, phrases):
    save_folder("data", small_arrays(**changes))
    refused("import data -o data.h5", *phrases)
    assert not Path("data.h5").exists()


def test_overlapping_splits_and_unused_arrays_are_reported():
    save_folder("data", small_arrays(test_idx=np.array([0, 1]), extra=np.ones(3)))
    notes = run("import data -o data.h5").stderr
    assert "2 nodes are in more than one split" in notes
    assert "extra.npy" in notes


def test_a_missing_label_that_wrapped_round_is_reported():
    save_folder("data", small_arrays(y=(np.arange(40) % 3 - 1).astype(np.uint8)))
    assert "class 255" in run("import data -o data.h5").stderr


def test_undirected_adds_reverses_and_merges_repeats():
    Path("edges.txt.gz").write_bytes(gzip.compress(b"0 1\n1 0\n2 2\n0 1\n2 0\n"))
    assert "--undirected" in run("import edges.txt.gz -o given.h5").stderr
    assert "merged 1" in run("import edges.txt.gz -o both.h5 --undirected").stderr
    assert (report("info given.h5")["edges"], report("info both.h5")["edges"]) == (5, 5)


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


def test_a_public_archive(shared):
    run(f"import {shared}/data/labelled/cora-planetoid.npz --undirected -o cora.h5")
    sizes = [2708, 10556, 1433, 7, 140, 500, 1000]
    assert list(report("info cora.h5").values()) == sizes
