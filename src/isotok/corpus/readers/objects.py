"""Records that come one at a time as Python values: from a parser, or the caller's iterator."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from isotok.corpus import records
from isotok.corpus.records import Block, Fault, Objects

# What a value weighs beyond its text, and how deep in a record texts are looked for.
_VALUE_BYTES = 32
_DEPTH = 4


def in_blocks(values: Iterable[Any], unit: str) -> Iterator[Block]:
    """A mapping is copied, since an iterator may fill the same one again."""
    copies = (dict(value) if isinstance(value, Mapping) else value for value in values)
    return in_numbered_blocks(enumerate(copies, 1), unit)


def in_numbered_blocks(items: Iterable[tuple[int, Any] | Fault], unit: str) -> Iterator[Block]:
    """Takes records whose lines count from the start of the file."""
    block: list[tuple[int, Any] | Fault] = []
    size = lines_before = 0
    for item in items:
        line, value = item[0] - lines_before, item[1]
        block.append(Fault(line, value) if isinstance(item, Fault) else (line, value))
        size += _weight(value, _DEPTH)
        if size >= records.BLOCK_BYTES:
            yield Objects(block, line, unit)
            block, size, lines_before = [], 0, item[0]
    if block:
        yield Objects(block, block[-1][0], unit)


def _weight(value: Any, depth: int) -> int:
    if isinstance(value, str | bytes):
        return len(value) + _VALUE_BYTES
    size = _VALUE_BYTES
    if depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            size += len(inner) if isinstance(inner, str) else _weight(inner, depth - 1)
    return size
