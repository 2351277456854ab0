# cython: binding=False, infer_types=True
"""What a compiled template calls for each operation, during one render.

Each does what Jinja's sandbox would do, pays for it, and keeps the origins of text. The shortcuts
are for cases that are sure to pass all of the sandbox's checks.
"""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.chat.templates.budget import CHARS_PER_STEP, Budget
from cython.cimports.isotok.chat.templates.cutting import cut
from cython.cimports.isotok.chat.templates.objects import GrowingText, Loop, Namespace
from cython.cimports.isotok.chat.templates.survey import Survey
from cython.cimports.isotok.chat.templates.text import (
    GENERATED,
    MESSAGE_SHIFT,
    WORD,
    TextWriter,
    WriterContext,
    is_plain_text,
    origins_of,
    traced,
)
from jinja2 import Undefined
from jinja2.runtime import Macro
from jinja2.utils import missing

from isotok.chat.templates import calls
from isotok.chat.templates.cutting import CUTTERS
from isotok.chat.templates.text import Own

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

DICT_ATTRIBUTES = frozenset(dir(dict))
_DICT_VIEWS = frozenset(("items", "keys", "values"))
_EDGE_TESTS = frozenset(("startswith", "endswith"))


def _is_replacement(args: tuple[Any, ...]) -> bool:
    has_count = len(args) == 3 and type(args[2]) is int
    if len(args) != 2 and not has_count:
        return False
    return bool(is_plain_text(args[0]) and is_plain_text(args[1]) and args[0])


