# cython: infer_types=True
"""BPE: write each piece as symbols, then merge the pair of lowest rank until there is none.

With the merges `l o`, `lo w` and `e r`, in that order:

    l o w e r  ->  lo w e r  ->  low e r  ->  low er

The subclasses differ in the symbols that they start from.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.merging import Merger
from cython.cimports.isotok.engine.models.bpe.pairs import PairTable
from cython.cimports.isotok.engine.models.bpe.scratch import BpeScratch
from cython.cimports.isotok.engine.models.bpe.whole_words import WholeWords
from cython.cimports.isotok.engine.models.model import (
    Model,
    Scratch,
    add_token,
    begin_pieces,
    token_count,
)
from cython.cimports.isotok.engine.steps.text import Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import unimplemented
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes


class MergingModel(Model):
    def __cinit__(self) -> None:
        self.table: PairTable
        self.merger: Merger
        self.whole_words: WholeWords | None = None

    def new_scratch(self) -> Scratch:
        return BpeScratch()

    def split_all(self, scratch: Scratch, text: Text) -> cython.int:
        return self.merge_pieces(cython.cast(BpeScratch, scratch), text)

    def merge_pieces(self, scratch: BpeScratch, text: Text) -> cython.int:
        ends = whole_ids = begin_pieces(scratch, text)  # each id is read before its end is written
        if self.whole_words is not None:
            self.whole_words.find_all(text, whole_ids, scratch.work)
        for i in range(piece_count(text)):
            piece = pieces_of(text) + i
            if piece.token == NO_TOKEN:
                if self.whole_words is not None and whole_ids[i] != NO_TOKEN:
                    add_token(scratch, whole_ids[i], 0, piece.end - piece.start)
                else:
                    self.add_symbols(scratch, text.data + piece.start, piece.end - piece.start)
            ends[i] = token_count(scratch)
        return self.merger.merge(scratch)

    def add_symbols(self, scratch: BpeScratch, data: Bytes, size: cython.size_t) -> cython.int:
        """Adds those of one piece as tokens. The id of the first has the bit CUT."""
        return unimplemented()
