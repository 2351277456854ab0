"""Parquet, Arrow files and tables in memory: one document a row."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
import pyarrow

from isotok.corpus import records
from isotok.corpus.records import (
    CONVERSATION_FIELDS,
    Block,
    Fault,
    FileError,
    Reading,
    Texts,
    no_such,
    splits_at_dots,
    utf8_fault,
)
from isotok.corpus.shards import Span

# The footer's sizes are those of a column's dictionary, so rows can be far longer than they say.
_MOST_ROWS = 2048
_FILE_MAGIC = b"ARROW1\0\0"
# A column with nothing but nulls has a type of its own.
_TEXT_TYPES = {"null"} | {
    f"{large}{kind}{view}"
    for kind in ("string", "binary")
    for large, view in (("", ""), ("large_", ""), ("", "_view"))
}


def read_parquet(file: IO[bytes], span: Span, reading: Reading) -> Iterator[Block]:
    import pyarrow.parquet

    with _read_as("Parquet"), _seekable(file) as source:
        table = pyarrow.parquet.ParquetFile(
            source, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        footer = table.metadata
        if not footer.num_rows:  # an empty shard need not have the columns
            return
        names = [".".join(path) for path in _wanted_paths(table.schema_arrow, reading)]
        starts = tuple(f"{name}." for name in names)
        leaves = [
            number
            for number in range(footer.num_columns)
            if f"{footer.schema.column(number).path}.".startswith(starts)
        ]
        rows_before = 0
        for number in range(footer.num_row_groups):
            group = footer.row_group(number)
            # A row group belongs to the span where it would start if all rows were of one size.
            place = (span.source.size or 0) * rows_before // footer.num_rows
            rows_before += group.num_rows
            if group.num_rows and span.start <= place and (span.end is None or place < span.end):
                size = sum(group.column(leaf).total_uncompressed_size for leaf in leaves)
                rows = min(_rows_in_a_block(group.num_rows, size), _MOST_ROWS)
                batches = table.iter_batches(rows, [number], names, use_threads=False)
                yield from (TableRows(batch, reading) for batch in batches)


def read_arrow(file: IO[bytes], reading: Reading) -> Iterator[Block]:
    """The stream format, in which `datasets` saves, or the file format, also called Feather."""
    with _read_as("Arrow"), _seekable(file) as source:
        is_file_format = source.read(len(_FILE_MAGIC)) == _FILE_MAGIC
        source.seek(0)
        if is_file_format:
            reader = pyarrow.ipc.open_file(source)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            batches = pyarrow.ipc.open_stream(source)
        yield from read_batches(batches, reading)


def read_batches(batches: Iterable[Any], reading: Reading) -> Iterator[Block]:
    for batch in batches:
        if len(batch):
            paths = _wanted_paths(batch.schema, reading)
            wanted = batch.select(list(dict.fromkeys(path[0] for path in paths)))
            wanted.validate()
            rows = _rows_in_a_block(len(wanted), wanted.nbytes)
            yield from (
                TableRows(wanted.slice(at, rows), reading) for at in range(0, len(wanted), rows)
            )


def _rows_in_a_block(rows: int, size: int) -> int:
    return records.BLOCK_BYTES * rows // max(size, rows) + 1


@contextmanager
def _read_as(kind: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError) as error:
        if getattr(error, "errno", None) or isinstance(error, ConnectionError):
            raise
        raise FileError(f"cannot be read as {kind}: {error}") from None


@contextmanager
def _seekable(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """A pipe, or a download from a server without ranges, goes to a temporary file first."""
    if file.seekable():
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy, 1 << 20)
        copy.seek(0)
        yield copy


def _wanted_paths(schema: Any, reading: Reading) -> list[tuple[str, ...]]:
    paths: list[tuple[str, ...]] = []
    if reading.chat:
        paths = [(name,) for name in CONVERSATION_FIELDS if name in schema.names]
    has_usual_name = reading.chat and reading.field == "messages" and ("conversations",) in paths
    for name in (*([] if has_usual_name else [reading.field]), *reading.keep):
        if (found := _find_column(schema, name)) is None:
            option = "--field" if name == reading.field else "--keep"
            raise FileError(no_such("column", name, schema.names, option))
        path, kind = found
        values = kind.value_type if pyarrow.types.is_dictionary(kind) else kind
        if name == reading.field and not reading.chat and str(values) not in _TEXT_TYPES:
            raise FileError(f"the column {name!r} holds {kind}, not strings")
        paths.append(path)
    return list(dict.fromkeys(paths))


def _find_column(columns: Iterable[Any], name: str) -> tuple[tuple[str, ...], Any] | None:
    """The path and the type of a column, by the rule of `find_field`."""
    kinds = [column.type for column in columns if column.name == name]
    if len(kinds) > 1:
        raise FileError(f"more than one column is named {name!r}")
    if kinds:
        return (name,), kinds[0]
    for outer, inner in splits_at_dots(name):
        parent = _find_column(columns, outer)
        is_struct = parent and pyarrow.types.is_struct(parent[1])
        if parent and is_struct and (found := _find_column(parent[1], inner)):
            return parent[0] + found[0], found[1]
    return None


class TableRows:
    unit = "row"

    def __init__(self, batch: Any, reading: Reading) -> None:
        self.batch, self.reading = batch, reading

    def __reduce__(self) -> tuple[Any, ...]:
        """A slice would be pickled with all that it is a slice of."""
        compact = pyarrow.concat_arrays([self.batch.to_struct_array()])
        return TableRows, (pyarrow.RecordBatch.from_struct_array(compact), self.reading)

    def count_lines(self) -> int:
        return len(self.batch)

    def texts(self, field: str) -> Texts:
        path, _ = _find_column(self.batch.schema, field) or ((field,), None)
        column = self.batch.column(path[0])
        for name in path[1:]:  # `flatten`, unlike `field`, heeds the struct's own nulls
            column = column.flatten()[column.type.get_field_index(name)]
        column = column.cast(pyarrow.large_binary())
        count = len(column)
        if not column.null_count:
            with suppress(pyarrow.ArrowInvalid):
                column.view(pyarrow.large_string()).validate(full=True)
                _, edges, data = column.buffers()
                offsets = np.frombuffer(edges, np.int64, count + 1, 8 * column.offset)
                return Texts(data or b"", offsets, range(1, count + 1), [], count)
        rows = (
            Fault(row, f"the column {field!r} is null")
            if text is None
            else utf8_fault(row, text, counts_lines=False) or (row, text)
            for row, text in enumerate(column.to_pylist(), 1)
        )
        return Texts.of(rows, count)

    def records(self) -> Iterator[tuple[int, Any] | Fault]:
        try:
            return enumerate(self._python_rows(self.batch), 1)
        except ValueError:
            return map(self._record, range(len(self.batch)))

    def _record(self, index: int) -> tuple[int, Any] | Fault:
        try:
            return index + 1, self._python_rows(self.batch.slice(index, 1))[0]
        except UnicodeDecodeError as error:
            return Fault(index + 1, records.not_utf8(error.object[error.start]))
        except ValueError as error:
            return Fault(index + 1, str(error))

    def _python_rows(self, batch: Any) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = batch.to_pylist()
        names = (self.reading.field.partition(".")[0], self.reading.field, *CONVERSATION_FIELDS)
        for column in batch.schema if self.reading.chat else ():
            if column.name in names:
                restore = _restorer(column.type)
                for row in rows:
                    row[column.name] = restore(row[column.name])
        return rows


def _restorer(kind: Any) -> Callable[[Any], Any]:
    """A function that makes of a value of this type the JSON that it stands for.

    A struct has every field that any row has, and null in those that this row did not have.
    """
    types = pyarrow.types
    if getattr(kind, "extension_name", None) == "arrow.json":
        return lambda text: text and json.loads(text)
    if types.is_struct(kind):
        fields = {field.name: _restorer(field.type) for field in kind}
        return lambda record: (
            record
            and {name: fields[name](value) for name, value in record.items() if value is not None}
        )
    if types.is_map(kind):
        item = _restorer(kind.item_type)
        return lambda pairs: None if pairs is None else {key: item(value) for key, value in pairs}
    if types.is_nested(kind) and hasattr(kind, "value_type"):
        element = _restorer(kind.value_type)
        return lambda values: values and list(map(element, values))
    return lambda value: value
