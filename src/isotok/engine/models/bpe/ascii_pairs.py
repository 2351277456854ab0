# cython: infer_types=True
"""Starts byte-level BPE from pairs of ASCII characters, where their merge is sure to happen.

In " the", say `h e` has rank 2, and no merge across ` t|h` or `e|` ranks below 5. Then nothing can
take `h` or `e` before they merge, so the piece starts with `he` as one symbol.

For two bytes, their crossing is twice the lowest rank of all merges across them, plus one if that
is the merge of just these two. It is zero, which no pair can beat, unless both are ASCII.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.ascii_pairs import APART, Cursor
from cython.cimports.isotok.engine.models.bpe.junctions import Junctions
from cython.cimports.isotok.engine.models.bpe.pair_index import rank_of
from cython.cimports.isotok.engine.models.bpe.pairs import PairTable, rank_at, result_of
from cython.cimports.isotok.engine.models.model import ByteIds, Token
from cython.cimports.isotok.native.bits import select32
from cython.cimports.isotok.native.buffers import Table
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.utf8 import two_bytes
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy


class AsciiPairs:
    def __init__(self, table: PairTable) -> None:
        self.table, self.crossings = table, Table()
        self.byte_ids: ByteIds

    def fill(
        self, junctions: Junctions, byte_ids: cython.pointer[cython.const[uint32_t]]
    ) -> cython.int:
        memcpy(self.byte_ids, byte_ids, cython.sizeof(ByteIds))
        self.crossings.allocate(4 * 0x10000)
        crossings = cython.cast(cython.pointer[uint32_t], self.crossings.data)
        for after in range(0x80):
            for before in range(0x80):
                crossings[256 * after + before] = APART
        for number in range(self.table.count):  # in the order of their ranks
            pair, rank = self.table.pairs[number], rank_at(self.table, number)
            last, first = junctions.edges[pair.left].last, junctions.edges[pair.right].first
            if max(last, first) < 0x80 and crossings[256 * first + last] == APART:
                own = rank_of(cython.address(self.table.index), byte_ids[last], byte_ids[first])
                crossings[256 * first + last] = 2 * rank + (own == rank)
        return 0

    def add_run(self, cursor: Cursor, data: Bytes, size: cython.size_t) -> Cursor:
        """Adds the symbols of a run of ASCII, with no branch but the loop's."""
        crossings = cython.cast(cython.pointer[uint32_t], self.crossings.data)
        results, at = self.table.results, cursor.at
        out: cython.pointer[Token] = cursor.out
        before: uint32_t = 0 if at else APART
        between: uint32_t = crossings[two_bytes(data + at)] if at + 1 < size else APART
        is_taken: cython.bint = False  # as the second of a pair
        while at < size and data[at] < 0x80:
            after = select32(at + 2 < size, crossings[two_bytes(data + at + 1)], APART)
            joins: cython.bint = (between % 2) & (between < min(before, after))
            joined = result_of(results, select32(joins, between // 2, 0))
            out[0] = Token(select32(joins, joined, self.byte_ids[data[at]]), at, at + 1 + joins)
            out += 1 - is_taken  # or the next symbol overwrites this one
            before, between, is_taken = between, after, joins
            at += 1
        return Cursor(at, out)
