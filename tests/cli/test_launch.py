"""A job ends promptly with one message, however its shards and ranks were mixed up."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import HALOGNN, contents, flip_a_byte, losses, refused, run, small_dataset, summary


@pytest.fixture
def parts():
    small_dataset()
    run("partition data.h5 --parts 4 -o parts")
    return Path("parts")


@pytest.mark.parametrize("ranks", [None, 3, 5])
def test_the_wrong_rank_count_names_both_numbers(parts, ranks):
    refused(f"train {parts} -o run", "4 part", f"{ranks or 1} rank", "-np 4", ranks=ranks)
    assert not Path("run").exists()


def test_a_truncated_shard(parts):
    os.truncate(parts / "part-2.h5", 3000)
    refused("train parts -o run", "part-2.h5", "cut short", ranks=4)


def test_a_missing_shard(parts):
    (parts / "part-3.h5").unlink()
    refused("train parts -o run", "part-3.h5", f"rank 3 on {os.uname().nodename}:", ranks=4)
    refused("info parts", "part-3.h5")


def test_a_shard_of_another_partition(parts):
    run("partition data.h5 --parts 4 --method libra -o other")
    shutil.copy("other/part-1.h5", parts)
    refused("train parts -o run", "part-1.h5", "different partitions", ranks=4)


def test_a_renamed_shard(parts):
    shutil.copy(parts / "part-1.h5", parts / "part-2.h5")
    refused("train parts -o run", "part-2.h5 holds part 1", ranks=4)


def test_a_dataset_is_partitioned_as_partition_would(parts):
    run("train data.h5 -o run --epochs 2", ranks=4)
    for shard in parts.iterdir():
        assert shard.read_bytes() == Path("run/parts", shard.name).read_bytes()


def test_more_ranks_than_nodes():
    small_dataset(nodes=5)
    run("train data.h5 -o one --epochs 3")
    run("train data.h5 -o seven --epochs 3", ranks=7)
    assert losses("seven") == pytest.approx(losses("one"), rel=1e-5)


@pytest.mark.parametrize("launcher", ["", "mpirun --timeout 60 -np 2"])
def test_a_batch_job_leaves_no_process_and_no_stray_file(launcher):
    small_dataset()
    script = f'exec {launcher} "$0" train data.h5 -o run --epochs 2 <&- >log 2>&1'
    with subprocess.Popen(["sh", "-c", script, HALOGNN], start_new_session=True) as job:
        assert job.wait(timeout=90) == 0
    survivors = subprocess.run(["pgrep", "-s", str(job.pid)], capture_output=True, check=False)
    assert survivors.stdout == b""
    expected = {
        "checkpoint.h5",
        "config.toml",
        "metrics.jsonl",
        "model.safetensors",
        "summary.json",
    }
    assert {path.name for path in Path("run").iterdir()} - {"parts"} == expected


def test_threads_follow_the_affinity():
    small_dataset()
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    notes = run("train data.h5 -o run --epochs 1", prefix=one_core).stderr
    assert "1 rank x 1 thread " in notes
    assert "warning" not in notes


def test_only_a_chosen_pin_to_one_core_stays_and_is_told_the_flag():
    small_dataset()
    run("train data.h5 -o free --epochs 1")
    cores = summary("free")["threads"]
    if cores == 1:
        pytest.skip("this machine has one core")
    default = ["mpirun", "--timeout", "60", "-np", "1"]
    assert "warning" not in run("train data.h5 -o widened --epochs 1", prefix=default).stderr
    assert summary("widened")["threads"] == cores
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    for prefix in [one_core + default, default + one_core]:
        run("train data.h5 -o given --epochs 1 --force", prefix=prefix)
        assert summary("given")["threads"] == 1
    pinned = [*default, "--bind-to", "core"]
    assert f"slot:PE={cores}" in run("train data.h5 -o run --epochs 1", prefix=pinned).stderr
    advised = ["mpirun", "--timeout", "60", "-np", "1", "--map-by", f"slot:PE={cores}"]
    assert "warning" not in run("train data.h5 -o run --epochs 1 --force", prefix=advised).stderr
    assert summary()["threads"] == cores


def test_train_spares_shards_in_its_folder():
    small_dataset()
    run("partition data.h5 --parts 3 -o run/parts")
    refused("train data.h5 -o run", "run/parts", "--force", ranks=2)
    run("train run/parts -o run --epochs 1", ranks=3)


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [("--wire int8", "--wire is fp32 on rank 0 but int8 on rank 1"), ("--typo", "--typo")],
)
def test_a_flag_on_one_rank_alone_ends_all(flags, phrase):
    small_dataset()
    command = "train data.h5 -o run"
    refused(f"{command} : -np 1 {HALOGNN} {command} {flags}", phrase, ranks=1)


def test_a_flipped_byte_in_a_dataset_or_shard_is_named_and_loses_nothing():
    run("generate --nodes 2000 --features 200 -o data.h5")
    run("partition data.h5 --parts 2 -o parts")
    run("partition data.h5 --parts 2 -o before")

    flip_a_byte("data.h5")
    refused("partition data.h5 --parts 2 -o parts --force", "data.h5", "damaged")
    assert contents("before") == contents("parts")
    flip_a_byte("parts/part-1.h5")
    refused("train parts -o run", "part-1.h5", "damaged", ranks=2)


@pytest.mark.parametrize("other", ["train data.h5 --dry-run", "info data.h5"])
def test_ranks_with_different_commands_are_refused(other):
    small_dataset()
    refused(f"train data.h5 -o run : -np 1 {HALOGNN} {other}", "'train'", "two jobs", ranks=1)


def test_a_refused_job_leaves_shards_that_its_retry_uses():
    small_dataset(edge_index=np.array([np.arange(20), np.arange(20, 40)]))
    command = "train data.h5 -o run --epochs 1"
    refused(command, "--model linear", ranks=2)
    assert "partitioning" not in run(f"{command} --model linear", ranks=2).stderr


STEP = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_NODELIST": "here", "SLURM_PROCID": "0"}


@pytest.mark.parametrize("mpi", [{}, {"PMIX_RANK": "0"}, {"PMI_RANK": "0", "PMI_SIZE": "1"}])
def test_a_single_task_starts_no_mpi(mpi):
    small_dataset()
    environment = os.environ | STEP | mpi | {"SLURM_STEP_NUM_TASKS": "1", "OMPI_MCA_pml": "none"}
    run("train data.h5 -o run --epochs 1", env=environment)
    run("predict run data.h5 -o classes.csv", env=environment)
    assert summary()["per_rank"][0]["host"] == os.uname().nodename


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        (STEP | {"SLURM_STEP_NUM_TASKS": "4"}, "add --mpi=pmix to srun"),
        (STEP | {"SLURM_STEP_NUM_TASKS": "4", "PMI_RANK": "0", "PMI_SIZE": "4"}, "--mpi=pmix"),
        ({"PMI_RANK": "0", "PMI_SIZE": "4", "MPI_LOCALNRANKS": "4"}, "use the mpirun of"),
        ({"PMI_RANK": "0", "PMI_SIZE": "4"}, "use the mpirun of"),
    ],
)
def test_tasks_that_cannot_join_are_refused(variables, remedy):
    small_dataset()
    refused("train data.h5 -o run", "started 4", remedy, env=os.environ | variables)
    assert not Path("run").exists()


def test_the_ranks_of_a_host_share_its_memory():
    small_dataset(nodes=40000)
    command = "train data.h5 -o run --layers 60 --hidden 60000"
    refused(command, "60 layers", "for the 3 ranks on this host", ranks=3)
