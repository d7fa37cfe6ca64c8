"""Installs DGL and PyTorch Geometric for the comparisons."""

import shutil
import sys
from pathlib import Path

from product import capture

PACKAGES = {
    "dgl": "dgl=2.3.0 pytorch=*=cpu* torchdata<0.10 scipy pandas pydantic",
    "pyg": "pytorch=*=cpu_mkl* pytorch_geometric pytorch_sparse safetensors",
}
# Keeps freed memory, on huge pages. The peers allocate their tensors anew in every epoch.
TUNED_MALLOC = (
    "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736"
)


def install(peer: str, prefix: Path) -> Path:
    """Returns its interpreter."""
    python = prefix / "bin/python"
    if not python.exists():
        if shutil.which("micromamba") is None:
            sys.exit(f"Install micromamba, or pass --{peer}-python.")
        create = ["micromamba", "create", "-y", "-c", "conda-forge", "-p"]
        capture([*create, prefix, "python=3.11", "h5py", *PACKAGES[peer].split()])
    return python
