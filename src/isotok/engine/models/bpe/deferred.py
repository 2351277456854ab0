# cython: infer_types=True
"""The BPE of a rank file, which needs no merges for its first words.

Deriving the merges and building their tables takes longer than all the rest of a load, and a short
job never earns that back. Until enough text has come, this joins the two neighbours that spell the
token of the lowest rank. That is the rule which the merges are derived from: see `vocab/deriving`.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.engine.models.bpe.deferred import (
    FIRST_BYTES,
    LONGEST_PIECE,
    Spelling,
    Symbol,
    Symbols,
)
from cython.cimports.isotok.engine.models.bpe.pair_index import NO_ID
from cython.cimports.isotok.engine.models.model import Model, Scratch, add_token
from cython.cimports.isotok.engine.steps.text import Text, piece_count, pieces_of
from cython.cimports.isotok.native.alphabet import stand_in
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.utf8 import write_char
from cython.cimports.isotok.vocab.vocabulary import (
    Vocabulary,
    entry_for,
    id_of,
    key_of,
    vocabulary_of,
)
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memmove

from isotok.engine.models.bpe.byte_level import for_raw_bytes
from isotok.engine.models.bpe.characters import Bpe
from isotok.engine.models.bpe.scratch import BpeScratch

if TYPE_CHECKING:
    from collections.abc import Callable

    from isotok.spec import models


def ranked_model(spec: models.BPE) -> Model:
    """For merges that have a `ranked_count`, which a caller may have put into any BPE."""
    vocabulary = spec.packed_vocab()
    options = spec.dropout, spec.continuing_subword_prefix, spec.end_of_word_suffix
    is_as_read = spec.merges.source is vocabulary and spec.ignore_merges and not any(options)
    if not is_as_read or spec.byte_fallback or spec.unk_token is not None:
        return Bpe(spec)
    return DeferredBpe(spec)


class Deferred(Model):
    """Stands for a model that is built when it is first needed."""

    def __init__(self, vocabulary: Vocabulary, build: Callable[[], Any]) -> None:
        super().__init__(vocabulary)
        self.build = build
        self.built: Model | None = None

    def new_scratch(self) -> Scratch:
        return BpeScratch()

    def whole(self) -> Model:
        if self.built is None:
            model: Model = self.build()
            model.prepare()
            with cython.critical_section(self):
                if self.built is None:  # or another thread was quicker, and is using its own
                    self.built = model
        return self.built

    def split_all(self, scratch: Scratch, text: Text) -> cython.int:
        if self.built is None:
            with cython.gil:
                self.whole()
        return cython.cast(Model, self.built).split_all(scratch, text)


class DeferredBytes(Deferred):
    def __init__(self, bpe: Deferred, ranked_count: int) -> None:
        super().__init__(bpe.vocabulary, lambda: for_raw_bytes(bpe.whole()))
        self.ranked_count = ranked_count
        self.merged_bytes = 0

    def split_all(self, scratch: Scratch, text: Text) -> cython.int:
        if self.built is None:
            longest: cython.size_t = 0
            for i in range(piece_count(text)):
                size: cython.size_t = pieces_of(text)[i].end - pieces_of(text)[i].start
                longest = max(longest, size)
                self.merged_bytes += size  # threads may miss each other's, which changes no result
            if longest <= LONGEST_PIECE and self.merged_bytes < FIRST_BYTES:
                return Model.split_all(self, scratch, text)
        return Deferred.split_all(self, scratch, text)

    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        spelling, symbols = cython.declare(Spelling), cython.declare(Symbols)
        end: uint32_t = 0
        for at in range(size):
            symbols[at] = Symbol(at, end, NO_TOKEN, NO_TOKEN)
            end += write_char(spelling + end, stand_in(data[at]))
        symbols[size] = Symbol(size, end, NO_TOKEN, NO_TOKEN)
        if (whole := id_of(self.vocabulary, spelling, end)) != NO_TOKEN:
            return add_token(scratch, whole, 0, size)
        for at in range(size):
            symbols[at].id = self.ranked_id(spelling, symbols + at, 1)
            if at + 1 < size:
                symbols[at].joined = self.ranked_id(spelling, symbols + at, 2)
        count = size
        while True:
            best: cython.size_t = 0
            for at in range(1, count):
                best = at if symbols[at].joined < symbols[best].joined else best
            if symbols[best].joined == NO_TOKEN:
                break
            count -= 1
            memmove(symbols + best + 1, symbols + best + 2, (count - best) * cython.sizeof(Symbol))
            symbols[best].id, symbols[best].joined = symbols[best].joined, NO_TOKEN
            if best + 1 < count:
                symbols[best].joined = self.ranked_id(spelling, symbols + best, 2)
            if best:
                symbols[best - 1].joined = self.ranked_id(spelling, symbols + best - 1, 2)
        for at in range(count):
            add_token(scratch, symbols[at].id, symbols[at].start, symbols[at + 1].start)
        return 0

    def ranked_id(
        self, spelling: Bytes, first: cython.pointer[Symbol], count: cython.size_t
    ) -> uint32_t:
        """The token that some symbols in a row spell, unless that is a special one."""
        data, size = spelling + first.spelled_at, first[count].spelled_at - first.spelled_at
        entry = entry_for(self.vocabulary, key_of(data, size), data, size)
        return entry.id if entry.key and entry.number < self.ranked_count else NO_TOKEN


class DeferredBpe(Deferred):
    def __init__(self, spec: models.BPE) -> None:
        super().__init__(vocabulary_of(spec, NO_ID - 1), partial(Bpe, spec))
        self.ranked_count = spec.merges.ranked_count

    def for_raw_bytes(self) -> Model | None:
        byte: cython.int
        for byte in range(256):
            if self.find(chr(stand_in(byte))) == NO_TOKEN:
                return for_raw_bytes(self.whole())
        return DeferredBytes(self, self.ranked_count)
