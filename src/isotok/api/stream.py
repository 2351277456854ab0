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
        self.window, self.held = window, held
        self.leave(None)
        return 0

    def enter(self) -> Any:
        """Decoding can let another thread run, which must not move the ids meanwhile.

        Takes `ready` away and returns it, which also keeps that thread off the short way.
        """
        with cython.critical_section(self):
            if self.busy:
                raise RuntimeError("a DecodeStream can serve only one thread at a time")
            self.busy = True
            ready, self.ready = self.ready, None
        return ready

    def leave(self, ready: Any) -> None:
        with cython.critical_section(self):
            self.busy, self.ready = False, ready

    def step(self, tokenizer: Tokenizer, id: Any) -> Any:
        """Takes an id or a list of ids. Returns the text that they complete, or None."""
        if tokenizer is None:
            raise TypeError("`tokenizer` must be a Tokenizer, not None")
        with cython.critical_section(tokenizer):
            source = None if tokenizer.state is None else tokenizer.state.decoding
        if source is None:
            source = tokenizer.current().detokenizer()
        overflow: cython.int = 0
        number: int64_t = -1
        if type(id) is int:
            number = PyLong_AsLongLongAndOverflow(id, cython.address(overflow))
        with cython.critical_section(self):
            if self.is_ready_for(self.ready, source, number):
                prefetch(self.window.source.table.cells + number)  # needed if there is no text yet
                text = cython.cast(list, self.ready)[number]
                if text is not None and text is not False:
                    self.window.replace(number)
                    return text
        ready = self.enter()
        still_ready = None
        try:
            text = self.take(ready, source, id, number)
            if self.window.settled and self.window.context == self.window.ids.count:
                still_ready = self.window.source.ready_texts(self.window.silent)
        finally:
            self.leave(still_ready)
        return text

    def is_ready_for(self, ready: Any, source: Any, number: int64_t) -> cython.bint:
        if ready is None or source is not self.window.source:
            return False
        return 0 <= number < len(cython.cast(list, ready))

    def take(self, ready: Any, source: Any, ids: Any, number: int64_t) -> Any:
        """`number` is the value of `ids` if that is a plain int, or else negative."""
        window = self.window
        if self.is_ready_for(ready, source, number) and ready[number] is None:
            text = window.source.ready_text(number, window.silent)
            with cython.critical_section(ready):
                if ready[number] is None:  # only once, since other streams read it unlocked
                    ready[number] = text
            if text is not False:
                window.replace(number)
                return text
        if source is not window.source:
            window.use(cython.cast(Detokenizer, source))
        known = window.ids.count
        if 0 <= number <= 0xFFFFFFFF:
            window.ids.append(number)
        else:
            read_step(window.ids, ids)
        return window.advance(known)

    def held_text(self) -> str:
        return self.held if self.window.source is None else self.window.held_text()

    def flush(self) -> str | None:
        """Returns and forgets the text that is held back, such as a cut character's U+FFFD."""
        self.enter()
        try:
            text = self.held_text()
            if text:
                self.held = ""
                self.window.drop_held()
        finally:
            self.leave(None)
        return text or None

    def __reduce__(self) -> tuple[Any, ...]:
        self.enter()
        try:
            state = self.window.save(), self.held_text(), getattr(self, "__dict__", {})
        finally:
            self.leave(None)
        return *pickles.reduced(type(self)), state

    @classmethod
    def _restore(cls) -> DecodeStream:
        return DecodeStream.__new__(cls)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        saved, held, attributes = state
        self.start(saved, held)
        for name, value in attributes.items():
            setattr(self, name, value)
