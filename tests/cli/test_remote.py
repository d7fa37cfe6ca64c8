"""Devices in another rank, and the benchmark of inference."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from commands import HALOGNN, launch, losses, refused, report, run, small_dataset, summary

MODEL = "--layers 3 --hidden 24 --epochs 8 --threads 1"


def served(arguments, server="--threads 1"):
    return f"{arguments} --device remote : -np 1 {HALOGNN} serve {server}"


def same_model(first, second):
    return (
        Path(first, "model.safetensors").read_bytes()
        == Path(second, "model.safetensors").read_bytes()
    )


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
    assert same_model("run", "local")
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


def test_the_benchmark_times_each_number_of_tenants_and_plots():
    small_dataset(nodes=300)
    run(f"train data.h5 -o run {MODEL} --normalize standard")
    bench = "bench inference run data.h5 --seconds 0.05"
    table = run(f"{bench} -o local.json", ranks=3).stdout
    assert len(re.findall(" right$", table, re.MULTILINE)) == 1 + 2 + 3
    run(served(f"{bench} --tenants 2 -o _$remote.json", "--precision mixed"), ranks=2)
    local, remote = (json.loads(Path(name).read_text()) for name in ["local.json", "_$remote.json"])
    assert [each["tenants"] for each in local["rounds"]] == [1, 2, 3]
    assert "remote cpu" in remote["tenants"][1]["device"]
    assert remote["tenants"][0]["peak_device_bytes"] < local["tenants"][0]["peak_device_bytes"]
    for result in [local, remote]:
        tenant, times = result["tenants"][1], result["rounds"][-1]["per_tenant"][1]
        assert result["correct"]
        assert 0 < times["median_seconds"] <= times["p95_seconds"] <= times["p99_seconds"]
        assert times["slowdown"] == times["median_seconds"] / tenant["alone"]["median_seconds"]

    plot = [sys.executable, Path(__file__).parents[2] / "scripts/plot.py"]
    subprocess.run([*plot, "local.json", "_$remote.json", "-o", "both.svg"], check=True)
    assert "_$remote" in Path("both.svg").read_text()
    mixed = subprocess.run(
        [*plot, "local.json", "run"], capture_output=True, text=True, check=False
    )
    assert "not both" in mixed.stderr


def test_the_benchmark_fails_on_wrong_output_and_bad_requests():
    small_dataset(nodes=300)
    run(f"train data.h5 -o run {MODEL}")
    bench = "bench inference run data.h5 --seconds 0"
    assert report(bench)["rounds"][0]["per_tenant"][0]["runs"] == 1
    refused(f"{bench} --precision mixed --tolerance 1e-6", "tenant 0", "wrong", code=1)
    refused(f"{bench} --tenants 3", "mpirun -np 3", ranks=2)
    refused("bench inference run run", "give the dataset")
    refused(served(bench, "--quota 20K"), "quota", ranks=2)
