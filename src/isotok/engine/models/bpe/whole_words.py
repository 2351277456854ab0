# cython: infer_types=True
"""BPE's `ignore_merges`: a piece that is in the vocabulary is one token.

Few new pieces are, so a small Bloom filter spares most of them the wait for the large table.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.pair_index import CUT
from cython.cimports.isotok.engine.models.bpe.whole_words import Probe
from cython.cimports.isotok.engine.steps.text import Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import Buffer, Table, reserve
from cython.cimports.isotok.native.hashing import place_in, sketch_of
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import prefetch
from cython.cimports.isotok.native.strings import string_at
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, entry_for, home_of, key_of
from cython.cimports.libc.stdint import uint32_t, uint64_t


def marks_of(sketch: uint64_t) -> uint64_t:
    """The three bits that stand for a token in its word of the filter."""
    one: uint64_t = 1
    first, second, third = (sketch >> 26) % 64, (sketch >> 20) % 64, (sketch >> 14) % 64
    return (one << first) | (one << second) | (one << third)


class WholeWords:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.filter = vocabulary, Table()
        self.word_count = vocabulary.strings.count // 7 + 1
        self.filter.allocate(8 * self.word_count)
        for number in range(vocabulary.strings.count):
            token = string_at(vocabulary.strings, number)
            sketch = sketch_of(token.data, token.size)
            word = self.word_for(sketch)
            word[0] |= marks_of(sketch)

    def word_for(self, sketch: uint64_t) -> cython.pointer[uint64_t]:
        words = cython.cast(cython.pointer[uint64_t], self.filter.data)
        return words + place_in(sketch, self.word_count)

    def find_all(self, text: Text, ids: cython.pointer[uint32_t], room: Buffer) -> cython.int:
        """Gives each piece its symbol, or NO_TOKEN."""
        pieces, size = pieces_of(text), piece_count(text) * cython.sizeof(Probe)
        probes = cython.cast(cython.pointer[Probe], reserve(room, size))
        for i in range(piece_count(text)):
            sketch = sketch_of(text.data + pieces[i].start, pieces[i].end - pieces[i].start)
            probes[i].key, ids[i] = sketch, NO_TOKEN
            prefetch(self.word_for(sketch))
        count: cython.size_t = 0
        for i in range(piece_count(text)):
            sketch, probes[count].piece = probes[i].key, i
            count += (marks_of(sketch) & ~self.word_for(sketch)[0]) == 0  # keeps those that pass
        for i in range(count):
            piece = pieces + probes[i].piece
            probes[i].key = key_of(text.data + piece.start, piece.end - piece.start)
        for i in range(count):
            prefetch(home_of(self.vocabulary, probes[i].key))
        for i in range(count):
            piece = pieces + probes[i].piece
            data = text.data + piece.start
            entry = entry_for(self.vocabulary, probes[i].key, data, piece.end - piece.start)
            ids[probes[i].piece] = (entry.id | CUT) if entry.key else NO_TOKEN
        return 0
