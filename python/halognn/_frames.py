"""Writes a table that is in memory as a typed table: a DataFrame of any library, or Arrow's."""

import contextlib
import datetime
import json
import numbers
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from halognn._arrays import NOT_CONVERTED, dense
from halognn._batches import UNNAMED_INDEX, send_batches
from halognn._typed_table import GIVEN, START
from halognn.errors import InputError

# Values that Arrow has no type for, by the text that stands for each.
Objects = dict[str, object]


def _is_container(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | tuple | frozenset)


def _spelt(values: Iterable[Any], objects: Objects) -> pa.Array:
    texts: list[str | None] = []
    for value in values:
        if pd.isna(value) is True:
            texts.append(None)
            continue
        texts.append(text := str(value))
        if not isinstance(value, str):
            objects.setdefault(text, value)
    return pa.array(texts, pa.large_string())


def _are_alike(values: list[Any]) -> bool:
    """Otherwise Arrow may take a number for a time, or the like."""
    kinds = set(map(type, values)) - {type(None)}
    families = (numbers.Number, datetime.datetime, datetime.timedelta, list | tuple | set)
    return len(kinds) <= 1 or any(all(issubclass(own, all_) for own in kinds) for all_ in families)


def _plain(value: Any) -> Any:
    """Arrow takes no tensors, and their text would have rounded numbers."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return pd.array([value])[0]
    return value.tolist() if hasattr(value, "tolist") else value


def _from_objects(values: Any, objects: Objects) -> tuple[pa.Array, str]:
    first = next((value for value in values if value is not None), None)
    is_simple = pd.api.types.infer_dtype(values) in ("string", "integer", "floating", "boolean")
    if is_simple or isinstance(first, np.ndarray):
        with contextlib.suppress(*NOT_CONVERTED):
            return pa.array(values, from_pandas=True), ""
    plain = list(map(_plain, values))
    if {datetime.date} < set(map(type, plain)) - {type(None)}:
        plain = [pd.Timestamp(own) if type(own) is datetime.date else own for own in plain]
    if _are_alike(plain):
        with contextlib.suppress(*NOT_CONVERTED):
            return pa.array(plain, from_pandas=True), ""
    if any(map(_is_container, plain)):
        return pa.nulls(len(plain), pa.binary()), ""
    return _spelt(plain, objects), "object"


def _converted(values: Any, objects: Objects) -> tuple[pa.Array, str]:
    """Also names the values' type, if Arrow's is another."""
    kind = values.dtype
    if isinstance(kind, pd.CategoricalDtype):
        names, given = _converted(kind.categories, objects)
        codes = values.array.codes
        names = names.combine_chunks() if isinstance(names, pa.ChunkedArray) else names
        return pa.DictionaryArray.from_arrays(codes, names, mask=codes < 0), given
    if isinstance(kind, pd.PeriodDtype):
        return pa.array(values.array.to_timestamp(), from_pandas=True), kind.name
    if isinstance(kind, pd.SparseDtype):
        return _converted(pd.Series(values.array.to_dense()), objects)
    if isinstance(kind, pd.IntervalDtype):
        return _spelt(values, objects), "object"
    if not pd.api.types.is_object_dtype(kind):
        with contextlib.suppress(*NOT_CONVERTED):
            return pa.array(values, from_pandas=True), ""
    return _from_objects(values, objects)


def _name_of(column: object) -> str:
    return ".".join(filter(None, map(str, column))) if isinstance(column, tuple) else str(column)


def _arrow_table(frame: pd.DataFrame, wants_index: bool, objects: Objects) -> pa.Table:
    """Unlike pyarrow's own conversion, it takes mixed columns and repeated names."""
    columns: list[tuple[str, Any]] = [(_name_of(name), values) for name, values in frame.items()]
    taken = {name for name, _ in columns}
    levels = []
    for place, name in enumerate(frame.index.names):
        # set_index(drop=False) leaves the column too.
        if name is not None and _name_of(name) in taken:
            levels.append(_name_of(name))
        elif name is not None or wants_index:
            levels.append(f"{UNNAMED_INDEX}{place}" if name is None else _name_of(name))
            columns.append((levels[-1], frame.index.get_level_values(place)))
    fields, arrays = [], []
    for name, values in columns:
        array, given = _converted(values, objects)
        fields.append(pa.field(name, array.type, metadata={GIVEN: given} if given else None))
        arrays.append(array)
    schema = pa.schema(fields, {"pandas": json.dumps({"index_columns": levels})})
    return pa.Table.from_arrays(arrays, schema=schema)


def _column(values: Any, name: str) -> Any:
    """A matrix is a column of vectors."""
    array = dense(values, name) if hasattr(values, "detach") else values
    return list(array) if isinstance(array, np.ndarray) and array.ndim == 2 else array


def write_frame(table: Any, path: Path, name: str, wants_index: bool, objects: Objects) -> None:
    """`name` is how messages name the table."""
    try:
        if isinstance(table, Mapping):
            own = {key: _column(values, f"{name}[{key!r}]") for key, values in table.items()}
            table = pd.DataFrame(own)
        if isinstance(table, pd.DataFrame):
            table = _arrow_table(table, wants_index, objects)
        elif hasattr(table, "collect_schema") and hasattr(table, "collect"):
            table = table.collect()
        if not hasattr(table, "__arrow_c_stream__"):
            raise InputError(
                f"{name} is of the type {type(table).__name__}; give a DataFrame, an Arrow table, "
                "a dict of columns or a path"
            )
        reader = (
            table.to_reader()
            if isinstance(table, pa.Table)
            else pa.RecordBatchReader.from_stream(table)
        )
        with open(path, "wb") as file:
            file.write(START)
            send_batches(file, reader.schema, reader, getattr(table, "num_rows", None), wants_index)
    except InputError:
        raise
    except NOT_CONVERTED as error:
        raise InputError(f"{name} cannot be read as a table: {error}") from None
