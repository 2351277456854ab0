"""All the memory that one thread needs to encode."""

from __future__ import annotations

from cython.cimports.isotok.engine.memo.table import Memo
from cython.cimports.isotok.engine.models.model import Scratch
from cython.cimports.isotok.engine.steps.text import Text
from cython.cimports.isotok.native.buffers import Buffer, Table


class Worker:
    """The result is in `ids`, and in `spans` if those were asked for."""

    def __init__(self, memo_bytes: int) -> None:
        self.text, self.unknown_chunks = Text(), Text()
        self.scratch = Scratch()
        self.memo = Memo(memo_bytes)
        self.known_ids, self.deferred, self.numbers = Buffer(), Buffer(), Buffer()
        self.known_spans, self.spans = Buffer(), Buffer()
        self.plain_words, self.recent = Buffer(), Table()
        self.ids, self.joined_ids, self.char_at = Buffer(), Buffer(), Buffer()

    def reset(self) -> None:
        self.known_ids.size = self.deferred.size = self.ids.size = self.handled = 0
        self.known_spans.size = self.spans.size = 0

    def shrink(self) -> None:
        if self.handled < 1 << 15 and self.text.size < 1 << 15:
            return
        self.text.shrink()
        self.unknown_chunks.shrink()
        self.scratch.shrink()
        self.known_ids.shrink()
        self.known_spans.shrink()
        self.ids.shrink()
        self.spans.shrink()
        self.joined_ids.shrink()
        self.char_at.shrink()
