"""What readers hand to the encoder, and the error for a record that cannot be used."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

# What a thread parses and encodes at a time: small enough to stay in the processor's caches.
BLOCK_BYTES = 1 << 19


class BadRecordError(ValueError):
    """`line` counts from 1. In a Parquet file it is the row."""

    def __init__(self, path: str, line: int, cause: str, unit: str = "line") -> None:
        super().__init__(path, line, cause, unit)
        self.path, self.line, self.cause, self.unit = path, line, cause, unit

    def __str__(self) -> str:
        return f"{self.path}: {self.unit} {self.line}: {self.cause} (--skip-bad goes on without it)"


class Fault(NamedTuple):
    """A bad record. Until the parts are joined, `line` counts from the start of a block or span."""

    line: int
    cause: str


class Column(NamedTuple):
    """Texts in Arrow's layout. They may yet turn out not to be UTF-8."""

    data: Any
    offsets: NDArray[np.int64]

    @staticmethod
    def of_arrow(array: Any) -> "Column | None":
        """Takes one chunk of large_string or large_binary."""
        if array.null_count:
            return None
        _, offsets, data = array.buffers()
        return Column(
            data or b"", np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
        )


class Block(Protocol):
    """Whole records, not yet parsed, so that any thread can do it."""

    def count_lines(self) -> int: ...

    def column(self) -> Column | None:
        """The quick way: the texts of `records`, or None if they need a closer look."""

    def records(self) -> Iterator[tuple[int, str] | Fault]:
        """Each record's line and text, or what is wrong with it."""


class Fragment(NamedTuple):
    """A stretch of a long document between two seams. `context` is the text just before it."""

    context: bytes
    data: bytes
    is_last: bool


def decoded(line: int, data: bytes) -> tuple[int, str] | Fault:
    """The record for a text that starts on `line`."""
    try:
        return line, data.decode()
    except UnicodeDecodeError as error:
        return Fault(line + data.count(b"\n", 0, error.start), not_utf8(data[error.start]))


def not_utf8(byte: int) -> str:
    return f"the text is not UTF-8 (byte 0x{byte:02X})"


def count_newlines(data: bytes) -> int:
    """Quicker than `bytes.count`, and lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
