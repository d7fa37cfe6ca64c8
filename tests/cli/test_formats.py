"""Files of every released format version still give the predictions that they gave then.

The folders under tests/formats hold tiny synthetic graphs, and are never regenerated.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from commands import losses, run, table

FORMATS = Path(__file__).resolve().parents[1] / "formats"
VERSIONS = sorted(FORMATS.glob("v*"))
# These were trained on the shards beside them, which are those of v3/dense.h5. Commit a817fd9 made
# all but the formula, which has model version 6 and checkpoint version 4.
RUNS = sorted(path.parent for path in FORMATS.glob("runs/*/model.toml"))


@pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("source", "ranks", "expected"),
    [
        ("dense.h5", None, "dense.csv"),
        ("sparse.h5", None, "sparse.csv"),
        ("parts", 3, "sparse.csv"),
    ],
)
def test_stored_files_predict_as_before(stored, source, ranks, expected):
    Path("stored").symlink_to(stored)
    run(f"predict stored/model.safetensors stored/{source} -o out.csv", ranks)
    for now, then in zip(table("out.csv"), table(stored / expected), strict=True):
        for key in [key for key in then if key.startswith("probability")]:
            assert float(now.pop(key)) == pytest.approx(float(then.pop(key)), abs=1e-5)
        assert now == then


@pytest.mark.parametrize("stored", [path for path in VERSIONS if (path / "checkpoint.h5").exists()])
def test_stored_checkpoints_resume_as_before(stored):
    Path("stored").symlink_to(stored)
    Path("run").mkdir()
    shutil.copy(stored / "checkpoint.h5", "run")
    notes = run("train stored/parts -o run --config stored/model.toml --resume", ranks=3).stderr
    assert "resuming after epoch 4" in notes
    assert losses() == pytest.approx(losses(stored), rel=1e-5)


@pytest.mark.parametrize("stored", RUNS, ids=lambda path: path.name)
def test_stored_runs_predict_and_resume_as_before(stored):
    Path("formats").symlink_to(FORMATS)
    folder = f"formats/runs/{stored.name}"
    run(f"predict {folder} formats/v3/dense.h5 -o out.csv --logits out.npy")
    assert np.load("out.npy") == pytest.approx(np.load(stored / "logits.npy"), abs=1e-5)
    Path("run").mkdir()
    shutil.copy(stored / "checkpoint.h5", "run")
    command = f"train formats/runs/parts -o run --config {folder}/model.toml --resume"
    assert "resuming after epoch 4" in run(command, ranks=3).stderr
    assert losses() == pytest.approx(losses(stored), rel=1e-5)


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("tasks/*")), ids=lambda path: path.name)
def test_stored_tasks_predict_and_resume_as_before(stored):
    """Datasets, models and checkpoints have versions 4, 7 and 5, or with types 5, 8 and 6.

    The folder additions has 5, 9 and 7.
    """
    Path("stored").symlink_to(stored)
    run("predict stored stored/data.h5 -o out.csv --embeddings rows.npy")
    for now, then in zip(table("out.csv"), table(stored / "predictions.csv"), strict=True):
        assert [*now] == [*then]
        assert now.pop("type", None) == then.pop("type", None)
        assert float(now.popitem()[1]) == pytest.approx(float(then.popitem()[1]), 1e-7, 1e-5)
        assert [*now.values()][:3] == [*then.values()][:3]
    Path("run").mkdir()
    shutil.copy(stored / "checkpoint.h5", "run")
    command = "train stored/parts -o run --config stored/model.toml --resume"
    assert "resuming after epoch 4" in run(command, ranks=2).stderr
    assert losses() == pytest.approx(losses(stored), rel=1e-5)


def test_a_stored_search_goes_on():
    shutil.copytree(FORMATS / "search", "run")
    Path("data.h5").symlink_to(FORMATS / "tasks/regression/data.h5")
    earlier = table("run/trials.csv")
    assert "resuming after 2 trial(s)" in run("tune data.h5 -o run --resume --trials 3").stderr
    now = table("run/trials.csv")
    assert [row["valid"] for row in now[:-1]] == [row["valid"] for row in earlier]
