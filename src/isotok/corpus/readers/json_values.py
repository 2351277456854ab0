"""JSON as Python values: a line, an array of records, or indented objects one after another."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from isotok.corpus.readers.objects import in_blocks
from isotok.corpus.records import Block, Fault, FileError, not_utf8, type_name

HEAD_BYTES = 1 << 16

_OPENING = re.compile(rb'\s*(\[|\{[ \t\r]*\n\s*")')
# Inside one array, only a comma, a colon or a bracket comes before a line that starts a value.
_NEXT_LINE_OF_JSONL = re.compile(rb"[^,:\[\s][ \t\r]*\n\s*[{\[]")
_BLANKS = re.compile(r"[ \t\r\n]*")
# Text that was cut inside an escape or a word gives an error at most this far from its end.
_LONGEST_WORD = 16


def _integer(digits: str) -> int | float:
    """Python refuses integers of thousands of digits, which are no reason to lose a text."""
    return int(digits) if len(digits) < 600 else float(digits)


_DECODER = json.JSONDecoder(parse_int=_integer)


def is_not_by_lines(head: bytes) -> bool:
    opening = _OPENING.match(head)
    return opening is not None and not (opening[1] == b"[" and _NEXT_LINE_OF_JSONL.search(head))


def problem_in(error: json.JSONDecodeError) -> str:
    return error.msg.removesuffix(" at")


def read_json_values(chunks: Iterator[bytes]) -> Iterator[Block]:
    """After a fault in the syntax the next record cannot be found, so that is the file's fault."""
    return in_blocks(_Reader(chunks).records(), "record")


class _Reader:
    """Holds the text from the current record on."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks, self.decoder = chunks, codecs.getincrementaldecoder("utf-8")()
        self.text, self.at, self.lines_before = "", 0, 0

    def records(self) -> Iterator[Any]:
        if not self.take("["):
            while self.peek():
                yield self.value()
            return
        if not self.take("]"):
            yield self.value()
            while self.take(","):
                yield self.value()
            if not self.take("]"):
                problem = "Expecting ',' or ']'" if self.peek() else "the array is cut off"
                raise self.error(problem, self.at)
        if self.peek():
            raise self.error("more follows the array", self.at)

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            self.at = _BLANKS.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self.read_more():
                return self.text[self.at : self.at + 1]

    def take(self, char: str) -> bool:
        is_next = self.peek() == char
        self.at += is_next
        return is_next

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except RecursionError:
                raise self.error("it is nested too deeply", self.at) from None
            except json.JSONDecodeError as error:
                is_at_end = error.pos + _LONGEST_WORD > len(self.text)
                if not ((is_at_end or error.msg.startswith("Unterminated")) and self.read_more()):
                    raise self.error(problem_in(error), error.pos) from None
            else:
                if end + _LONGEST_WORD <= len(self.text) or not self.read_more():
                    self.at = end
                    return value

    def read_more(self) -> bool:
        """At least doubles what is held, so that a long record is parsed in linear time."""
        chunks, size = [], 0
        while size <= len(self.text) - self.at and (chunk := next(self.chunks, b"")):
            chunks.append(chunk)
            size += len(chunk)
        try:
            more = self.decoder.decode(b"".join(chunks), not size)
        except UnicodeDecodeError as error:
            self.lines_before += error.object.count(b"\n", 0, error.start)
            raise self.error(not_utf8(error.object[error.start]), len(self.text)) from None
        if size:
            self.lines_before += self.text.count("\n", 0, self.at)
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(size)

    def error(self, problem: str, at: int) -> FileError:
        line = self.lines_before + self.text.count("\n", 0, at) + 1
        return FileError(f"line {line}: cannot be read as JSON: {problem}")


def line_record(number: int, line: bytes) -> tuple[int, Any] | Fault | None:
    """The record on a line of JSON Lines, or None if that is blank."""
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
        return _DECODER.decode(line.decode())
