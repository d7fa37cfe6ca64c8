"""Saves arrays of NumPy, SciPy and PyTorch in the files that the importer reads."""

from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from halognn.errors import InputError

# What the importer calls the parts of a sparse matrix that stands in for an array.
SPARSE_PREFIXES = {"edge_index": "adj", "x": "attr", "y": "labels"}
# What Arrow and NumPy raise for values that they cannot take.
NOT_CONVERTED = (pa.ArrowException, OverflowError, TypeError, ValueError)


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr") or "sparse" in str(getattr(value, "layout", ""))


def _require_plain_index(frame: Any, name: str) -> None:
    if not np.array_equal(frame.index, np.arange(len(frame))):
        raise InputError(
            f"{name} has an index, but arrays go by position; put its rows in the nodes' order, "
            "and pass its to_numpy()"
        )


def dense(value: Any, name: str) -> npt.NDArray[Any]:
    if is_sparse(value):
        raise InputError(f"{name} is sparse, as only edges, features and labels may be; convert it")
    if hasattr(value, "iloc") and not name.startswith("edge") and not name.endswith("_idx"):
        _require_plain_index(value, name)
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy()
    try:
        array = np.asarray(value)
        mask = np.ma.getmaskarray(value).ravel() if np.ma.is_masked(value) else None
        if array.dtype.kind not in "OT" and mask is None:
            return array
        values = pa.array(array.ravel().tolist(), mask=mask, from_pandas=True)
    except NOT_CONVERTED as error:
        raise InputError(f"{name} is no array of numbers or of strings: {error}") from None
    if pa.types.is_string(values.type):
        return np.array(values.fill_null("").to_pylist(), str).reshape(array.shape)
    if not pa.types.is_primitive(values.type) or pa.types.is_temporal(values.type):
        raise InputError(f"{name} holds values of the type {values.type}; give numbers or strings")
    numbers = values.cast(pa.float64(), safe=False) if values.null_count else values
    return np.asarray(numbers.to_numpy(zero_copy_only=False)).reshape(array.shape)


def _csr_parts(matrix: Any, name: str) -> dict[str, Any]:
    if hasattr(matrix, "tocsr"):
        rows = matrix.tocsr()
        parts = rows.indptr, rows.indices, rows.data
    else:
        rows = matrix.to_sparse_csr()
        parts = rows.crow_indices(), rows.col_indices(), rows.values()
    named = zip(("indptr", "indices", "data", "shape"), (*parts, tuple(rows.shape)), strict=True)
    return {part: dense(values, name) for part, values in named}


def save_features(features: Any, stem: Path, name: str) -> Path:
    """Returns the file, for the flag --features."""
    if is_sparse(features):
        np.savez(stem.with_suffix(".npz"), format=b"csr", **_csr_parts(features, name))
        return stem.with_suffix(".npz")
    np.save(stem.with_suffix(".npy"), dense(features, name))
    return stem.with_suffix(".npy")


def save_arrays(arrays: dict[str, Any], folder: Path) -> dict[str, str]:
    """Returns what messages should call the folder and its files."""
    folder.mkdir()
    names = {str(folder): "the graph"}
    for name, value in arrays.items():
        if not name.isidentifier():
            raise InputError(f"no array is called {name!r}; leave it out")
        if is_sparse(value) and name in SPARSE_PREFIXES:
            parts = _csr_parts(value, name)
            files = {f"{SPARSE_PREFIXES[name]}_{part}.npy": own for part, own in parts.items()}
        else:
            files = {f"{name}.npy": dense(value, name)}
        for file, array in files.items():
            np.save(folder / file, array)
            names |= {str(folder / file): name, file: name}
    return names
