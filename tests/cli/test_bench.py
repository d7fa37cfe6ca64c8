"""The two benchmarks. Nothing here depends on how long a run takes."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from commands import ROOT, refused, report, run, served, small_dataset

MODEL = "--layers 3 --hidden 24 --epochs 8 --threads 1"


def test_bench_counts_the_work_of_each_operation():
    small_dataset(nodes=500)
    result = report("bench kernels data.h5 --model sage --hidden 20 --repeats 1")
    sums = {row["name"]: row for row in result["aggregations"]}
    assert sums["simd"]["flops"] == 2 * 2000 * 20
    assert sums["simd, 16-bit rows"]["bytes"] == 2 * 500 * 20 * 2 + 2000 * 4
    first, *_, last = result["epoch"]
    assert (first["name"], last["name"]) == ("product 3 + 3 -> 20", "Adam")
    assert first["flops"] == pytest.approx(2 * 500 * 6 * 20, rel=0.05)
    for row in result["aggregations"] + result["products"] + result["epoch"]:
        floors = [
            row["flops"] / result["peak_flops"],
            row["bytes"] / result["peak_bytes_per_second"],
        ]
        assert row["floor_seconds"] == pytest.approx(max(floors))
    assert "GFLOP/s" in run("bench kernels data.h5 --repeats 1").stdout


def test_bench_refuses_what_it_cannot_measure():
    small_dataset()
    refused("bench kernels data.h5", "without mpirun", ranks=2)
    refused("bench kernels data.h5 --repeats 0", "halognn bench kernels --help")
    refused("bench kernels absent.h5", "absent.h5")


def test_bench_charges_a_copy_for_its_own_columns():
    small_dataset(nodes=500)
    epoch = report("bench kernels data.h5 --model gat --heads 4 --hidden 64 --repeats 1")["epoch"]
    copies = [row for row in epoch if row["name"].startswith("copy")]
    assert copies
    for row in copies:
        # The last layer's copies have only the 250 training rows.
        rows = 250 if row["name"] == "copy 3" else 500
        assert row["bytes"] / (rows * 4 * int(row["name"].split()[1])) in [2, 3]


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

    plot = [sys.executable, ROOT / "scripts/plot.py"]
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
