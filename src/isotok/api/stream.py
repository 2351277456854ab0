# cython: binding=False, infer_types=True
"""Decoding one generated token at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cython
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.sequence import PySequence_Check
from cython.cimports.isotok.api.tokenizer import Tokenizer
from cython.cimports.isotok.decoding.detokenizer import Detokenizer
from cython.cimports.isotok.decoding.ids import IdArray, read_id
from cython.cimports.isotok.decoding.window import Window, restore
from cython.cimports.isotok.native.simd import prefetch
from cython.cimports.libc.stdint import int64_t

from isotok import pickles
from isotok.arguments import flag


def read_step(target: IdArray, ids: Any) -> cython.int:
    try:
        if PySequence_Check(ids) and getattr(ids, "ndim", 1) != 0:
            return target.extend(ids)
        return target.append(read_id(ids))
    except (TypeError, OverflowError) as error:
        raise TypeError("StreamInput must be either an integer or a list of integers") from error


class DecodeStream:
    """Turns ids into text as they come, with the same pieces as `tokenizers` gives.

    `ids` are those that came before, such as the end of a prompt: they yield no text themselves.
    """

    def __cinit__(self) -> None:
        self.window = Window(False)
        # The detokenizer's ready texts, while the window is settled and holds nothing back.
        self.ready: list[Any] | None = None
        self.held = ""  # for a copy to flush before it has met a tokenizer
        self.busy = False

    def __init__(self, ids: Sequence[int] | None = None, skip_special_tokens: Any = False) -> None:
        skips = skip_special_tokens is not None and flag("skip_special_tokens", skip_special_tokens)
        self.start((() if ids is None else ids, 0, "", skips), "")

    def start(self, saved: Any, held: str) -> cython.int:
        window = restore(saved)
        self.enter()
        self.window, self.held, self.busy = window, held, False
        return 0

    def enter(self) -> cython.int:
        """Decoding can let another thread run, which must not move the ids meanwhile."""
        if self.busy:
            raise RuntimeError("a DecodeStream can serve only one thread at a time")
        self.busy = True
        self.ready = None
        return 0

    def step(self, tokenizer: Tokenizer, id: Any) -> Any:
        """Takes an id or a list of ids. Returns the text that they complete, or None."""
        source = tokenizer.current().detokenizer()
        overflow: cython.int = 0
        number: int64_t = -1
        if type(id) is int:
            number = PyLong_AsLongLongAndOverflow(id, cython.address(overflow))
        ready = self.ready
        if ready is not None and source is self.window.source and 0 <= number < len(ready):
            prefetch(self.window.source.table.slots + number)  # needed if there is no text yet
            text = ready[number]
            if text is None:
                text = self.prepare(ready, number)
            if text is not False:
                self.window.replace(number)
                return text
        self.enter()
        try:
            return self.take(source, id, number)
        finally:
            self.busy = False

    def prepare(self, ready: Any, token_id: cython.uint) -> Any:
        self.enter()
        try:
            text = ready[token_id] = self.window.source.ready_text(token_id, self.window.silent)
        finally:
            self.busy = False
        self.ready = ready
        return text

    def take(self, source: Any, ids: Any, number: int64_t) -> Any:
        """`number` is the value of `ids` if that is a plain int, or else negative."""
        window = self.window
        if source is not window.source:
            window.use(cython.cast(Detokenizer, source))
        known = window.ids.count
        if 0 <= number <= 0xFFFFFFFF:
            window.ids.append(number)
        else:
            read_step(window.ids, ids)
        text = window.advance(known)
        if window.settled and window.context == window.ids.count:
            self.ready = window.source.ready_texts(window.silent)
        return text

    def held_text(self) -> str:
        self.enter()
        try:
            return self.held if self.window.source is None else self.window.held_text()
        finally:
            self.busy = False

    def flush(self) -> str | None:
        """Returns and forgets the text that is held back, such as a cut character's U+FFFD."""
        text = self.held_text()
        if text:
            self.held = ""
            self.window.drop_held()
        return text or None

    def __reduce__(self) -> tuple[Any, ...]:
        self.enter()
        try:
            saved = self.window.save()
        finally:
            self.busy = False
        state = saved, self.held_text(), getattr(self, "__dict__", {})
        return *pickles.reduced(type(self)), state

    @classmethod
    def _restore(cls) -> DecodeStream:
        return DecodeStream.__new__(cls)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        saved, held, attributes = state
        self.start(saved, held)
        for name, value in attributes.items():
            setattr(self, name, value)
