"""--device cuda, where the real back end runs over a fake of NVIDIA's libraries."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import (
    HALOGNN,
    launch,
    losses,
    model_bytes,
    refused,
    report,
    run,
    small_dataset,
    summary,
)

MODEL = "--layers 3 --hidden 24 --epochs 12 --force"


def mixed(arguments, *devices):
    """One rank on each device. Pass the result to a launch of one rank."""
    return f" : -np 1 {HALOGNN} ".join(f"{arguments} --device {device}" for device in devices)


@pytest.mark.usefixtures("_fake_gpus")
@pytest.mark.parametrize(
    "flags", ["--model gcn", "--exchange delayed --delay 2", "--exchange none"]
)
def test_a_mixed_job_agrees_with_cpus(flags):
    small_dataset(nodes=300)
    run("partition data.h5 --capacities 3,1,1 -o parts")
    run(f"train parts -o cpus {MODEL} {flags}", ranks=3)
    result = run(mixed(f"train parts -o run {MODEL} {flags}", "cuda", "cpu", "cpu"), ranks=1)
    assert losses() == pytest.approx(losses("cpus"), rel=1e-4)
    assert summary()["halo_bytes_per_epoch"] == summary("cpus")["halo_bytes_per_epoch"]
    assert re.search("1 rank x .* on cuda:0, fake GPU 0\n2 ranks x .* on cpu", result.stderr)


@pytest.mark.usefixtures("_fake_gpus")
def test_a_gpu_predicts_as_a_cpu_does():
    small_dataset()
    run(f"train data.h5 -o run {MODEL} --device cuda --gpu-math fast")
    assert summary()["device"] == "cuda:0, fake GPU 0, fast math"
    run("predict run data.h5 -o cpu.csv --logits cpu.npy")
    run("predict run data.h5 -o gpu.csv --logits gpu.npy --device cuda", ranks=2)
    np.testing.assert_allclose(np.load("gpu.npy"), np.load("cpu.npy"), atol=1e-5)


@pytest.mark.usefixtures("_fake_gpus")
@pytest.mark.parametrize(
    "flags",
    [
        "--model gat --heads 2 --norm batch --precision mixed",
        "--wire int8 --clip 0.1",
        "--exchange delayed --delay 2",
    ],
)
def test_nccl_and_the_host_carry_the_same_bytes(flags):
    small_dataset(nodes=100)
    train = f"train data.h5 --layers 3 --hidden 8 --device cuda {flags}"
    through_host = run(f"{train} -o host --epochs 6 --gpu-exchange host", ranks=2)
    assert "NCCL" not in through_host.stderr
    assert "through NCCL" in run(f"{train} -o run --epochs 3", ranks=2).stderr
    run(f"{train} -o run --epochs 6 --resume", ranks=2)
    assert model_bytes() == model_bytes("host")
    assert summary()["halo_bytes_per_epoch"] == summary("host")["halo_bytes_per_epoch"]


@pytest.mark.usefixtures("_fake_gpus")
def test_nccl_is_taken_only_where_every_rank_can(monkeypatch):
    small_dataset()
    train = "train data.h5 -o run --epochs 1 --force"
    insisting = f"{train} --device cuda --gpu-exchange nccl"
    refused(f"{insisting} : -np 1 {HALOGNN} {train}", "on every rank", ranks=1)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert "NCCL" not in run(f"{train} --device cuda", ranks=2).stderr
    assert "through NCCL" in run(insisting, ranks=2).stderr
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("FAKE_NCCL_VERSION", "2400")
    assert "not every rank has NCCL" in run(f"{train} --device cuda", ranks=2).stderr
    refused(insisting, "older than", "--gpu-exchange host", ranks=2)


def gpu_bytes(arguments):
    return report(f"train {arguments} --dry-run --device cuda")["per_rank"][0]["gpu_bytes"]


def test_mixed_precision_and_attention_spare_a_gpus_memory():
    run("generate --like arxiv --scale 0.1 -o arxiv.h5")
    wide = "arxiv.h5 --layers 3 --hidden 256"
    assert gpu_bytes(f"{wide} --precision mixed") < 0.65 * gpu_bytes(wide)
    edges = np.random.default_rng(0).integers(0, 1000, (2, 40000))
    small_dataset("few", nodes=1000, edge_index=edges[:, :10000])
    small_dataset("many", nodes=1000, edge_index=edges)
    few, many = (gpu_bytes(f"{name}.h5 --model gat --heads 8") for name in ["few", "many"])
    assert 0 < many - few < 9 * 30000


@pytest.mark.usefixtures("_fake_gpus")
def test_gpu_ranks_take_the_visible_gpus_in_turn(monkeypatch):
    small_dataset()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,1")
    run(mixed("train data.h5 -o run --epochs 1", "cuda", "cpu", "cuda", "cuda"), ranks=1)
    gpus = [re.findall(r"GPU (\d)", rank["device"]) for rank in summary()["per_rank"]]
    assert gpus == [["3"], [], ["1"], ["3"]]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    refused("train data.h5 -o other --device cuda", "no GPU", 'CUDA_VISIBLE_DEVICES=""', ranks=2)


@pytest.mark.usefixtures("_fake_gpus")
def test_only_ranks_that_see_the_same_gpus_take_turns():
    small_dataset()
    train = f"{HALOGNN} train data.h5 -o run --epochs 1 --device cuda --force"

    def job(*views):
        ranks = " : -np 1 env ".join(f"CUDA_VISIBLE_DEVICES={view} {train}" for view in views)
        return run(ranks, ranks=1, program="env").stderr

    assert "share a GPU" not in job("0,1", "2,3", "0,1", "2,3")
    assert [rank["device"][-1] for rank in summary()["per_rank"]] == ["0", "2", "1", "3"]
    assert "ranks 0 and 2 share a GPU" in job("1", "2", "1,3")


@pytest.mark.usefixtures("_fake_gpus")
def test_a_gpu_without_code_is_told_how_to_build(monkeypatch):
    small_dataset()
    monkeypatch.setenv("FAKE_CUDA_OLD", "1")
    refused("train data.h5 -o run --device cuda --precision mixed", "has 7.5", "--precision fp32")
    monkeypatch.setenv("FAKE_CUDA_NO_CODE", "1")
    refused("train data.h5 -o run --device cuda", "capability 7.5", "CUDA_ARCHITECTURES=75")


@pytest.mark.usefixtures("_fake_gpus")
def test_a_full_gpu_says_what_is_needed_and_free(monkeypatch):
    small_dataset(nodes=3000)
    command = "train data.h5 -o run --layers 3 --hidden 128 --epochs 1 --device cuda --force"
    monkeypatch.setenv("FAKE_CUDA_MEMORY", str(3 * 2**20))
    refused(command, "need over 3.2 MiB", "3.0 MiB is available", ranks=2)
    # The plan now fits, but not the rows that the ranks exchange.
    monkeypatch.setenv("FAKE_CUDA_MEMORY", str(4 * 2**20))
    result = refused(command, "out of memory", "4.0 MiB is free", ranks=2)
    needed = float(re.search(r"at least ([\d.]+) MiB", result.stderr)[1])
    monkeypatch.setenv("FAKE_CUDA_MEMORY", str(int(1.3 * needed * 2**20)))
    run(command, ranks=2)


@pytest.mark.usefixtures("_fake_gpus")
def test_a_run_suggests_capacities_that_partition_takes():
    small_dataset(nodes=300)
    run(mixed(f"train data.h5 -o run {MODEL}", "cuda", "cpu"), ranks=1)
    capacities = summary()["suggested_capacities"]
    parts = report(f"partition data.h5 -o parts --capacities {','.join(map(str, capacities))}")
    assert [part["capacity"] for part in parts["per_part"]] == capacities


def test_an_install_without_the_module_says_so(tmp_path):
    small_dataset()
    shutil.copy(HALOGNN, tmp_path)
    alone = {"program": "./halognn"}
    refused("train data.h5 -o run --device cuda", "CUDA module", "--device cpu", ranks=2, **alone)
    run("train data.h5 -o run --epochs 1", **alone)


def test_a_module_of_another_version_is_refused(tmp_path, monkeypatch):
    small_dataset()
    subprocess.run(["cc", "-shared", "-xc", "/dev/null", "-o", "libhalognn_cuda.so"], check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    refused("train data.h5 -o run --device cuda", "another version", "LD_LIBRARY_PATH")


def test_the_real_module_trains_or_names_what_is_missing():
    if not Path(HALOGNN).with_name("libhalognn_cuda.so").exists():
        pytest.skip("built without the CUDA toolkit")
    small_dataset()
    result = launch(f"train data.h5 -o run {MODEL} --device cuda")
    if result.returncode == 0:
        run(f"train data.h5 -o cpu {MODEL}")
        assert losses() == pytest.approx(losses("cpu"), rel=1e-4)
    else:
        assert result.returncode == 2
        assert re.search("--device cuda (needs (NVIDIA's|a) driver|found no GPU)", result.stderr)


def test_a_flag_for_the_other_device_is_refused():
    refused("train data.h5 -o run --gpu-math fast", "--gpu-math", "--device cuda")
    refused("train data.h5 -o run --gpu-exchange nccl", "--gpu-exchange", "--device cuda")
    refused("train data.h5 -o run --kernel simd --device cuda", "--kernel", "--device cpu")
    refused("train data.h5 -o run --gpu-kernel cusparse", "--gpu-kernel", "--device cuda")
