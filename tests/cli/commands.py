"""Runs halognn as a user does, and makes small inputs for it."""

import csv
import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np

HALOGNN = os.environ["HALOGNN"]
ROOT = Path(__file__).resolve().parents[2]
STOPPED = 75


def launch(arguments, ranks=None, prefix=(), program=HALOGNN, **options):
    launcher = ["mpirun", "--timeout", "100", "-np", str(ranks)] if ranks else []
    return subprocess.run(
        [*prefix, *launcher, program, *arguments.split()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        **options,
    )


def run(arguments, ranks=None, **options):
    result = launch(arguments, ranks, **options)
    assert result.returncode == 0, result.stderr
    return result


def refused(arguments, *phrases, ranks=None, code=2, **options):
    """Expects exactly one error message, which holds every phrase."""
    result = launch(arguments, ranks, **options)
    errors = [line for line in result.stderr.splitlines() if "halognn: error" in line]
    assert (result.returncode, len(errors)) == (code, 1), result.stderr
    for phrase in phrases:
        assert phrase in errors[0]
    return result


def report(arguments):
    return json.loads(run(f"{arguments} --json").stdout)


def summary(folder="run"):
    return json.loads(Path(folder, "summary.json").read_text())


def metrics(folder="run"):
    return [json.loads(line) for line in Path(folder, "metrics.jsonl").read_text().splitlines()]


def losses(folder="run"):
    return [line["loss"] for line in metrics(folder)]


def logits(folder="run", data="data.h5", ranks=None):
    run(f"predict {folder} {data} -o out.csv --logits out.npy --force", ranks=ranks)
    return np.load("out.npy")


def model_bytes(folder="run"):
    return Path(folder, "model.safetensors").read_bytes()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def flip_a_byte(path):
    content = bytearray(Path(path).read_bytes())
    content[len(content) // 2] ^= 1
    Path(path).write_bytes(content)


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def small_arrays(nodes=40, **changes):
    """A change of None removes the array."""
    random = np.random.default_rng(0)
    arrays = {
        "edge_index": random.integers(0, nodes, (2, 4 * nodes)),
        "x": random.integers(1, 9, (nodes, 3)).astype(np.float32),
        "y": np.arange(nodes) % 3,
        "train_idx": np.arange(0, nodes // 2),
        "valid_idx": np.arange(nodes // 2, nodes - 2),
        "test_idx": np.arange(nodes - 2, nodes),
    }
    return {name: array for name, array in (arrays | changes).items() if array is not None}


def save_folder(folder, arrays):
    Path(folder).mkdir()
    for name, array in arrays.items():
        np.save(Path(folder, name), array)


def small_dataset(name="data", **changes):
    save_folder(name, small_arrays(**changes))
    run(f"import {name} -o {name}.h5")


def save_tensors(path, tensors):
    header, data = {}, b""
    for name, tensor in tensors.items():
        raw = tensor.astype("<f4").tobytes()
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": offsets}
        data += raw
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)


def load_tensors(path):
    content = Path(path).read_bytes()
    start = 8 + struct.unpack("<Q", content[:8])[0]
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    types = {"F32": "<f4", "I64": "<i8"}
    return {
        name: np.frombuffer(
            content[start:][slice(*entry["data_offsets"])], types[entry["dtype"]]
        ).reshape(entry["shape"])
        for name, entry in header.items()
    }


def tensor_bytes(folder="run"):
    tensors = load_tensors(Path(folder, "model.safetensors"))
    return {name: tensor.tobytes() for name, tensor in tensors.items()}


def save_table(path, rows, separator=","):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)


def served(arguments, server="--threads 1"):
    return f"{arguments} --device remote : -np 1 {HALOGNN} serve {server}"
