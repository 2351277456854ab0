"""Finds out which characters of a rendered chat came from the caller's data.

The chat is rendered a second time with a disguise on the data: each *guard*, a character that
control tokens cannot be spelled without (such as `<`), is swapped for a stand-in. A control token
that is whole in that text is the template's own. This also holds for one that the template would
put together from two text parts, from a dict's key, or by deleting something in between.

For the template to take the same branches, the strings that it searches the data for get the same
disguise.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from isotok.chat.sandbox import ChatSandbox, to_json

# SignWriting's symbols: `repr` prints them, and they have no case, decomposition or word class.
_STAND_INS = "".join(map(chr, range(0x1D800, 0x1DA00)))

_SEARCHING_METHODS = frozenset(
    "count endswith find index partition removeprefix removesuffix replace rfind rindex"  # noqa: SIM905
    " rpartition rsplit split startswith".split()
)


def unused_stand_ins(count: int, text: str, data: str = "") -> str:
    free = "".join(islice((c for c in _STAND_INS if c not in text and c not in data), count))
    if len(free) < count:
        raise ValueError(
            "cannot keep control tokens out of a chat that uses nearly every SignWriting symbol"
        )
    return free


class _DisguiseComparisons(NodeTransformer):
    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        self.generic_visit(node)
        first = node.ops[0]
        if first.op in ("in", "notin"):
            node.expr = nodes.Filter(node.expr, "as in", [first.expr], [], None, None)
        return node


class Disguise(ChatSandbox):
    """A template for disguised data. A guard's first character gives way to its stand-in."""

    def __init__(self, source: str, guards: Iterable[str], stand_ins: str) -> None:
        super().__init__()
        self._swaps = [(g, mark + g[1:]) for g, mark in zip(guards, stand_ins, strict=True)]
        replace = self.filters["replace"]

        @jinja2.pass_eval_context
        def replace_disguised(context: Any, text: Any, old: Any, *rest: Any, **named: Any) -> Any:
            return replace(context, text, self._as_in(old, text), *rest, **named)

        self.filters.update(
            {"as in": self._as_in, "replace": replace_disguised, "tojson": self._to_json}
        )
        tree = _DisguiseComparisons().visit(self.parse(source))
        tree.set_environment(self)
        self.template = self.from_string(tree)

    def put_on(self, value: Any) -> Any:
        if isinstance(value, str):
            for guard, stand_in in self._swaps:
                value = value.replace(guard, stand_in)
        elif isinstance(value, dict):
            return {self.put_on(key): self.put_on(item) for key, item in value.items()}
        elif isinstance(value, (list, tuple)):
            return type(value)(map(self.put_on, value))
        return value

    def take_off(self, text: str) -> str:
        for guard, stand_in in self._swaps:
            text = text.replace(stand_in[0], guard[0])
        return text

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        text = getattr(function, "__self__", None)
        if args and isinstance(text, str) and function.__name__ in _SEARCHING_METHODS:
            args = (self._as_in(args[0], text), *args[1:])
        return super().call(context, function, *args, **kwargs)

    def _as_in(self, needle: Any, text: Any) -> Any:
        """`needle` as `text` spells it: disguised if `text` holds it so."""
        if isinstance(needle, tuple):
            return tuple(self._as_in(item, text) for item in needle)
        if isinstance(needle, str) and isinstance(text, str):
            disguised = self.put_on(needle)
            return disguised if disguised in text else needle
        return needle

    def _to_json(self, value: Any, *args: Any, **kwargs: Any) -> str:
        text = to_json(value, *args, **kwargs)
        for guard, stand_in in self._swaps:
            # `ensure_ascii` must treat a stand-in as it treats the guard.
            written = to_json(guard[0], *args, **kwargs)[1:-1]
            escaped = json.dumps(stand_in[0])[1:-1]
            text = text.replace(escaped, stand_in[0] if written == guard[0] else written)
        return text


cached_disguise = lru_cache(maxsize=32)(Disguise)
