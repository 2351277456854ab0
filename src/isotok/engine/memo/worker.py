"""All the memory that one thread needs to encode."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.cuts.seams import SeamScratch
from cython.cimports.isotok.engine.memo.misses import Misses
from cython.cimports.isotok.engine.memo.table import Memo
from cython.cimports.isotok.engine.models.model import Scratch
from cython.cimports.isotok.engine.steps.text import Text
from cython.cimports.isotok.native.buffers import Buffer, Table

# In bytes. Past these, making a new worker costs little beside the call that has used up this one.
LONGEST_TEXT = cython.declare(cython.size_t, 320 << 10)
LARGEST_RESULT = cython.declare(cython.size_t, 12 << 20)


class Columns:
    """Tokens as packed uint32: their ids and, where asked for, their spans and words."""

    def __init__(self) -> None:
        self.ids, self.spans, self.words = Buffer(), Buffer(), Buffer()


class Worker:
    def __init__(self, scratch: Scratch) -> None:
        self.memo: Memo
        self.text, self.new_chunks = Text(), Text()
        self.scratch, self.seam_scratch = scratch, SeamScratch()
        self.result = Columns()
        self.hits = Columns()  # of the inline entries, until the misses between them are resolved
        self.joined = Columns()  # of short texts that were encoded as one
        self.marks, self.plain_words = Buffer(), Buffer()
        self.char_at, self.places = Buffer(), Buffer()
        self.miss_table = Table()
        self.miss_table.allocate(cython.sizeof(Misses))
        self.misses = cython.cast(cython.pointer[Misses], self.miss_table.data)
        self.longest_text = 0
        self.has_empty_word: cython.bint = False  # one that gave no token

    def is_bloated(self) -> cython.bint:
        result_bytes = self.result.ids.capacity + self.result.spans.capacity
        return self.longest_text > LONGEST_TEXT or result_bytes > LARGEST_RESULT
