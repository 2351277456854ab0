"""JSON Lines. `line_scanner` takes the usual lines, and `json` judges all others."""

import codecs
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import msgspec
import numpy as np

from isotok.corpus.readers.json_values import (
    DECODER,
    HEAD_BYTES,
    is_not_by_lines,
    problem_in,
    read_json_values,
)
from isotok.corpus.readers.streams import Separator, line_scanner, read_chunks
from isotok.corpus.records import (
    Block,
    Fault,
    Texts,
    count_newlines,
    not_utf8,
    text_record,
    type_name,
)
from isotok.corpus.shards import Span

PADDING: bytes = line_scanner.PADDING
_NEWLINE = Separator("\n")


def read_json(file: IO[bytes], span: Span) -> Iterator[Block]:
    """A file's start tells its shape. One that is not in lines is all its first span's."""
    chunks = read_chunks(file, span._replace(start=0, end=None), None, HEAD_BYTES)
    head = next(chunks, b"")
    if is_not_by_lines(head):
        return iter(()) if span.start else read_json_values(chain([head], chunks))
    return _read_lines(
        chain([head], chunks) if span.is_whole else read_chunks(file, span, _NEWLINE)
    )


def _read_lines(chunks: Iterable[bytes]) -> Iterator[Block]:
    held: list[bytes | memoryview] = []
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1:
            data, held = b"".join([*held, memoryview(chunk)[:end], PADDING]), []
            yield Lines(data)
        held.append(chunk[end:])
    if any(held):
        yield Lines(b"".join([*held, b"\n", PADDING]))


class Lines:
    """`data` ends in a newline and the scanner's padding."""

    unit = "line"

    def __init__(self, data: bytes) -> None:
        self.data = data

    def count_lines(self) -> int:
        return count_newlines(self.data)

    def texts(self, field: str) -> Texts:
        faults = []

        def read_line(number: int, line: bytes) -> bytes | None:
            if (item := _record(number, line)) is None:
                return None
            if isinstance(record := text_record(item, field), Fault):
                faults.append(record)
                return None
            return record[1]

        data, offsets, lines, count = line_scanner.scan_lines(self.data, field.encode(), read_line)
        return Texts(
            data, np.frombuffer(offsets, np.int64), memoryview(lines).cast("q"), faults, count
        )

    def records(self) -> Iterator[tuple[int, Any] | Fault]:
        lines = self.data.split(b"\n")[:-1]
        return filter(None, map(_record, range(1, len(lines) + 1), lines))


def _record(number: int, line: bytes) -> tuple[int, Any] | Fault | None:
    line = line.removeprefix(codecs.BOM_UTF8)  # of files that were joined
    if not line or line.isspace():
        return None
    try:
        record = _parsed(line)
    except UnicodeDecodeError as error:
        return Fault(number, not_utf8(line[error.start]))
    except json.JSONDecodeError as error:
        problem = f"{problem_in(error)} at column {error.pos + 1}"
        if error.doc[: error.pos].endswith("\r") and error.msg == "Extra data":
            problem = "lines end in CR alone"
        return Fault(number, f"not one JSON object on one line: {problem}")
    except RecursionError:
        return Fault(number, "the JSON is nested too deeply")
    if not isinstance(record, dict):
        cause = f"JSON Lines has an object on each line, and this is {type_name(record)}"
        return Fault(number, cause)
    return number, record


def _parsed(line: bytes) -> Any:
    """msgspec is the quicker, but refuses some of what Python writes, such as NaN."""
    try:
        return msgspec.json.decode(line)
    except (ValueError, msgspec.DecodeError):
        return DECODER.decode(line.decode())
