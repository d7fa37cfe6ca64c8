"""Estimates of what training needs."""

from pathlib import Path

import pytest
from commands import refused, report, run, small_dataset, summary


@pytest.mark.parametrize(
    "flags", ["--model sage", "--model gat", "--exchange delayed --delay 2 --wire int8"]
)
def test_a_dry_run_foresees_memory_and_traffic(flags):
    run("generate --nodes 30000 --edges 300000 --features 200 -o data.h5")
    run("partition data.h5 --parts 3 -o parts --coarsen always")
    command = f"train parts --layers 3 --hidden 256 --epochs 3 {flags}"
    estimate = report(f"{command} --dry-run")
    assert not Path("run").exists()
    assert sum(rank["nodes"] for rank in estimate["per_rank"]) == 30000
    run(f"{command} -o run", ranks=3)
    assert estimate["expected_bytes"] == pytest.approx(summary()["peak_rss_bytes"], rel=0.15)
    assert estimate["worst_case_bytes"] > summary()["peak_rss_bytes"]
    assert estimate["halo_bytes_per_epoch"] == pytest.approx(
        summary()["halo_bytes_per_epoch"], rel=0.02
    )


def test_a_dry_run_needs_neither_shards_nor_a_gpu():
    small_dataset()
    assert "GPU memory" in run("train data.h5 --dry-run --device cuda").stdout
    assert report("train data.h5 --dry-run")["halo_bytes_per_epoch"] == 0
    refused("train data.h5", "--output")
    refused("train data.h5 -o run --json", "--dry-run")


def test_a_dry_run_takes_what_training_takes():
    small_dataset()
    run("train data.h5 -o run --epochs 1")
    small_dataset("unsplit", train_idx=None, valid_idx=None, test_idx=None)
    run("train unsplit.h5 --dry-run --epochs 0 --init-weights run/model.safetensors")
