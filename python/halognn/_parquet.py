"""Reads Parquet and Feather files for `halognn import`, which runs this as a child.

Each request on the socket is a format, 1 or 0 for whether an unnamed index is wanted, and a path,
with spaces between them and a NUL at the end. The answer is a typed table.
"""

import os
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from halognn._batches import rows_per_batch, send_batches
from halognn._typed_table import START, write_message

SOCKET = 3


def _send_parquet(answer: BinaryIO, source: pa.NativeFile, wants_index: bool) -> None:
    file = pq.ParquetFile(
        source,
        buffer_size=1 << 16,
        pre_buffer=False,
        page_checksum_verification=True,
        # Spark's timestamps would overflow as nanoseconds, as the year 9999 does.
        coerce_int96_timestamp_unit="us",
    )
    facts = file.metadata
    step = 1
    if facts.num_row_groups > 0:
        group = facts.row_group(0)
        values = sum(group.column(place).num_values for place in range(group.num_columns))
        size = max(group.total_byte_size, 8 * values)
        step = rows_per_batch(max(group.num_rows, 1), size, group.num_columns)
    send_batches(answer, file.schema_arrow, file.iter_batches(step), facts.num_rows, wants_index)


def _send_feather(answer: BinaryIO, source: pa.NativeFile, wants_index: bool) -> None:
    file = pa.ipc.open_file(source)
    places = range(file.num_record_batches)
    rows = (
        sum(file.get_batch(place).num_rows for place in places)
        if file.schema.pandas_metadata
        else None
    )

    def sound_batch(place: int) -> pa.RecordBatch:
        batch = file.get_batch(place)
        batch.validate(full=True)
        return batch

    send_batches(answer, file.schema, map(sound_batch, places), rows, wants_index)


def _answer(request: bytes, answer: BinaryIO) -> None:
    kind, wants_index, path = os.fsdecode(request).split(" ", 2)
    answer.write(START)
    answer.flush()
    try:
        with pa.OSFile(os.fsencode(path)) as source:
            (_send_parquet if kind == "Parquet" else _send_feather)(
                answer, source, wants_index == "1"
            )
    except Exception as error:
        cause = " ".join(str(error).split())
        write_message(answer, error=f"cannot be read as {kind} ({cause}); copy or save it again")
    answer.flush()


def main() -> None:
    unread = b""
    with open(SOCKET, "wb") as answer:
        while block := os.read(SOCKET, 1 << 16):
            *requests, unread = (unread + block).split(b"\0")
            for request in requests:
                _answer(request, answer)


if __name__ == "__main__":
    main()
