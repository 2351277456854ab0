# cython: binding=False, infer_types=True
"""Compiled forms of Jinja's `namespace()` and `loop`, where a render spends most of its time."""

from __future__ import annotations

from typing import Any

from jinja2 import Undefined
from jinja2.exceptions import SecurityError
from jinja2.runtime import LoopContext
from jinja2.utils import missing

from isotok.chat.templates.text import traced


class GrowingText:
    """What `{% set ns.text = ns.text + more %}` stores, so that a loop of those takes linear time.

    `chain` is the chain before, or an empty tuple, and then the last piece and its origins.
    """

    def __init__(self, chain: tuple[Any, ...], length: int) -> None:
        self.chain, self.length = chain, length

    def joined(self) -> Any:
        links = []
        chain = self.chain
        while chain:
            links.append(chain)
            chain = chain[0]
        links.reverse()
        return traced("".join([link[1] for link in links]), "".join([link[2] for link in links]))


class Namespace:
    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        self.values: dict[Any, Any] = {}
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def get(self, name: Any) -> Any:
        value = self.values.get(name, missing)
        if type(value) is GrowingText:
            value = self.values[name] = value.joined()
        return value

    def settled(self) -> dict[Any, Any]:
        return {name: self.get(name) for name in list(self.values)}

    def __getattr__(self, name: str) -> Any:
        value = self.get(name)
        if value is missing:
            raise AttributeError(name)
        return value

    def __setitem__(self, name: Any, value: Any) -> None:
        # Through a name such as `__html__`, Jinja would call what a template stored.
        if isinstance(name, str) and name.startswith("_"):
            raise SecurityError(f"a namespace cannot hold the private name {name!r}")
        self.values[name] = value

    def __repr__(self) -> str:
        return f"<Namespace {self.settled()!r}>"


class Loop:
    """A loop over a list, a tuple or a range. Others keep Jinja's own, which reads ahead lazily."""

    def __init__(self, items: Any) -> None:
        self.items = items
        self.count = len(items)
        self.position = -1
        self.last_changed: Any = missing

    def __iter__(self) -> Loop:
        return self

    def __next__(self) -> tuple[Any, Loop]:
        if self.position + 1 >= self.count:
            raise StopIteration
        self.position += 1
        return self.items[self.position], self

    def __len__(self) -> int:
        return self.count

    def field(self, name: str) -> Any:
        position, count = self.position, self.count
        if name == "index0":
            return position
        if name == "last":
            return position == count - 1
        if name == "first":
            return position == 0
        if name == "index":
            return position + 1
        if name == "previtem":
            return self.items[position - 1] if position else Undefined("there is no previous item")
        if name == "nextitem":
            is_last = position == count - 1
            return Undefined("there is no next item") if is_last else self.items[position + 1]
        rest = count - position
        rare = {"length": count, "revindex": rest, "revindex0": rest - 1, "depth": 1, "depth0": 0}
        return rare.get(name, missing)

    def __getattr__(self, name: str) -> Any:
        value = self.field(str(name))
        if value is missing:
            raise AttributeError(name)
        return value

    def cycle(self, *values: Any) -> Any:
        if not values:
            raise TypeError("no items for cycling given")
        return values[self.position % len(values)]

    def changed(self, *values: Any) -> bool:
        has_changed = self.last_changed != values
        self.last_changed = values
        return bool(has_changed)


def new_loop(items: Any, undefined: Any, recurse: Any = None, depth: int = 0) -> Any:
    if recurse is None and type(items) in (list, tuple, range):
        return Loop(items)
    return LoopContext(items, undefined, recurse, depth)