class TemplateRun(WriterContext):
    def __init__(
        self, sandbox: Any, constants: tuple[Any, ...], messages: list[Any], budget: Budget
    ) -> None:
        self.sandbox, self.constants, self.budget = sandbox, constants, budget
        self.stamp = 0
        self.stamps = {id(messages[i]): (i + 1) << MESSAGE_SHIFT for i in range(len(messages))}
        self.made: list[Any] = []  # keeps alive what `stamps` knows by its address

    def new_writer(self) -> TextWriter:
        return TextWriter(self.budget, self)

    def collect(self, output: Iterable[tuple[Any, ...]]) -> TextWriter:
        writer = TextWriter(self.budget, self)
        for summands in output:
            writer.append(summands)
        return writer

    def enter(self, item: Any, outer: cython.int, steps: cython.int) -> None:
        """Starts a turn of a loop. If `item` is a message, what follows is its text.

        `outer` is the stamp around the loop. An inner loop that looks back, say for a call's id,
        still writes for the outer message.
        """
        self.budget.spend(steps)
        self.stamp = outer
        if type(item) is dict:
            stamp: cython.int = self.stamps.get(id(item), 0)
            if stamp > outer:
                self.stamp = stamp | (outer & GENERATED)

    def indexed(self, items: Any, index: Any) -> Any:
        """What a loop is at, where its body reads `items[index]`."""
        is_index = type(items) is list and type(index) is int and 0 <= index < len(items)
        return items[index] if is_index else index

    def generation(self, caller: Callable[[], Any]) -> Any:
        outer = self.stamp
        self.stamp |= GENERATED
        text = caller()
        self.stamp = outer
        return text

    def field(self, owner: Any, name: Any, absent: Any) -> Any:
        """`owner.name` for a name that is no method of a dict. `absent` is a dict's Undefined."""
        self.budget.spend(1)
        kind = type(owner)
        if kind is dict:
            return cython.cast(dict, owner).get(name, absent)
        value = missing
        if kind is Loop:
            value = cython.cast(Loop, owner).field(name)
        elif kind is Namespace:  # it holds only what the template was allowed to reach
            value = cython.cast(Namespace, owner).get(name)
        return self.sandbox.getattr(owner, name) if value is missing else value

    def key(self, owner: Any, name: Any, absent: Any) -> Any:
        """The same for `owner["name"]`."""
        self.budget.spend(1)
        if type(owner) is dict:
            return cython.cast(dict, owner).get(name, absent)
        return self.sandbox.getitem(owner, name)

    def item(self, owner: Any, key: Any) -> Any:
        self.weigh(key)
        if type(owner) is list and type(key) is int and -len(owner) <= key < len(owner):
            return owner[key + len(owner) if key < 0 else key]
        value = self.sandbox.getitem(owner, key)
        if type(owner) is not str and isinstance(owner, str) and isinstance(value, str):
            return traced(value, origins_of(owner)[key : key + 1 or None])
        return value

    def slice(self, owner: Any, start: Any, stop: Any, step: Any) -> Any:
        value = owner[start:stop:step]
        self.budget.spend(1 + len(value) // 8)
        if type(owner) is not str and isinstance(owner, str):
            return traced(value, origins_of(owner)[start:stop:step])
        return value

    def add(self, left: Any, right: Any) -> Any:
        if is_plain_text(left) and is_plain_text(right):
            self.budget.hold(len(left) + len(right))
            if type(left) is str and type(right) is str and not self.stamp:
                return left + right
            origins = origins_of(left, self.stamp) + origins_of(right, self.stamp)
            return traced(left + right, origins)
        if type(left) is int and type(right) is int:
            self.budget.spend(1)
            return left + right
        return calls.operate(self, left, "+", right)

    def growing(self, namespace: Any, name: Any) -> Any:
        """`namespace.name`, for `grow`. Jinja has checked that it is a namespace."""
        value = cython.cast(Namespace, namespace).values.get(name, missing)
        return self.sandbox.getattr(namespace, name) if value is missing else value

    def grow(self, is_sum: bool, start: Any, *pieces: Any) -> Any:
        """`start + a + b` or `start ~ a ~ b`, for a namespace to hold."""
        if type(start) is GrowingText:
            chain, length = start.chain, start.length
        elif is_plain_text(start):
            self.budget.hold(len(start))  # this pays for the next join
            chain, length = ((), start, origins_of(start, self.stamp)), len(start)
        else:
            return reduce(self.add, pieces, start) if is_sum else self.join(start, *pieces)
        if is_sum and False in [is_plain_text(piece) for piece in pieces]:
            return reduce(self.add, pieces, start if is_plain_text(start) else start.joined())
        more = self.join(*pieces)
        if length + len(more) > self.budget.char_limit:
            self.budget.refuse_text()
        return GrowingText(
            (chain, more, origins_of(more, self.stamp)) if more else chain, length + len(more)
        )

    def operate(self, left: Any, symbol: str, right: Any) -> Any:
        if symbol == "-" and type(left) is int and type(right) is int:
            self.budget.spend(1)
            return left - right
        return calls.operate(self, left, symbol, right)

    def join(self, *values: Any) -> Any:
        """`a ~ b ~ c`"""
        writer = TextWriter(self.budget, self)
        for value in values:
            writer.write(value)
        return writer.traced_text()

    def replace(self, text: Any, old: Any, new: Any, count: Any = -1) -> Any:
        self.weigh(text)
        if old not in text:
            return text
        parts = cut(self.budget, text, "split", (old, count))
        return self.join(*[piece for part in parts for piece in (new, part)][1:])

    def to_text(self, value: Any) -> Any:
        if isinstance(value, str):
            return value
        if type(value) is int:
            text = str(value)
            return traced(text, chr(WORD) * len(text))
        return "" if type(value) is Undefined else calls.follow(self, "str", str, (value,), {})

    def weighed(self, value: Any) -> Any:
        """Pays for comparing or hashing all of a value."""
        self.weigh(value)
        return value

    def searched(self, container: Any) -> Any:
        """Pays for `in`."""
        self.weigh(None if type(container) is dict else container)
        return container

    def weigh(self, value: Any) -> cython.int:
        if isinstance(value, str):
            return self.budget.spend(1 + len(value) // CHARS_PER_STEP)
        if value is None or type(value) is int or type(value) is bool:
            return self.budget.spend(1)
        Survey(value, self.budget)
        return 0

    def built(self, container: Any) -> Any:
        """Takes a new list, tuple or dict. A dict made for a message stands for that message."""
        is_dict = type(container) is dict
        for value in container.values() if is_dict else container:
            self.budget.keep(1 + len(value) if hasattr(value, "__len__") else 1)
        self.budget.spend(2 + len(container))
        if is_dict and self.stamp >> MESSAGE_SHIFT and "role" in container:
            self.budget.keep(64)
            self.stamps[id(container)] = self.stamp & ~GENERATED
            self.made.append(container)
        return container

    def method(self, context: Any, owner: Any, name: Any, /, *args: Any, **kwargs: Any) -> Any:
        """`owner.name(...)`"""
        if type(owner) is dict and not kwargs:
            if name == "get" and args:
                self.weigh(args[0])
                return owner.get(*args)
            if name in _DICT_VIEWS:
                return getattr(owner, name)(*args)
        elif name in _EDGE_TESTS and is_plain_text(owner) and not kwargs and len(args) == 1:
            self.weigh(args[0])
            return getattr(owner, name)(args[0])
        elif is_plain_text(owner) and not kwargs:
            if name in CUTTERS:
                return cut(self.budget, owner, name, args)
            if name == "replace" and _is_replacement(args):
                return self.replace(owner, *args)
        return self.call(context, self.sandbox.getattr(owner, name), *args, **kwargs)

    def call(self, context: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self.budget.spend(20)
        if type(function) is Macro:
            is_simple = not (kwargs or function.caller or function.catch_kwargs)
            if is_simple and not function.catch_varargs and len(args) == len(function.arguments):
                return function._func(*args)  # there is nothing to bind
            return function(*args, **kwargs)
        if function is self.sandbox.new_namespace:
            namespace = Namespace(*args, **kwargs)
            self.built(list(namespace.values.values()))
            return namespace
        return calls.call(self, context, function, args, kwargs)

    def filter(self, name: Any, function: Any, args: tuple[Any, ...], kwargs: Any) -> Any:
        """`args` starts with the value that is filtered."""
        value = args[0]
        if is_plain_text(value) and not kwargs:
            if name == "string" and len(args) == 1:
                return value
            if name == "trim":
                return cut(self.budget, value, "strip", args[1:])
            if name == "replace" and _is_replacement(args[1:]):
                return self.replace(*args)
            if name == "lower" and len(args) == 1 and type(value) is Own:
                self.weigh(value)
                return Own(value.lower())
        return calls.apply_filter(self, name, function, args, kwargs)
