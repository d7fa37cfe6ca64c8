"""Small tables and arrays for the tests of import's rules."""

import shutil
from pathlib import Path

import numpy as np
from commands import refused, run, save_folder, save_table
from layouts import write
from stored import features_in, header_of

TABLES = "import --nodes nodes.csv --edges edges.csv -o data.h5 --force"
ARRAYS = "import arrays -o data.h5 --force"
EDGES = "import --edges edges.csv -o data.h5 --force"


def save_nodes(separator=",", **columns):
    """A ring of nodes n0, n1 and so on, with these columns."""
    size = len(next(iter(columns.values())))
    rows = [["id", *columns]]
    rows += [[f"n{n}", *cells] for n, cells in enumerate(zip(*columns.values(), strict=True))]
    save_table("nodes.csv", rows, separator)
    write("edges.csv", "src,dst\n" + "".join(f"n{n},n{(n + 1) % size}\n" for n in range(size)))


def save_ring(size, **arrays):
    shutil.rmtree("arrays", ignore_errors=True)
    ring = np.array([np.arange(size), np.roll(np.arange(size), 1)])
    save_folder("arrays", {"edge_index": ring} | arrays)


def features_by_name(flags=""):
    """Imports the tables. Each of their features must be one number."""
    run(f"{TABLES} {flags}")
    names = header_of("data.h5")["feature_names"]
    return dict(zip(names, features_in("data.h5").T.tolist(), strict=True))


def writes_nothing(command, *phrases):
    Path("data.h5").unlink(missing_ok=True)
    result = refused(command, *phrases)
    assert not Path("data.h5").exists()
    return result.stderr
