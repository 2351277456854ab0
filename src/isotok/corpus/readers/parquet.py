"""Parquet: one document a row."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from isotok.corpus import records
from isotok.corpus.records import Block, Column, Fault, Fragment, decoded
from isotok.corpus.shards import Span

# The footer's sizes are those of a column's dictionary, so rows can be far longer than they say.
_MOST_ROWS = 2048
_TEXT_TYPES = {
    f"{large}{kind}{view}"
    for kind in ("string", "binary")
    for large, view in (("", ""), ("large_", ""), ("", "_view"))
}


def read_parquet(file: IO[bytes], span: Span, field: str) -> Iterator[Block | Fragment]:
    try:
        yield from _read(file, span, field)
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"{span.source.name}: cannot be read as Parquet: {error}") from None


def _read(file: IO[bytes], span: Span, field: str) -> Iterator[Block]:
    table = pyarrow.parquet.ParquetFile(
        file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
    )
    _check_column(table.schema_arrow, field, span.source.name)
    footer = table.metadata
    column = [footer.schema.column(i).path for i in range(footer.num_columns)].index(field)
    rows_before = 0
    for number in range(footer.num_row_groups):
        group = footer.row_group(number)
        # A row group belongs to the span where it would start if all rows were of one size.
        place = (span.source.size or 0) * rows_before // max(footer.num_rows, 1)
        rows_before += group.num_rows
        if group.num_rows and span.start <= place and (span.end is None or place < span.end):
            size = max(group.column(column).total_uncompressed_size, 1)
            rows = min(records.BLOCK_BYTES * group.num_rows // size + 1, _MOST_ROWS)
            for batch in table.iter_batches(rows, [number], [field], use_threads=False):
                yield Rows(batch.column(field).cast(pyarrow.large_binary()), field)


def _check_column(schema: Any, field: str, path: str) -> None:
    if schema.names.count(field) != 1:
        problem = "more than one" if field in schema.names else "no"
        names = f"{schema.names!r:.200}"
        raise ValueError(f"{path}: {problem} column {field!r} among {names}: --field names another")
    kind = schema.field(field).type
    if str(kind.value_type if pyarrow.types.is_dictionary(kind) else kind) not in _TEXT_TYPES:
        raise ValueError(f"{path}: the column {field!r} holds {kind}, not strings")


class Rows:
    def __init__(self, texts: Any, field: str) -> None:
        self.texts, self.field = texts, field

    def count_lines(self) -> int:
        return len(self.texts)

    def column(self) -> Column | None:
        return Column.of_arrow(self.texts)

    def records(self) -> Iterator[tuple[int, str] | Fault]:
        for row, data in enumerate(self.texts.to_pylist(), 1):
            if data is None:
                yield Fault(row, f"the column {self.field!r} is null")
            else:
                record = decoded(row, data)
                yield record._replace(line=row) if isinstance(record, Fault) else record
