"""What readers hand to the encoder, and the error for a record that cannot be used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

# What a thread parses and encodes at a time: small enough to stay in the processor's caches.
BLOCK_BYTES = 1 << 19
_LITTLE_BYTES = 1 << 14
MISSING: Any = object()
BINARY = "the file is binary"
# What a record with a conversation may hold beside `messages`.
CONVERSATION_FIELDS = ("conversations", "tools", "system", "chat_template_kwargs")
_TYPE_NAMES = {
    type(None): "null",
    dict: "an object",
    list: "an array",
    str: "a string",
    bool: "a boolean",
    int: "a number",
    float: "a number",
}


class BadRecordError(ValueError):
    """`line` counts from 1. `unit` says if it is a line, a row of a table or an array's record."""

    def __init__(
        self, path: str, line: int, cause: str, unit: str = "line", remark: str = ""
    ) -> None:
        super().__init__(path, line, cause, unit, remark)
        self.path, self.line, self.cause, self.unit, self.remark = path, line, cause, unit, remark

    def __str__(self) -> str:
        remark = f" ({self.remark})" if self.remark else ""
        return f"{self.path}: {self.unit} {self.line}: {self.cause}{remark}"


class FileError(ValueError):
    """A fault of a whole file, which is never skipped. `read_span` adds the file's name."""


class Fault(NamedTuple):
    """A bad record. Until it is in the ledger, `line` counts from the start of its block."""

    line: int
    cause: str


class Reading(NamedTuple):
    """Where the documents are, and which fields are wanted beside them."""

    field: str
    separator: str | None = None
    # The field holds conversations, not texts.
    chat: bool = False
    keep: tuple[str, ...] = ()


class Texts(NamedTuple):
    """A block's good texts as valid UTF-8, back to back, with the line on which each starts."""

    data: Any
    offsets: NDArray[np.int64]
    lines: Sequence[int]
    faults: list[Fault]
    line_count: int

    @staticmethod
    def of(records: Iterable[tuple[int, bytes] | Fault], line_count: int) -> "Texts":
        texts, lines, faults = [], [], []
        for record in records:
            if isinstance(record, Fault):
                faults.append(record)
            else:
                lines.append(record[0])
                texts.append(record[1])
        offsets = np.fromiter(accumulate(map(len, texts), initial=0), np.int64)
        return Texts(b"".join(texts), offsets, lines, faults, line_count)

    def without(self, causes: dict[int, str]) -> "Texts":
        """The texts on those lines become faults."""
        if not causes:
            return self
        pairs: Iterator[tuple[int, Any]] = zip(self.lines, self.each(), strict=True)
        items = (Fault(pair[0], causes[pair[0]]) if pair[0] in causes else pair for pair in pairs)
        texts = Texts.of(items, self.line_count)
        return texts._replace(faults=sorted(self.faults + texts.faults))

    def each(self) -> Iterator[memoryview]:
        edges = self.offsets.tolist()
        return map(memoryview(self.data).cast("B").__getitem__, map(slice, edges, edges[1:]))


class Block(Protocol):
    """Whole records, not yet parsed, so that any thread or process can do it."""

    @property
    def unit(self) -> str:
        """What `line` counts."""

    def count_lines(self) -> int: ...

    def texts(self, field: str) -> Texts: ...

    def records(self) -> Iterator[tuple[int, Any] | Fault]:
        """Each record's line and its Python value, or what is wrong with it."""


class Fragment(NamedTuple):
    """A stretch of a long document between two seams. `context` is the text just before it."""

    context: bytes
    data: bytes
    is_last: bool
    # The hash of the document up to the end of `data`.
    digest: int
    lines: int
    # What makes the whole document a bad record.
    fault: Fault | None
    unit: str = "line"

    def count_lines(self) -> int:
        return self.lines


class Objects(NamedTuple):
    """A block of records that are Python values already."""

    items: list[tuple[int, Any] | Fault]
    line_count: int
    unit: str

    def count_lines(self) -> int:
        return self.line_count

    def texts(self, field: str) -> Texts:
        return Texts.of((text_record(item, field) for item in self.items), self.line_count)

    def records(self) -> Iterator[tuple[int, Any] | Fault]:
        return iter(self.items)


def text_record(item: tuple[int, Any] | Fault, field: str) -> tuple[int, bytes] | Fault:
    """A record that is a string is its own text."""
    if isinstance(item, Fault):
        return item
    line, record = item
    try:
        text = record if isinstance(record, str) else required_field(record, field)
        if isinstance(text, bytes):
            return utf8_fault(line, text, counts_lines=False) or (line, text)
        if not isinstance(text, str):
            advice = ": for conversations, pass --chat" if _is_conversation(text) else ""
            return Fault(line, f"the field {field!r} is {type_name(text)}, not a string{advice}")
        return line, text.encode()
    except UnicodeEncodeError as error:
        return Fault(line, f"the text has a lone surrogate, U+{ord(error.object[error.start]):X}")
    except ValueError as error:
        return Fault(line, str(error))


def _is_conversation(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def find_field(record: Any, field: str) -> Any:
    """A name with dots is that of a field, or else a path through objects. It may be MISSING."""
    if not isinstance(record, Mapping):
        return MISSING
    if field in record:
        return record[field]
    for outer, inner in splits_at_dots(field):
        if (value := find_field(record.get(outer), inner)) is not MISSING:
            return value
    return MISSING


def splits_at_dots(field: str) -> Iterator[tuple[str, str]]:
    return ((field[:at], field[at + 1 :]) for at, char in enumerate(field) if char == ".")


def required_field(record: Any, field: str, option: str = "--field") -> Any:
    if type(record) is dict and field in record:
        return record[field]
    if not isinstance(record, Mapping):
        raise ValueError(f"the record is {type_name(record)}, not an object")
    if (value := find_field(record, field)) is MISSING:
        raise ValueError(no_such("field", field, list(record), option))
    return value


def no_such(kind: str, name: str, names: list[Any], option: str = "--field") -> str:
    looks_like_chat = name == "text" and ("messages" in names or "conversations" in names)
    advice = "for conversations, pass --chat" if looks_like_chat else f"{option} names another"
    return f"no {kind} {name!r} among {names!r:.200}: {advice}"


def without_nulls(value: Any) -> Any:
    """Drops the fields that hold None, at any depth."""
    if isinstance(value, dict):
        return {name: without_nulls(item) for name, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def type_name(value: object) -> str:
    return _TYPE_NAMES.get(type(value), f"of the type {type(value).__name__}")


def utf8_fault(line: int, data: bytes, counts_lines: bool = True) -> Fault | None:
    """What is wrong with a text that starts on `line`."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start) if counts_lines else 0
        return Fault(line, not_utf8(data[error.start]))
    return None


def not_utf8(byte: int) -> str:
    return f"the text is not UTF-8 (byte 0x{byte:02X})"


def count_newlines(data: bytes) -> int:
    """On all but a little data NumPy is the quicker, and lets other threads run."""
    if len(data) < _LITTLE_BYTES:
        return data.count(b"\n")
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
