"""Jobs within a memory budget, and estimates of what training needs."""

import resource
from pathlib import Path

import numpy as np
import pytest
from commands import launch, refused, report, run, save_folder, small_arrays, small_dataset, summary

MEBIBYTE = 2**20


def peak_bytes(arguments):
    result = run(arguments, prefix=["/usr/bin/time", "-f", "%M"])
    return int(result.stderr.splitlines()[-1]) * 1024


def same_files(first, second):
    return all(
        path.read_bytes() == Path(second, path.name).read_bytes() for path in Path(first).iterdir()
    )


def test_an_input_four_times_the_budget_imports_within_it():
    random = np.random.default_rng(0)
    nodes, edges = 60_000, 4_000_000
    arrays = {
        "edge_index": random.integers(0, nodes, (2, edges)),
        "edge_weight": random.integers(1, 9, edges).astype(float),
        "x": np.asfortranarray(random.random((nodes, 640))),
        "y": np.arange(nodes) % 3,
    }
    save_folder("data", arrays)
    assert sum(array.nbytes for array in arrays.values()) > 4 * 96 * MEBIBYTE
    assert peak_bytes("import data --undirected -o tight.h5 --memory 96M") <= 96 * MEBIBYTE
    run("import data --undirected -o loose.h5")
    assert Path("tight.h5").read_bytes() == Path("loose.h5").read_bytes()


def test_generate_and_partition_do_not_depend_on_the_budget():
    shape = "--nodes 50000 --edges 600000 --features 800"
    assert peak_bytes(f"generate {shape} -o tight.h5 --memory 80m") <= 80 * MEBIBYTE
    run(f"generate {shape} -o loose.h5")
    assert Path("tight.h5").read_bytes() == Path("loose.h5").read_bytes()
    command = "partition tight.h5 --parts 3 --coarsen always"
    assert peak_bytes(f"{command} -o tight --memory 0.1GiB") <= 102 * MEBIBYTE
    run(f"{command} -o loose")
    assert same_files("tight", "loose")


@pytest.mark.parametrize("header", ["source,target,w", None])
def test_text_spills_too(header):
    pairs = np.random.default_rng(0).integers(0, 5000, (300_000, 3 if header else 2))
    np.savetxt("edges.csv", pairs, "%d", ",", header=header or "", comments="")
    source = "--edges edges.csv --edge-feature-columns w" if header else "edges.csv"
    run(f"import {source} -o tight.h5 --memory 80M")
    run(f"import {source} -o loose.h5")
    assert Path("tight.h5").read_bytes() == Path("loose.h5").read_bytes()


def test_wide_rows_stream_or_are_refused_cleanly():
    save_folder("data", small_arrays(nodes=5000, edge_attr=np.ones((20_000, 500), np.float32)))
    assert peak_bytes("import data -o data.h5 --memory 64M") <= 64 * MEBIBYTE
    header = "id," + ",".join(f"f{column}" for column in range(1500))
    np.savetxt(
        "nodes.csv",
        np.arange(1500)[:, None] + np.zeros(1501),
        "%d",
        ",",
        header=header,
        comments="",
    )
    Path("edges.csv").write_text("source,target\n0,1\n")
    for size in [36, 40, 44, 48]:
        command = f"import --nodes nodes.csv --edges edges.csv -o {size}.h5 --memory {size}M"
        assert launch(command).returncode in [0, 2]
    run("generate --nodes 10000 --edges 20000 --features 1000 -o wide.h5")
    refused("partition wide.h5 --parts 512 -o parts --memory 70M", "would take")


def test_a_job_that_cannot_fit_says_so_first():
    refused(
        "generate --like papers -o big.h5 --memory 1G", "111059956 nodes", "--memory is 1.00 GiB"
    )
    run("generate --nodes 50000 --edges 2000000 --features 1 -o data.h5")
    command = "partition data.h5 --parts 2 -o parts"
    refused(
        f"{command} --memory 100M", "50000 nodes", "would take", "100.0 MiB", "--coarsen always"
    )
    assert "partitioning" not in launch(f"{command} --memory 100M").stderr.split("error")[0]
    refused(f"{command} --method libra --coarsen always", "--coarsen")
    for size in ["100", "-1G", "1X", "G", "0M"]:
        refused(f"{command} --memory={size}", "--memory", "16G")
    assert [path.name for path in Path().iterdir()] == ["data.h5"]


def test_a_full_disk_while_spilling_keeps_the_earlier_dataset():
    small_dataset()
    earlier = Path("data.h5").read_bytes()
    refused(
        "generate --nodes 50000 --edges 2000000 -o data.h5 --force --memory 100M",
        "cannot write temporary data",
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (MEBIBYTE, MEBIBYTE)),
    )
    assert Path("data.h5").read_bytes() == earlier


def test_a_flipped_byte_in_a_dataset_or_shard_is_named_and_loses_nothing():
    run("generate --nodes 2000 --features 200 -o data.h5")
    run("partition data.h5 --parts 2 -o parts")
    run("partition data.h5 --parts 2 -o before")

    def flip(path):
        content = bytearray(Path(path).read_bytes())
        content[len(content) // 2] ^= 1
        Path(path).write_bytes(content)

    flip("data.h5")
    refused("partition data.h5 --parts 2 -o parts --force", "data.h5", "damaged")
    assert same_files("before", "parts")
    flip("parts/part-1.h5")
    refused("train parts -o run", "part-1.h5", "damaged", ranks=2)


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
