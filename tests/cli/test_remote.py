"""Devices in another rank."""

from pathlib import Path

import numpy as np
import pytest
from commands import (
    HALOGNN,
    launch,
    losses,
    model_bytes,
    refused,
    run,
    served,
    small_dataset,
    summary,
)

MODEL = "--layers 3 --hidden 24 --epochs 8 --threads 1"


@pytest.mark.parametrize(
    ("ranks", "flags"),
    [(1, "--model gat"), (3, "--norm batch"), (2, "--exchange delayed --delay 2 --wire int8")],
)
def test_a_remote_cpu_gives_the_bytes_of_a_local_one(ranks, flags):
    small_dataset(nodes=300)
    run(f"train data.h5 -o local {MODEL} {flags}", ranks=ranks)
    run(served(f"train data.h5 -o run {MODEL} {flags} --epochs 3"), ranks=ranks)
    result = run(served(f"train data.h5 -o run {MODEL} {flags} --resume"), ranks=ranks)
    assert losses() == losses("local")
    assert model_bytes("run") == model_bytes("local")
    assert summary()["ranks"] == ranks
    assert summary()["device"].startswith("remote cpu")
    assert result.stderr.count("served rank") == ranks
    assert "precision" not in Path("run/config.toml").read_text()


def test_servers_may_come_first_work_elsewhere_and_sit_beside_local_ranks():
    small_dataset(nodes=300)
    Path("elsewhere").mkdir()
    run(f"train data.h5 -o run {MODEL}")
    run("predict run data.h5 -o local.csv --logits local.npy")
    predict = f"{HALOGNN} predict run data.h5 -o remote.csv --logits remote.npy"
    job = f"elsewhere {HALOGNN} serve : -np 3 {predict} --device remote : -np 1 {predict}"
    assert run(job, ranks=2, program="-wdir").stdout.count("wrote 300") == 1
    np.testing.assert_allclose(np.load("remote.npy"), np.load("local.npy"), atol=1e-5)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_failure_in_the_server_is_one_error(ranks, monkeypatch):
    small_dataset(nodes=300)
    train = f"train data.h5 -o run {MODEL}"
    refused(served(train, "--quota 20K"), "the server on", "quota of 20.0 KiB", ranks=ranks)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    refused(
        served(f"{train} --force", "--device cuda"), "the server on", "--device cuda", ranks=ranks
    )
    refused(served("train absent.h5 -o other"), "absent.h5", ranks=ranks)
    assert not Path("run/model.safetensors").exists()
    run(served(f"{train} --force", "--quota 20M"), ranks=ranks)


def test_a_job_needs_both_sides():
    small_dataset()
    refused("train data.h5 -o run --device remote", "halognn serve")
    refused("serve", "--device remote")
    refused(f"train data.h5 -o run : -np 1 {HALOGNN} serve", "--device remote", ranks=1)
    refused(f"train --help : -np 1 {HALOGNN} serve", "only some ranks", ranks=1)
    refused("serve --device remote", "cpu or cuda")
    refused("train data.h5 -o run --device remote --precision mixed", "halognn serve")
    assert launch(served("train data.h5 -o run --time-limit 0"), ranks=2).returncode == 75
