# cython: infer_types=True
"""Compiled forms of Jinja's `namespace()` and `loop`, where a render spends most of its time."""

from __future__ import annotations

from typing import Any

from jinja2 import Undefined
from jinja2.exceptions import SecurityError
from jinja2.runtime import LoopContext
from jinja2.utils import missing


class Namespace:
    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        self._values: dict[Any, Any] = {}
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def __getattr__(self, name: str) -> Any:
        if name not in self._values:
            raise AttributeError(name)
        return self._values[name]

    def __setitem__(self, name: Any, value: Any) -> None:
        # Through a name such as `__html__`, Jinja would call what a template stored.
        if isinstance(name, str) and name.startswith("_"):
            raise SecurityError(f"a namespace cannot hold the private name {name!r}")
        self._values[name] = value

    def __repr__(self) -> str:
        return f"<Namespace {self._values!r}>"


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
