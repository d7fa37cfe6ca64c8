"""Writes Arrow's batches in the form that datasets/typed/typed_reader.cpp reads.

After START, all is in buffers, each of which follows its size as a little-endian int64. The first
is JSON that describes the columns. A batch is JSON with its number of `rows` and the type of each
column's `values`. Three buffers follow for each column: a byte for each row that is 1 for a null,
or nothing if there is none; for strings and lists, an int64 for each row that says where its bytes
end; and the values. A batch of no rows ends the table, and JSON with an `error` may stand in place
of any other.
"""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

START = b"\x89halognn table\n"
# In a field's metadata, it names a type that Arrow lacks. The strings of the type "object" spell
# values of mixed types, and may be read as a CSV file's.
GIVEN = b"halognn given"
TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

Buffer = npt.NDArray[Any]


def _nothing() -> Buffer:
    return np.empty(0, np.int64)


@dataclass
class _Values:
    kind: str
    data: Buffer = field(default_factory=_nothing)
    ends: Buffer = field(default_factory=_nothing)
    is_list: bool = False


def _is_any(kind: pa.DataType, *tests: str) -> bool:
    return any(getattr(pa.types, f"is_{test}")(kind) for test in tests)


def _is_string(kind: pa.DataType) -> bool:
    return _is_any(kind, "string", "large_string", "string_view")


def _is_list(kind: pa.DataType) -> bool:
    return _is_any(kind, "list", "large_list", "fixed_size_list", "list_view", "large_list_view")


def _decoded(array: pa.Array) -> pa.Array:
    kind = array.type
    if isinstance(kind, pa.UuidType):
        ids = array.storage.to_pylist()
        return pa.array([own and str(uuid.UUID(bytes=own)) for own in ids], pa.large_string())
    if isinstance(kind, pa.BaseExtensionType):
        return _decoded(array.storage)
    if pa.types.is_dictionary(kind):
        names = array.dictionary
        # Arrow cannot take rows of views.
        names = names.cast(pa.large_string()) if pa.types.is_string_view(names.type) else names
        return _decoded(names.take(array.indices))
    return _decoded(pc.run_end_decode(array)) if pa.types.is_run_end_encoded(kind) else array


def _stored(array: pa.Array, kind: npt.DTypeLike, extra: int = 0) -> Buffer:
    """Its first buffer of values, without a copy. What stands under a null means nothing."""
    if len(array) == 0:
        return np.zeros(extra, kind)
    first = array.offset * np.dtype(kind).itemsize
    return np.frombuffer(array.buffers()[1], kind, len(array) + extra, first)


def _strings(array: pa.Array) -> _Values:
    array = array.cast(pa.large_string())
    offsets = _stored(array, np.int64, 1)
    data = np.frombuffer(array.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    return _Values("string", data, offsets[1:] - offsets[0])


def _cast(array: pa.Array, kind: str) -> _Values:
    return _Values(kind, _stored(array.cast(kind), kind))


def _nulls(array: pa.Array) -> Buffer:
    return _stored(array.is_null().cast(pa.uint8()), np.uint8) if array.null_count else _nothing()


def _lists(array: pa.Array) -> _Values:
    entries = _decoded(array.flatten())
    lengths = pc.list_value_length(array).cast(pa.int64())
    counts = _stored(lengths, np.int64)
    ends = np.cumsum(np.where(_nulls(lengths), 0, counts) if lengths.null_count else counts)
    if _is_string(entries.type) or _is_any(entries.type, "null", "date"):
        strings = _strings(entries.cast(pa.large_string()).fill_null(""))
        own_ends = np.concatenate([[0], strings.ends + np.arange(1, len(entries) + 1)])
        return _Values("string", np.insert(strings.data, strings.ends, 0), own_ends[ends], True)
    if not _is_any(entries.type, "integer", "floating", "boolean", "decimal"):
        return _Values("other")
    is_narrow = entries.type.bit_width <= 16 or pa.types.is_float32(entries.type)
    kind = "float32" if is_narrow else "float64"
    # A double would merge large codes, but only it has a value for a null.
    if (
        pa.types.is_integer(entries.type)
        and entries.type.bit_width == 64
        and not entries.null_count
    ):
        kind = str(entries.type)
    if pa.types.is_decimal(entries.type):
        entries = entries.cast(pa.large_string())
    data = _stored(entries.cast(kind, safe=False), kind)
    if entries.null_count:
        data = np.where(_nulls(entries), np.array(np.nan, kind), data)
    return _Values(kind, data, ends * data.itemsize, True)


def _decimals(array: pa.Array) -> _Values:
    if array.type.scale != 0:
        # Arrow's own cast does not round to the nearest.
        return _cast(array.cast(pa.large_string()), "float64")
    if array.type.precision <= 18:
        return _cast(array, "int64")
    digits = _strings(array)
    return _Values("text", digits.data, digits.ends)


def _values_of(array: pa.Array) -> _Values:
    kind = array.type
    if pa.types.is_integer(kind):
        return _cast(array, "uint64" if pa.types.is_uint64(kind) else "int64")
    if pa.types.is_floating(kind):
        return _cast(array, "float64" if pa.types.is_float64(kind) else "float32")
    if pa.types.is_boolean(kind):
        return _Values("truth", _stored(array.cast(pa.uint8()), np.uint8))
    if _is_string(kind) or pa.types.is_null(kind):
        return _strings(array)
    if _is_any(kind, "timestamp", "date"):
        is_finer = getattr(kind, "unit", "") == "ns"
        instants = array.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=not is_finer)
        return _Values("instant", _stored(instants, np.int64))
    if _is_any(kind, "duration", "time"):
        return _Values("float64", _stored(array, f"i{kind.byte_width}") / TICKS_A_SECOND[kind.unit])
    if pa.types.is_decimal(kind):
        return _decimals(array)
    return _lists(array) if _is_list(kind) else _Values("other")


