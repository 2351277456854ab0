"""From the text of a tokenizer.json to a Spec."""

import json
import os
from typing import Any

from isotok.errors import SpecError
from isotok.spec.document import Spec
from isotok.spec.reading import child, read_exactly, read_record
from isotok.vocab.floats import parse_float
from isotok.vocab.scanner import lift_tables

MAX_FILE_BYTES = 1 << 30
"""The largest published files have about 40 MB."""


def read_spec(path: str | os.PathLike[str]) -> Spec:
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
        size = os.fstat(file.fileno()).st_size
        _check_size(size, os.fspath(path))
        # A pipe has no size and may have no end.
        return parse_spec(file.read(size or MAX_FILE_BYTES + 1), os.fspath(path))


def parse_spec(content: str | bytes, source: str = "") -> Spec:
    """Raises SpecError, with `source` as the name of the file."""
    _check_size(len(content), source)
    try:
        return read_record(Spec, read_exactly(dict, _parse_document(content), ""), "")
    except SpecError as error:
        raise SpecError(error.path, error.cause, source) from None


def _check_size(size: int, source: str) -> None:
    if size > MAX_FILE_BYTES:
        raise SpecError("", f"larger than the limit of {MAX_FILE_BYTES} bytes", source)


def _parse_document(content: str | bytes) -> Any:
    """What `json` makes of the document, but with the model's tables packed where they can be."""
    try:
        data = content.encode() if isinstance(content, str) else bytes(content)
    except UnicodeEncodeError as error:
        raise SpecError("", f"lone surrogate at character {error.start}") from None
    rest, tables = lift_tables(data)
    if tables:
        try:
            return _parse_json(rest, tables)
        except SpecError:
            pass  # The whole text gives the fault its true position.
    return _parse_json(data, [])


def _parse_json(data: bytes, tables: list[object]) -> Any:
    """Each constant stands for the next table, so one in the file itself is one too many."""

    def next_table(name: str) -> object:
        if not tables:
            raise ValueError(f"{name} is not a JSON number")
        return tables.pop(0)

    try:
        text = data.decode()
        tree = json.loads(
            text.removeprefix("\ufeff"), parse_float=parse_float, parse_constant=next_table
        )
        if (b"\\ud" in data or b"\\uD" in data) and _has_surrogate(tree):
            raise SpecError(_surrogate_path(tree), "holds a lone surrogate, which is not text")
    except SpecError:
        raise
    except UnicodeDecodeError as error:
        raise SpecError("", f"not UTF-8: {error.reason} at byte {error.start}") from None
    except RecursionError:
        raise SpecError("", "the JSON is nested too deeply") from None
    except ValueError as error:
        raise SpecError("", f"not valid JSON: {error}") from None
    return tree


def _has_surrogate(value: Any) -> bool:
    try:
        json.dumps(value, ensure_ascii=False, check_circular=False, default=len).encode()
    except UnicodeEncodeError:
        return True
    return False


def _surrogate_path(value: Any) -> str:
    path = ""
    while type(value) is not str and path.count(".") + path.count("[") < 8:
        items = value.items() if type(value) is dict else enumerate(value)
        key, value = next(item for item in items if _has_surrogate(item))
        if type(key) is str and key.isidentifier():
            path = child(path, key)
        else:
            path += f"[{key!a}]"
            if _has_surrogate(key):
                break
    return path
