"""Input past a limit is refused within bounded memory and disk. Messages have no control codes."""

import bz2
import gzip
import json
import resource
import struct
import subprocess
import tarfile
import zipfile
from pathlib import Path

import h5py
import pytest
from commands import refused, run, save_table, small_dataset


def capped(limit, size):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (size, size))}


@pytest.mark.parametrize(
    ("head", "unit", "command", "phrase"),
    [
        (b"0 1\n", b"1 ", "big.txt.gz", "fields"),
        (b"src,dst\n0,1\n", b",,", "--edges big.txt.gz", "cells"),
        (b'id,f\n0,"', b"1 ", "--edges edges.csv --nodes big.txt.gz", "a cell is longer"),
    ],
)
def test_a_line_of_too_many_fields(head, unit, command, phrase):
    Path("big.txt.gz").write_bytes(gzip.compress(head) + gzip.compress(unit * 2**19) * 100)
    Path("edges.csv").write_text("src,dst\n0,0\n")
    limit = capped(resource.RLIMIT_DATA, 2**30)
    refused(f"import {command} -o data.h5", "big.txt.gz, line", phrase, **limit)


def test_an_archive_is_refused_before_it_is_unpacked():
    with open("edges.csv", "wb") as sparse:
        sparse.truncate(2**37)
    subprocess.run(["tar", "cSf", "sparse.tar", "--remove-files", "edges.csv"], check=True)
    with zipfile.ZipFile("zeros.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("edges.csv", bytes(2**26))
    disk = capped(resource.RLIMIT_FSIZE, 2**25)
    refused("import --edges sparse.tar -o data.h5", "sparse.tar", "128.00 GiB", **disk)
    refused("import --edges zeros.zip -o data.h5", "zeros.zip (edges.csv)", "NUL", **disk)
    Path("blank.txt.bz2").write_bytes(bz2.compress((b" " * 4095 + b"\n") * 2**12) * 5)
    refused("import blank.txt.bz2 -o data.h5", "2000 times its size")
    with tarfile.open("names.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("n" * 10**5))
    assert len(refused("import names.tar -o data.h5", "a name of over").stderr) < 300


def test_a_stored_file_cannot_claim_more_than_it_holds():
    tensor = {"dtype": "F32", "shape": [2**18], "data_offsets": [0, 2**20]}
    header = json.dumps({str(name): tensor for name in range(2000)}).encode()
    Path("same.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(2**20))
    with h5py.File("hollow.h5", "w") as file:
        file.create_dataset("header", shape=(2**31,), dtype="u1", chunks=(2**18,))
    for name in ["same.safetensors", "hollow.h5"]:
        refused(f"info {name}", name, "damaged", **capped(resource.RLIMIT_DATA, 2**30))


@pytest.mark.parametrize(
    "text",
    [
        "a." * 10**5 + "a = 1",
        "[" + '"a,".' * 10**5 + "a]",
        "1.1 . " * 10**5 + "1 = 1",
        "1. " * 10**5 + "1 = 1",
        "#\n" * 2**22,
    ],
    ids=["key", "heading", "numbers", "spaces", "size"],
)
def test_a_configuration_of_no_reasonable_shape(text):
    Path("deep.toml").write_text(text)
    refused("train data.h5 -o run --config deep.toml", "deep.toml, line", "a configuration may")


@pytest.mark.parametrize("place", ["{}", '{{"__metadata__":{{"halognn":"{}"}}}}'])
def test_deep_json_in_a_model(place):
    small_dataset()
    header = place.format("[" * 10**6 + "]" * 10**6).encode()
    Path("deep.safetensors").write_bytes(struct.pack("<Q", len(header)) + header)
    refused("predict deep.safetensors data.h5 -o classes.csv", "deep.safetensors")


def test_control_codes_reach_files_but_no_message():
    code = "\x1b[2J\x9b\x07"
    save_table(
        "nodes.csv", [["id", "f", "label"], *[[n, n % 7, f"{n % 2}{code}"] for n in range(20)]]
    )
    Path(f"e{code}.csv").write_text("source,target\n0,1\n1,0\n")
    with tarfile.open("edges.tar", "w") as archive:
        archive.add(f"e{code}.csv")
    Path("bad.toml").write_text('model = "\\u001b[2J\\nhalognn: error: forged"')
    results = [
        run("import --nodes nodes.csv --edges edges.tar --split 1,0,0 -o data.h5"),
        run("train data.h5 -o run --epochs 1"),
        run("info run --json"),
        refused("import --nodes edges.tar --edges edges.tar -o other.h5", "\\u001b"),
        refused("train data.h5 -o other --config bad.toml"),
    ]
    assert not set("\x1b\x9b\x07") & {c for each in results for c in each.stdout + each.stderr}
    assert code in run("predict run data.h5 -o -").stdout
