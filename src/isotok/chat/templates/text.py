# cython: binding=False, infer_types=True
"""Strings that know who wrote them.

A plain `str` is the caller's, so data needs no copy, and text that loses its trace on the way is
not trusted. The template's literals are `Own`. A mix is `Traced`, and has a second string of the
same length with each character's *origin*:

    bits 0-1  the author: TYPED by the caller, the template's OWN, or a WORD that the caller
              picked to steer the template, such as a number or an unusual role. UNSURE counts
              as typed, but comes from an operation that may have lost some of the template's text.
    bit  2    GENERATED: inside a `{% generation %}` block
    bits 3-   1 + the index of the message that the template was at, or 0 for none

All but the author is the *stamp*.
"""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.chat.templates.budget import Budget
from cython.cimports.isotok.chat.templates.text import AUTHOR as AUTHOR
from cython.cimports.isotok.chat.templates.text import GENERATED as GENERATED
from cython.cimports.isotok.chat.templates.text import MESSAGE_SHIFT as MESSAGE_SHIFT
from cython.cimports.isotok.chat.templates.text import OWN as OWN
from cython.cimports.isotok.chat.templates.text import TYPED as TYPED
from cython.cimports.isotok.chat.templates.text import UNSURE as UNSURE
from cython.cimports.isotok.chat.templates.text import WORD as WORD
from markupsafe import Markup

MAX_MESSAGES = 130_000  # an origin must be a code point


class Own(str):
    __slots__ = ()


class Traced(str):
    __slots__ = ("_origins",)  # the sandbox hides names that start with an underscore


class TracedMarkup(Markup):
    """What `| safe` makes. Jinja escapes whatever is added to it."""

    __slots__ = ("_origins",)


# A template's errors name the types of its values, and to a template these are just strings.
for _kind in (Own, Traced):
    _kind.__name__, _kind.__module__ = "str", "builtins"
TracedMarkup.__name__ = "Markup"


def is_plain_text(value: object) -> cython.bint:
    kind = type(value)
    return kind is str or kind is Own or kind is Traced


def origins_of(text: Any, stamp: cython.int = 0) -> str:
    """`stamp` is for a text that has no origins yet."""
    kind = type(text)
    if kind is Own:
        stamp |= OWN
    elif kind is not str and (origins := getattr(text, "_origins", None)) is not None:
        return cython.cast(str, origins)
    return chr(stamp) * len(text)


def traced(text: Any, origins: str) -> Any:
    result: Any = Traced(text) if is_plain_text(text) else TracedMarkup(text)
    result._origins = origins
    return result


class WriterContext:
    """What a TextWriter needs of a render: the present stamp, and two operations."""

    if TYPE_CHECKING:
        stamp: int

    def add(self, left: Any, right: Any) -> Any:
        raise NotImplementedError

    def to_text(self, value: Any) -> Any:
        raise NotImplementedError


class TextWriter:
    """Collects output. From `starts[i]` on, the text has the origin `origins[i]`."""

    def __init__(self, budget: Budget, place: WriterContext) -> None:
        self.budget, self.place = budget, place
        self.pieces: list[str] = []
        self.starts: list[int] = []
        self.origins: list[int] = []
        self.length = 0
        self.last_origin = -1

    def append(self, summands: tuple[Any, ...]) -> None:
        """Writes `a + b + c`. Strings go in one by one, which saves tracing their sum."""
        if len(summands) > 1:
            for value in summands:
                if not is_plain_text(value):
                    summands = (reduce(self.place.add, summands),)
                    break
        for value in summands:
            self.write(value)

    def write(self, value: Any) -> cython.int:
        kind = type(value)
        stamp: cython.int = self.place.stamp
        if kind is Own:
            stamp |= OWN
        elif kind is not str and not isinstance(value, str):
            return self.write(self.place.to_text(value))
        size: cython.Py_ssize_t = len(value)
        self.budget.hold(size)
        if not size:
            return 0
        if self.length + size > self.budget.char_limit:
            self.budget.refuse_text()
        if kind is Own or kind is str:
            self.start_run(self.length, stamp)
        else:
            origins: str = origins_of(value, stamp)
            origin: cython.int
            for i in range(size):
                origin = ord(origins[i])
                origin |= stamp & GENERATED if origin >> MESSAGE_SHIFT else stamp
                if origin != self.last_origin:
                    self.start_run(self.length + i, origin)
        self.pieces.append(value)
        self.length += size
        return 0

    def start_run(self, start: cython.Py_ssize_t, origin: cython.int) -> cython.int:
        if origin != self.last_origin:
            self.starts.append(start)
            self.origins.append(origin)
            self.last_origin = origin
        return 0

    def text(self) -> str:
        return str.__str__("".join(self.pieces))

    def traced_text(self) -> Any:
        if not self.pieces:
            return ""
        if len(self.origins) == 1 and self.last_origin == self.place.stamp & ~GENERATED:
            return self.text()  # all typed, and stamped again wherever it goes
        ends = [*self.starts[1:], self.length]
        runs = [chr(self.origins[i]) * (ends[i] - self.starts[i]) for i in range(len(ends))]
        return traced(self.text(), "".join(runs))
