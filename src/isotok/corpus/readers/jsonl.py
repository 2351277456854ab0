"""JSON Lines. Arrow parses a block without the GIL. If it objects, `json` judges each line."""

import codecs
import json
from collections.abc import Iterator
from typing import IO, Any

import pyarrow
import pyarrow.json

from isotok.corpus.readers.lines import survey
from isotok.corpus.readers.streams import Separator, read_chunks
from isotok.corpus.records import Block, Column, Fault, Fragment, not_utf8
from isotok.corpus.shards import Span

_NEWLINE = Separator("\n")
_LARGEST_ARROW_BLOCK = (1 << 31) - 1
_TYPE_NAMES = {dict: "an object", list: "an array", str: "a string", bool: "a boolean"}
# Numbers are of no interest, and Python refuses integers of many digits.
_decode = json.JSONDecoder(parse_int=float).decode


def read_jsonl(file: IO[bytes], span: Span, field: str) -> Iterator[Block | Fragment]:
    options = pyarrow.json.ParseOptions(
        explicit_schema=pyarrow.schema([(field, pyarrow.large_string())]),
        unexpected_field_behavior="ignore",
    )
    held: list[bytes | memoryview] = []
    for chunk in read_chunks(file, span, _NEWLINE):
        if end := chunk.rfind(b"\n") + 1:
            data, held = b"".join([*held, memoryview(chunk)[:end]]), []
            yield Lines(data, field, options)
        held.append(chunk[end:])
    if any(held):
        yield Lines(b"".join([*held, b"\n"]), field, options)


class Lines:
    """`data` ends in a newline."""

    def __init__(self, data: bytes, field: str, options: Any) -> None:
        self.data, self.field, self.options = data, field, options
        self.lines, self.empty, self.braced = survey(data)

    def count_lines(self) -> int:
        return self.lines

    def column(self) -> Column | None:
        """Arrow pays no heed to lines, so they are checked here.

        If each one that is not empty goes from `{` to `}`, no value spans two: JSON has no `}{`.
        If there are then as many values as lines, each line has one.
        """
        rows = self.lines - self.empty
        if not rows or self.braced != rows or len(self.data) > _LARGEST_ARROW_BLOCK:
            return None
        whole = pyarrow.json.ReadOptions(use_threads=False, block_size=len(self.data))
        try:
            table = pyarrow.json.read_json(pyarrow.BufferReader(self.data), whole, self.options)
        except pyarrow.ArrowException:
            return None
        texts = table.column(0).chunk(0)
        return Column.of_arrow(texts) if len(texts) == table.num_rows == rows else None

    def records(self) -> Iterator[tuple[int, str] | Fault]:
        for number, line in enumerate(self.data.split(b"\n"), 1):
            line = line.removeprefix(codecs.BOM_UTF8)  # of files that were joined
            if line and not line.isspace():
                try:
                    yield number, _text_in(line, self.field)
                except ValueError as error:
                    yield Fault(number, str(error))


def _text_in(line: bytes, field: str) -> str:
    try:
        record = _decode(line.decode())
    except UnicodeDecodeError as error:
        raise ValueError(not_utf8(line[error.start])) from None
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
        if line.lstrip().startswith(b"["):
            problem = "an array starts here"
        elif error.doc[: error.pos].endswith("\r") and error.msg == "Extra data":
            problem = "lines end in CR alone"
        raise ValueError(f"not one JSON object on one line: {problem}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    if not isinstance(record, dict):
        raise ValueError(f"JSON Lines has an object on each line, and this is {_type_of(record)}")
    if field not in record:
        raise ValueError(f"no field {field!r} among {list(record)!r:.200}: --field names another")
    text = record[field]
    if not isinstance(text, str):
        raise ValueError(f"the field {field!r} is {_type_of(text)}, not a string")
    return text


def _type_of(value: object) -> str:
    return "null" if value is None else _TYPE_NAMES.get(type(value), "a number")
