"""Files of every released format version still give the predictions that they gave then.

The folders under tests/formats hold tiny synthetic graphs, and are never regenerated.
"""

import shutil
from pathlib import Path

import pytest
from commands import losses, run, table

VERSIONS = sorted((Path(__file__).resolve().parents[1] / "formats").iterdir())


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
