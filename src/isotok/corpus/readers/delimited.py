"""CSV and TSV: a header, then one document a row."""

import importlib.util
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from isotok.corpus.readers.objects import in_numbered_blocks
from isotok.corpus.records import Block, Fault, FileError, Reading, no_such, not_utf8

# Spreadsheets choose among these by the user's language, whatever the file's ending.
_DELIMITERS = ",;\t|"
# How many lines of titles and notes may stand above the header.
_PREAMBLE_LINES = 20
_DECLARATION = re.compile(r'"?sep=(.)"?\s*')
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def _own_csv_module() -> Any:
    """`csv` refuses long cells. The limit of this copy can be raised without touching others."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(min(sys.maxsize, (1 << 31) - 1))
    return module


_csv = _own_csv_module()


def read_delimited(chunks: Iterator[bytes], usual: str, reading: Reading) -> Iterator[Block]:
    """`usual` is the delimiter that the file's ending stands for."""
    return in_numbered_blocks(_rows(_lines(chunks), usual, reading), "line")


def _lines(chunks: Iterator[bytes]) -> Iterator[str]:
    held: list[bytes] = []
    for chunk in chain(chunks, [b""]):
        # A CR at the very end may be half of a CRLF.
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
        if end or not chunk:
            for line in b"".join([*held, chunk[:end]]).splitlines(keepends=True):
                yield line.decode(errors="surrogateescape")
            held = []
        held.append(chunk[end:])


def _rows(lines: Iterator[str], usual: str, reading: Reading) -> Iterator[tuple[int, Any] | Fault]:
    top = list(islice(lines, _PREAMBLE_LINES))
    if not any(map(str.strip, top)) and not any(map(str.strip, lines)):
        return
    header_line, delimiter, header = _find_header(top, usual, reading.field)
    for name in (reading.field, *reading.keep):
        if header.count(name) > 1:
            raise FileError(f"line {header_line}: more than one column is named {name!r}")
    # If the header has a space after each delimiter, so have the rows.
    is_spaced = top[header_line - 1].count(f"{delimiter} ") == len(header) - 1 > 0
    dialect = {"delimiter": delimiter, "skipinitialspace": is_spaced, "strict": True}
    rows = _csv.reader(chain(top[header_line:], lines), **dialect)
    line = header_line + 1
    try:
        for cells in rows:
            if any(map(str.strip, cells)):
                cause = _what_is_wrong(cells, header, reading.field)
                yield (
                    Fault(line, cause) if cause else (line, dict(zip(header, cells, strict=False)))
                )
            line = header_line + rows.line_num + 1
    except _csv.Error as error:
        raise FileError(
            f"line {line}: a cell that starts with a quote does not end with one ({error}):"
            ' such a cell is written "like ""this"" one"'
        ) from None


def _find_header(top: list[str], usual: str, field: str) -> tuple[int, str, list[str]]:
    """The number of the first line that names the field, its delimiter, and all its names."""
    declared = _DECLARATION.fullmatch(top[0])
    delimiters = declared[1] if declared else usual + _DELIMITERS
    widest: list[str] = []
    for number, line in enumerate(top, 1):
        tried = [(delimiter, _names(line, delimiter)) for delimiter in delimiters]
        # Below a row as wide as this one, the name is more likely a cell of another table.
        for delimiter, names in tried:
            if field not in names:
                names = [field if name.casefold() == field.casefold() else name for name in names]
            if field in names and sum(map(bool, names)) > len(widest):
                return number, delimiter, names
        if number > 1 or not declared:
            widest = max(widest, *(list(filter(None, names)) for _, names in tried), key=len)
    raise FileError(no_such("column", field, widest))


def _names(line: str, delimiter: str) -> list[str]:
    cells: list[str] = next(_csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _what_is_wrong(cells: list[str], header: list[str], field: str) -> str | None:
    if len(cells) != len(header) and (
        len(cells) <= header.index(field) or any(cells[len(header) :]) or len(header) == 1
    ):
        return f"the row has {len(cells)} cells, and the header {len(header)}"
    if len(header) > 1 and cells[1:] == header[1:] and cells[0].lstrip("\ufeff") == header[0]:
        return "the row repeats the header"
    if not cells[header.index(field)]:  # as in a row of totals or units
        return f"the cell for {field!r} is empty"
    for cell in cells:
        if not cell.isascii() and (stray := _STRAY_BYTE.search(cell)):
            return f"{not_utf8(ord(stray[0]) & 0xFF)}: save the file as CSV UTF-8"
    return None
