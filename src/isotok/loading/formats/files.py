"""Reads a model's files, and names what is wrong with one that did not arrive whole."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isotok.errors import SpecError
from isotok.spec.parsing import MAX_FILE_BYTES
from isotok.spec.reading import read_exactly

CUT_OFF = "the file is cut off: download it again"


@contextmanager
def blame(path: Path) -> Iterator[None]:
    """Names `path` in any SpecError that names no file yet."""
    try:
        yield
    except SpecError as error:
        raise SpecError(error.path, error.cause, error.source or str(path)) from None


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        size = path.stat().st_size
        content = b"" if size > MAX_FILE_BYTES else file.read(size or MAX_FILE_BYTES + 1)
    if max(size, len(content)) > MAX_FILE_BYTES:
        raise SpecError("", f"larger than the limit of {MAX_FILE_BYTES} bytes", str(path))
    if not content:
        raise SpecError("", "the file is empty: download it again", str(path))
    if content.startswith(b"version https://git-lfs"):
        raise SpecError("", "a Git LFS pointer, not the file itself: run `git lfs pull`", str(path))
    return content


def decode_text(content: bytes) -> str:
    """Without a byte-order mark."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise SpecError("", CUT_OFF) from None
        raise SpecError("", f"not UTF-8: {error.reason} at byte {error.start}") from None


def read_text(path: Path) -> str:
    """With `\\n` for every kind of line end, as Python reads a text file."""
    with blame(path):
        return decode_text(read_bytes(path)).replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path) -> list[str]:
    """As the reference splits: a carriage return alone ends no line. A last newline gives ""."""
    with blame(path):
        text = decode_text(read_bytes(path))
        if "\n" not in text and text.count("\r") > 1:
            raise SpecError("", "its lines end in a carriage return alone: save it with LF or CRLF")
    return text.replace("\r\n", "\n").split("\n")


def refuse_cut_json(content: bytes) -> None:
    """For JSON that did not parse: an object with no end did not arrive whole."""
    depth = content.count(b"{") - content.count(b"}")
    if b"{" in content[:64] and (not content.rstrip().endswith(b"}") or depth > 0):
        try:
            json.loads(content.decode("utf-8-sig", "ignore"))
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 8:
                raise SpecError("", CUT_OFF) from None
        except (RecursionError, ValueError):
            return


def parse_object(content: bytes) -> dict[str, Any]:
    try:
        tree: dict[str, Any] = read_exactly(dict, json.loads(decode_text(content)), "")
    except SpecError:
        raise
    except RecursionError:
        raise SpecError("", "the JSON is nested too deeply") from None
    except ValueError as error:
        refuse_cut_json(content)
        raise SpecError("", f"not valid JSON: {error}") from None
    return tree


def read_object(path: Path) -> dict[str, Any]:
    with blame(path):
        return parse_object(read_bytes(path))
