"""JSON Lines. `line_scanner` takes the usual lines, and `json` judges all others."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import numpy as np

from isotok.corpus.readers.fragments import SeamFinder
from isotok.corpus.readers.json_values import (
    HEAD_BYTES,
    is_not_by_lines,
    line_record,
    read_json_values,
)
from isotok.corpus.readers.long_lines import read_long_line, text_start
from isotok.corpus.readers.streams import Separator, line_scanner, read_chunks
from isotok.corpus.records import (
    Block,
    Fault,
    Fragment,
    Reading,
    Texts,
    count_newlines,
    text_record,
)
from isotok.corpus.shards import Span

PADDING: bytes = line_scanner.PADDING
# A line that goes on past so many chunks is not held whole.
_LONG_LINE_CHUNKS = 16
_NEWLINE = Separator("\n")


def read_json(
    file: IO[bytes], span: Span, reading: Reading, find_seam: SeamFinder
) -> Iterator[Block | Fragment]:
    """A file's start tells its shape. One that is not in lines is all its first span's."""
    chunks = read_chunks(file, span._replace(start=0, end=None), None, HEAD_BYTES)
    head = next(chunks, b"")
    if is_not_by_lines(head):
        return iter(()) if span.start else read_json_values(chain([head], chunks))
    chunks = chain([head], chunks) if span.is_whole else read_chunks(file, span, _NEWLINE)
    return _read_lines(chunks, reading, find_seam)


def _read_lines(
    chunks: Iterator[bytes], reading: Reading, find_seam: SeamFinder
) -> Iterator[Block | Fragment]:
    held: list[bytes | memoryview] = []
    for chunk in chunks:
        if len(held) == _LONG_LINE_CHUNKS and not reading.chat and not reading.keep:
            head = b"".join(held)
            if (start := text_start(head, reading.field)) is not None:
                held, halves = [], (head[:start], head[start:] + chunk)
                chunk = yield from read_long_line(*halves, chunks, reading.field, find_seam)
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
            if (item := line_record(number, line)) is None:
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
        return filter(None, map(line_record, range(1, len(lines) + 1), lines))