def _given_type(kind: pa.DataType) -> str:
    """The name from which _results.py restores it."""
    if pa.types.is_dictionary(kind):
        return f"category<{_given_type(kind.value_type)}>"
    if _is_list(kind):
        return f"list<{_given_type(kind.value_type)}>"
    return "string" if _is_string(kind) else str(kind)


def _column_values(column: pa.Field, array: pa.Array) -> _Values:
    values = _values_of(array)
    if (column.metadata or {}).get(GIVEN) == b"object":
        values.kind = "text"
    return values


def _described(column: pa.Field, sample: pa.Array) -> dict[str, object]:
    values = _column_values(column, _decoded(sample))
    given = _given_type(column.type)
    if own := (column.metadata or {}).get(GIVEN):
        given = f"category<{own.decode()}>" if given.startswith("category") else own.decode()
    return {
        "name": column.name,
        "values": values.kind,
        "list": values.is_list,
        "category": "category<" in given,
        "given": given,
    }


def _leaves(column: pa.Field, array: pa.Array) -> Iterator[tuple[pa.Field, pa.Array]]:
    """Each member of a struct is a column of its own."""
    if not pa.types.is_struct(array.type):
        yield column, array
        return
    for member, own in zip(column.flatten(), array.flatten(), strict=True):
        yield from _leaves(member, own)


def _write_buffer(file: BinaryIO, content: Buffer | bytes) -> None:
    view = memoryview(content) if isinstance(content, bytes) else content.data
    file.write(view.nbytes.to_bytes(8, "little"))
    file.write(view)


def write_message(file: BinaryIO, **message: object) -> None:
    _write_buffer(file, json.dumps(message).encode())


def write_header(file: BinaryIO, columns: list[pa.Field], index: int | None) -> None:
    """`index` is the place of the column that was a DataFrame's index."""
    leaves = [list(_leaves(column, pa.nulls(0, column.type))) for column in columns]
    if index is not None:
        index = sum(map(len, leaves[:index])) if len(leaves[index]) == 1 else None
    write_message(file, columns=[_described(*leaf) for own in leaves for leaf in own], index=index)


def write_batch(file: BinaryIO, columns: list[pa.Field], arrays: list[pa.Array]) -> None:
    kinds, buffers = [], []
    for pair in zip(columns, arrays, strict=True):
        for column, stored in _leaves(*pair):
            array = _decoded(stored)
            values = _column_values(column, array)
            kinds.append(values.kind)
            buffers += [_nulls(array), values.ends, values.data]
    write_message(file, rows=len(arrays[0]), values=kinds)
    for buffer in buffers:
        _write_buffer(file, buffer)
