"""Sends Arrow's batches as a typed table, with the index and categories that pandas has noted."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from halognn._typed_table import write_batch, write_header, write_message

UNNAMED_INDEX = "__index_level_"
MOST_ROWS = 1 << 16
BATCH_BYTES = 1 << 23


def rows_per_batch(rows: int, size: int, columns: int) -> int:
    """A batch of a wide table is larger, since each column costs some calls."""
    return max(1, min(MOST_ROWS, rows * max(BATCH_BYTES, columns << 12) // max(size, 1)))


def _widened_bytes(column: pa.Array) -> int:
    try:
        return max(int(column.nbytes), 8 * len(column))
    except pa.ArrowException:
        # Older releases of Arrow cannot size views, in which polars has its strings.
        return 64 * len(column)


class _Columns:
    """A named index comes first, as pandas writes it to CSV. One without a name comes last."""

    def __init__(self, schema: pa.Schema, rows: int | None, wants_index: bool) -> None:
        noted: dict[str, Any] = schema.pandas_metadata or {}
        levels = [self._level(level, schema, rows) for level in noted.get("index_columns", [])]
        index = [level for level in levels if level is not None]
        taken = [source for _, source in index]
        # Parquet itself keeps only categories that are strings.
        categories = {
            column.get("field_name")
            for column in noted.get("columns", [])
            if column.get("pandas_type") == "categorical"
        }
        own: list[tuple[pa.Field, int | range]] = [
            (_as_category(column) if column.name in categories else column, place)
            for place, column in enumerate(schema)
            if place not in taken
        ]
        named = [level for level in index if not level[0].name.startswith(UNNAMED_INDEX)]
        columns = named + own
        self.index = 0 if len(index) == len(named) == 1 else None
        if wants_index and len(index) == 1 and not named:
            self.index = len(columns)
            columns.append((index[0][0].with_name(""), index[0][1]))
        self.fields = [column for column, _ in columns]
        self.sources = [source for _, source in columns]

    @staticmethod
    def _level(
        level: str | dict[str, Any], schema: pa.Schema, rows: int | None
    ) -> tuple[pa.Field, int | range] | None:
        """None if the table has changed since pandas made its note."""
        if isinstance(level, str):
            place = schema.get_field_index(level)
            return (schema.field(place), place) if place >= 0 else None
        numbers = range(level["start"], level["stop"], level["step"])
        name = UNNAMED_INDEX if level["name"] is None else str(level["name"])
        is_current = len(numbers) == rows and name not in schema.names
        return (pa.field(name, pa.int64()), numbers) if is_current else None

    def arrays(self, batch: pa.RecordBatch, first_row: int) -> list[pa.Array]:
        def numbers(all_rows: range) -> pa.Array:
            own = all_rows[first_row : first_row + batch.num_rows]
            values = pa.py_buffer(np.arange(own.start, own.stop, own.step, dtype=np.int64))
            return pa.Array.from_buffers(pa.int64(), len(own), [None, values])

        return [numbers(at) if isinstance(at, range) else batch.column(at) for at in self.sources]


def _as_category(column: pa.Field) -> pa.Field:
    if pa.types.is_dictionary(column.type) or not pa.types.is_primitive(column.type):
        return column
    return column.with_type(pa.dictionary(pa.int32(), column.type))


def send_batches(
    file: BinaryIO,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    rows: int | None,
    wants_index: bool,
) -> None:
    columns = _Columns(schema, rows, wants_index)
    write_header(file, columns.fields, columns.index)
    first_row = 0
    for batch in batches if columns.fields else []:
        widened = sum(map(_widened_bytes, batch.columns))
        step = rows_per_batch(batch.num_rows, widened, batch.num_columns)
        for first in range(0, batch.num_rows, step):
            piece = batch.slice(first, step)
            write_batch(file, columns.fields, columns.arrays(piece, first_row))
            first_row += piece.num_rows
    write_message(file, rows=0)
