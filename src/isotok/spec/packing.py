"""Records as a few buffers, which are the same bytes for equal records. Pickles hold these.

The first buffer is JSON, and the others belong to the tables that it names, in order:

    Strip(" ", 1, 0)    ["decoders.Strip", " ", 1, 0]
    (1, 2)              ["tuple", 1, 2]
    a vocabulary        ["vocabulary"], and the four buffers of `Vocabulary.buffers`
    merges              ["merges"], and the two of `Merges.buffers`

A score stays a double here, since no JSON text gives back every possible one.
"""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from isotok.spec.record import Record
from isotok.vocab.merges import Merges
from isotok.vocab.vocabulary import Vocabulary

KINDS: dict[str, type[Record]] = {}
"""Each class of record, by a name that stored pickles rely on."""
_SCALARS = frozenset((str, int, bool, float, type(None)))


def kind_name(kind: type) -> str:
    return f"{kind.__module__.removeprefix('isotok.spec.')}.{kind.__qualname__}"


def pack(value: Any) -> list[bytes]:
    """Takes records, scalars, and tuples and dicts of those."""
    buffers: list[bytes] = []
    tree = _to_tree(value, buffers)
    return [json.dumps(tree, ensure_ascii=False, separators=(",", ":")).encode(), *buffers]


def unpack(head: bytes, *buffers: bytes) -> Any:
    """The constructors check each field, and the tables their buffers."""
    try:
        return _from_tree(json.loads(head), iter(buffers))
    except (ValueError, TypeError, LookupError) as error:
        raise ValueError(f"this pickle of isotok is damaged: {error}") from None


def _to_tree(value: Any, buffers: list[bytes]) -> Any:
    if isinstance(value, dict):
        return {key: _to_tree(value[key], buffers) for key in sorted(value)}
    if isinstance(value, Vocabulary | Merges):
        buffers += value.buffers()
        return ["merges" if isinstance(value, Merges) else "vocabulary"]
    if isinstance(value, Record):
        kind, items = kind_name(type(value)), tuple(vars(value).values())
    elif isinstance(value, tuple | list):
        kind, items = "tuple", tuple(value)
    else:
        return value
    return [kind, *[i if type(i) in _SCALARS else _to_tree(i, buffers) for i in items]]


def _from_tree(tree: Any, buffers: Iterator[bytes]) -> Any:
    if isinstance(tree, dict):
        return {key: _from_tree(item, buffers) for key, item in tree.items()}
    if not isinstance(tree, list):
        return tree
    kind, *items = [i if type(i) in _SCALARS else _from_tree(i, buffers) for i in tree]
    if kind == "vocabulary":
        return Vocabulary.from_buffers(*islice(buffers, 4))
    if kind == "merges":
        return Merges.from_buffers(*islice(buffers, 2))
    return tuple(items) if kind == "tuple" else KINDS[kind](*items)
