"""Jobs within a memory budget."""

import resource
from pathlib import Path

import numpy as np
import pytest
from commands import (
    contents,
    launch,
    refused,
    run,
    save_folder,
    small_arrays,
    small_dataset,
)

MEBIBYTE = 2**20


def peak_bytes(arguments):
    result = run(arguments, prefix=["/usr/bin/time", "-f", "%M"])
    return int(result.stderr.splitlines()[-1]) * 1024


def test_an_input_four_times_the_budget_imports_within_it():
    random = np.random.default_rng(0)
    nodes, edges = 60_000, 4_000_000
    arrays = {
        "edge_index": random.integers(0, nodes, (2, edges)),
        "edge_weight": random.integers(1, 9, edges).astype(float),
        "x": random.random((640, nodes)).T,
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
    assert contents("tight") == contents("loose")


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
        result = launch(command)
        assert (result.returncode, Path(f"{size}.h5").exists()) in [(0, True), (2, False)]
        assert result.returncode == 0 or "--memory" in result.stderr
    run("import --nodes nodes.csv --edges edges.csv -o 100.h5 --memory 100M")
    run("generate --nodes 10000 --edges 20000 --features 1000 -o wide.h5")
    refused("partition wide.h5 --parts 512 -o parts --memory 70M", "would take")


def test_many_small_tables_are_refused_before_they_pass_the_budget():
    Path("t.csv").write_text("id,x\n" + "".join(f"{at},{at % 7}\n" for at in range(5000)))
    tables = (f'[[nodes]]\ntype = "t{at}"\nfiles = ["t.csv"]\n' for at in range(1000))
    edges = '[[edges]]\nsource = "t0"\ntarget = "t1"\nfiles = ["e.csv"]'
    Path("e.csv").write_text("source,target\n0,1\n")
    Path("all.toml").write_text("".join(tables) + edges)
    refused("import --config all.toml -o data.h5 --memory 80M", "up to t.csv", "80.0 MiB")


def test_a_job_that_cannot_fit_says_so_first():
    refused(
        "generate --like papers -o big.h5 --memory 1G", "111059956 nodes", "--memory is 1.00 GiB"
    )
    run("generate --nodes 50000 --edges 2000000 --features 1 -o data.h5")
    command = "partition data.h5 --parts 2 -o parts"
    result = refused(
        f"{command} --memory 100M", "50000 nodes", "would take", "100.0 MiB", "--coarsen always"
    )
    assert "partitioning" not in result.stderr.split("error")[0]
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


def test_short_rows_import_within_a_small_budget():
    Path("edges.csv").write_text("source,target\n" + "1,2\n" * 3_000_000)
    assert peak_bytes("import --edges edges.csv -o data.h5 --memory 80M") <= 80 * MEBIBYTE
