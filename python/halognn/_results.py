"""Reads the program's CSV files, and gives ids and classes the types that they came in."""

import contextlib
import csv
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from halognn._frames import Objects
from halognn._typed_table import TICKS_A_SECOND


def read_result(path: Path, text_columns: list[str]) -> pa.Table:
    with open(path, encoding="utf-8", newline="") as file:
        names = next(csv.reader(file))
    # Numbers that happen to be whole are floats too.
    types = dict.fromkeys(names, pa.float64())
    types |= dict.fromkeys(text_columns, pa.large_string()) | {"rank": pa.int64()}
    return pyarrow.csv.read_csv(
        path,
        # A block must hold a whole row.
        pyarrow.csv.ReadOptions(block_size=max(1 << 24, 16 * len(",".join(names).encode()))),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=types),
    )


def _cast(texts: pa.ChunkedArray, given: str) -> "pd.Series[Any]":
    """Raises a ValueError if the type would change a value."""
    if given == str(pa.uuid()):
        return pd.Series(list(map(uuid.UUID, texts.to_pylist())), dtype=object)
    if given.startswith("period["):
        return pd.Series(pd.DatetimeIndex(texts.to_numpy()).to_period(given[7:-1]))
    if zoned := re.fullmatch(r"timestamp\[(\w+), tz=(.*)\]", given):
        values = texts.cast(pa.timestamp(zoned[1])).cast(pa.timestamp(zoned[1], zoned[2]))
    elif decimal := re.fullmatch(r"(decimal\d+)\((\d+), (-?\d+)\)", given):
        values = texts.cast(getattr(pa, decimal[1])(int(decimal[2]), int(decimal[3])))
    elif ticks := re.fullmatch(r"(duration|time32|time64)\[(\w+)\]", given):
        counts = pc.round(pc.multiply(texts.cast(pa.float64()), TICKS_A_SECOND[ticks[2]]))
        values = counts.cast("int32" if ticks[1] == "time32" else "int64").cast(given)
    else:
        values = texts.cast(given)
        if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
            _require_exact(values, texts)
    column: pd.Series[Any] = values.to_pandas()
    return column


def _require_exact(numbers: pa.ChunkedArray, texts: pa.ChunkedArray) -> None:
    if pa.types.is_integer(numbers.type):
        is_exact = pc.equal(numbers.cast(pa.large_string()), texts)
    else:
        doubles = texts.cast(pa.float64())
        is_exact = pc.and_(pc.equal(numbers, doubles), pc.less(pc.abs(doubles), 2.0**53))
        is_exact = pc.and_not(is_exact, pc.match_substring_regex(texts, r"^-?0\d"))
    if pc.all(is_exact).as_py() is False:
        raise ValueError("another table had other ids")


def restored(texts: pa.ChunkedArray, given: str, objects: Objects) -> "pd.Series[Any]":
    if category := re.fullmatch(r"category<(.*)>", given):
        return restored(texts, category[1], objects).astype("category")
    if given == "object":
        return pd.Series([objects.get(text, text) for text in texts.to_pylist()], dtype=object)
    # The type of the first column that had such values may not fit those of another.
    if given not in ("", "null"):
        with contextlib.suppress(pa.ArrowException, ValueError):
            return _cast(texts, given)
    # What came as text is then whole numbers, as pandas would read them, if nothing is lost.
    with contextlib.suppress(ValueError):
        return _cast(texts, "int64" if len(texts) else "string")
    return _cast(
        texts, "bool" if set(texts.unique().to_pylist()) <= {"True", "False"} else "string"
    )


def restored_classes(
    texts: pa.ChunkedArray, model: Mapping[str, Any], given: str, objects: Objects
) -> "pd.Series[Any]":
    names = pa.chunked_array([model["class_names"]], pa.large_string())
    if not model["multi_label"]:
        classes = restored(names, given, objects)
        return classes.take(pc.index_in(texts, names.chunk(0)).to_numpy()).reset_index(drop=True)
    if not (listed := re.fullmatch(r"list<(.*)>", given)):
        return restored(texts, "string", objects)
    values = dict(zip(model["class_names"], restored(names, listed[1], objects), strict=True))
    # The program joins them with a mark that none of them holds.
    name = re.compile(f"[{re.escape(''.join(set(''.join(values))))}]+")
    cells = map(name.findall, texts.to_pylist())
    return pd.Series([[values[own] for own in cell] for cell in cells], dtype=object)
