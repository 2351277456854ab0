"""A part is one shard's result: a folder that is written under a temporary name, then renamed.

It holds `ids`, in the output's type, `lengths`, an int64 for each document, and a report.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypedDict

from isal.isal_zlib import crc32

from isotok.corpus.records import Fault

STREAMS = ("ids", "lengths")
DRAFT_SUFFIX = ".draft"
_REPORT = "report.json"


class Tally(TypedDict):
    """What one span of input number `input` came to."""

    input: int
    lines: int
    documents: int
    tokens: int
    text_bytes: int
    faults: list[Fault]


class Report(TypedDict):
    tallies: list[Tally]
    # The size and CRC-32 of each stream.
    streams: dict[str, tuple[int, int]]


class Stream:
    """A file that keeps its checksum, which spares a part the wait for the disk."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.size, self.checksum = file, 0, 0

    def write(self, data: Any) -> None:
        self.size += self.file.write(data)
        self.checksum = crc32(data, self.checksum)

    def mark(self) -> tuple[int, int]:
        return self.size, self.checksum

    def rewind(self, mark: tuple[int, int]) -> None:
        self.size, self.checksum = mark
        self.file.seek(self.size)
        self.file.truncate()


@contextmanager
def writing_part(part: Path, tallies: list[Tally]) -> Iterator[tuple[Stream, Stream]]:
    """The caller fills the two streams and `tallies`."""
    draft = part.with_name(f"{part.name}.{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    draft.mkdir()
    try:
        with (draft / "ids").open("wb") as ids, (draft / "lengths").open("wb") as lengths:
            streams = Stream(ids), Stream(lengths)
            yield streams
        marks = {name: stream.mark() for name, stream in zip(STREAMS, streams, strict=True)}
        (draft / _REPORT).write_text(json.dumps(Report(tallies=tallies, streams=marks)), "ascii")
        try:
            draft.rename(part)
        except OSError:
            if not part.is_dir():  # or else a cluster has run this task twice
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def read_report(part: Path) -> Report:
    report: Report = json.loads((part / _REPORT).read_bytes())
    return report


def is_intact(part: Path) -> bool:
    """A power cut can leave a renamed part without all of its data."""
    try:
        marks = read_report(part)["streams"]
        return all(_mark_of(part / name) == tuple(marks[name]) for name in STREAMS)
    except (OSError, ValueError):
        return False


def _mark_of(path: Path) -> tuple[int, int]:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = crc32(chunk, checksum)
        return file.tell(), checksum
