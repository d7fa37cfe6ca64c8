import gc
import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "work").mkdir()
    monkeypatch.setenv("HALOGNN_WORK", str(tmp_path / "work"))
    # Other tests run meanwhile, and threads that share cores wait for each other.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    yield
    gc.collect()


@pytest.fixture
def tasks():
    folder = Path(__file__).resolve().parents[3] / "shared/data/tasks"
    if not folder.is_dir():
        assert "CI" not in os.environ, f"CI needs {folder}"
        pytest.skip("the public graphs are absent")
    return folder
