import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    yield
    assert not list(tmp_path.rglob(".halognn-partial-*"))


@pytest.fixture
def shared():
    folder = Path(__file__).resolve().parents[3] / "shared"
    if not (folder / "data").is_dir():
        assert "CI" not in os.environ, f"CI needs {folder}"
        pytest.skip("the public graphs are absent")
    return folder


@pytest.fixture
def _fake_gpus(monkeypatch):
    if not os.environ.get("FAKE_CUDA"):
        pytest.skip("built without the CUDA toolkit")
    monkeypatch.setenv("LD_LIBRARY_PATH", os.environ["FAKE_CUDA"], prepend=":")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
