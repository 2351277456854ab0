# cython: infer_types=True
"""A stream's recent ids, and the rule for when they yield text.

The reference keeps `context`, the ids of its last piece, then the ids that came since. At each
step it decodes them all. If the text is longer than `prefix`, that of the context alone, and does
not end in U+FFFD, it yields the difference. A Window keeps the same ids and skips the decoding:

- While the outlook is known. It follows the text's end piece by piece, so ids that leave the text
  as it is, or make it end in U+FFFD, cost the same however many are waiting.
- While it is settled: the chain appends, the context has used up the rules for a text's start, and
  it ends in a whole character. Then the difference is the new ids' own text, unless they spoil a
  run of fallback bytes.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.isotok.decoding.detokenizer import Detokenizer, ends_broken
from cython.cimports.isotok.decoding.ids import IdArray
from cython.cimports.isotok.decoding.pieces import LONG, SIZE_BITS, Cell, Ending, follow, is_broken
from cython.cimports.isotok.decoding.steps import run_on_text
from cython.cimports.isotok.decoding.table import silent_flags
from cython.cimports.isotok.decoding.window import BROKEN, NOTHING_NEW, UNKNOWN, Outlook
from cython.cimports.isotok.results.lists import id_list
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memmove


class InvalidPrefixError(ValueError):
    """New ids have changed text that a stream has already given out."""


def restore(saved: Any) -> Window:
    ids, context, prefix, skip_special_tokens = saved
    window = Window(skip_special_tokens)
    window.ids.extend(ids)
    window.context = max(0, min(context, window.ids.count))
    window.prefix = prefix or ""
    return window


class Window:
    def __init__(self, skip_special_tokens: cython.bint) -> None:
        self.ids = IdArray()
        self.context = 0
        self.prefix: str | None = ""  # None until it is needed, after `replace`
        self.source: Detokenizer = cython.cast(Detokenizer, None)
        self.silent = silent_flags(skip_special_tokens)
        self.settled = False
        self.restart(UNKNOWN)

    def save(self) -> tuple[Any, ...]:
        ids = id_list(self.ids.data, self.ids.count)
        return ids, self.context, self.shown(), self.silent == silent_flags(True)

    def text(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
        return self.source.text(self.ids.data + start, end - start, self.silent)

    def shown(self) -> str:
        if self.prefix is None:
            self.prefix = self.text(0, self.context)
        return self.prefix

    def use(self, source: Detokenizer) -> cython.int:
        """Like the reference, keeps the prefix that the former tokenizer gave."""
        self.shown()
        self.source = source
        self.settled = False
        self.restart(UNKNOWN)
        return 0

    def restart(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.ending = Ending(0, 0, False, False)
        self.followed = self.context if self.settled else 0
        self.last_kept = self.followed - 1

    def slide(self, prefix: str) -> cython.int:
        """Makes the new ids, whose text is `prefix`, the context."""
        if self.source.own_edges and not prefix and self.shown():
            self.drop_held()  # spaces alone would pass for the start, and the next be trimmed
            return 0
        self.ids.count -= self.context
        memmove(self.ids.data, self.ids.data + self.context, 4 * self.ids.count)
        self.context = self.ids.count
        self.prefix = prefix
        broken: cython.bint = ends_broken(prefix)
        self.settled = self.source.appends and len(prefix) > 0 and not broken
        self.restart(BROKEN if broken else NOTHING_NEW)
        return 0

    def replace(self, token_id: uint32_t) -> None:
        """The whole step for an id with a ready text, if it is settled and nothing is held."""
        self.ids.data[0] = token_id
        self.ids.count = self.context = self.followed = 1
        self.last_kept = 0
        self.prefix = None

    def follow_next(self) -> Outlook:
        """Takes one more id into the ending, and returns the outlook after it."""
        position = self.followed
        token_id = self.ids.data[position]
        cell: cython.pointer[cython.const[Cell]] = self.source.table.cell(token_id)
        self.followed += 1
        if cell.tag & self.silent:
            return self.outlook
        previous, self.last_kept = self.last_kept, position
        if self.source.drops_repeats and previous >= 0 and self.ids.data[previous] == token_id:
            return self.outlook
        if not self.source.shows_broken_end:
            return UNKNOWN
        edge = cython.declare(Cell)
        if previous < 0 and self.source.table.first_differs:
            token = cython.cast(str, self.source.table.tokens[token_id])
            _owner = self.source.table.make_cell(cython.address(edge), token, True, False)
            cell = cython.address(edge)
        follow(cython.address(self.ending), cell, not self.source.own_edges)
        if not cell.tag & (LONG | SIZE_BITS):
            return self.outlook if self.source.folded else UNKNOWN
        return BROKEN if is_broken(cython.address(self.ending)) else UNKNOWN

    def absorb(self, known: cython.Py_ssize_t) -> cython.int:
        """While the prefix is empty, the first `known` ids join the context without a piece."""
        if self.outlook == NOTHING_NEW:
            self.context = known
        else:
            text = self.text(0, known)
            if not ends_broken(text):
                self.context = known
                self.prefix = text
        return 0

    def advance(self, known: cython.Py_ssize_t) -> str | None:
        """Makes one step, for the ids that were added after the first `known`."""
        may_absorb: cython.bint = known > (self.context if self.settled else 0)
        if may_absorb and self.outlook != BROKEN and not self.shown():
            self.absorb(known)
        while self.followed < known:
            self.follow_next()
        while self.followed < self.ids.count:
            self.outlook = self.follow_next()
        if self.outlook != UNKNOWN:
            return None
        if self.settled and not self.ending.spoiled:
            return self.emit_continuation()
        return self.emit_difference()

    def emit_continuation(self) -> str | None:
        source, count = self.source, self.ids.count - self.context
        joined = source.table.join(self.ids.data + self.context, count, self.silent, False)
        text = run_on_text(source.inner, joined) if source.inner else joined
        if not text or ends_broken(text):
            self.outlook = BROKEN if text else NOTHING_NEW
            return None
        if source.table.first_differs or source.own_edges:
            self.slide(self.text(self.context, self.ids.count))
        else:
            self.slide(run_on_text(source.rest, joined) if source.rest else joined)
        return text

    def emit_difference(self) -> str | None:
        text, prefix = self.text(0, self.ids.count), self.shown()
        if ends_broken(text):
            self.outlook = BROKEN
            return None
        extends: cython.bint = text.startswith(prefix)
        if len(text) == len(prefix) if extends else len(text.encode()) <= len(prefix.encode()):
            self.outlook = NOTHING_NEW
            return None
        if not extends:
            raise InvalidPrefixError(
                "Invalid prefix encountered while decoding stream. "
                f"Token ID: {self.ids.data[self.ids.count - 1]}, "
                f"Expected prefix: '{prefix}', Actual string: '{text}'"
            )
        self.slide(self.text(self.context, self.ids.count))
        return text[len(prefix) :]

    def held_text(self) -> str:
        if self.context == self.ids.count:
            return ""
        text, prefix = self.text(0, self.ids.count), self.shown()
        if text.startswith(prefix):
            return text[len(prefix) :]
        return self.text(self.context, self.ids.count)  # as in a spoiled run of fallback bytes

    def drop_held(self) -> None:
        self.ids.count = self.context
        self.restart(UNKNOWN)
