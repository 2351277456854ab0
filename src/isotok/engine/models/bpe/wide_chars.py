# cython: infer_types=True
"""Starts byte-level BPE from what the two or three bytes of a character merge to on their own.

Say "語" is E8 AA 9E, which two merges make one token. The piece starts with that token if every
merge that could join a part of it to a neighbour ranks above both. That is exact: until the
character is finished one of its inner merges is on offer, so no outer one that touches it is
picked; and finishing it early only offers merges that rank above whatever is picked meanwhile.

Ranks are compared as priorities, which count down from NEVER, so that zeroed memory means none.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.ascii_pairs import Cursor
from cython.cimports.isotok.engine.models.bpe.junctions import NEVER, Junctions
from cython.cimports.isotok.engine.models.bpe.pair_index import NO_MERGE, rank_of
from cython.cimports.isotok.engine.models.bpe.pairs import PairTable, rank_at, result_of
from cython.cimports.isotok.engine.models.bpe.wide_chars import (
    KnownChar,
    KnownChars,
    MoreSymbols,
    Symbols,
    symbol,
    symbol_end,
    symbol_id,
)
from cython.cimports.isotok.engine.models.model import ByteIds, Token
from cython.cimports.isotok.native.bits import select32
from cython.cimports.isotok.native.buffers import Table
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.utf8 import char_width, read_char, two_bytes
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy


class WideChars:
    def __init__(self, table: PairTable, junctions: Junctions) -> None:
        self.table, self.junctions, self.first_uses = table, junctions, Table()
        self.byte_ids: ByteIds

    def fill(
        self, byte_ids: cython.pointer[cython.const[uint32_t]], id_limit: cython.size_t
    ) -> cython.int:
        """Notes for each token the priority of the first merge that it is a part of."""
        memcpy(self.byte_ids, byte_ids, cython.sizeof(ByteIds))
        self.first_uses.allocate(4 * id_limit)
        first_uses = cython.cast(cython.pointer[uint32_t], self.first_uses.data)
        for number in range(self.table.count - 1, -1, -1):
            pair = self.table.pairs[number]
            first_uses[pair.left] = first_uses[pair.right] = NEVER - rank_at(self.table, number)
        return 0

    def add_run(
        self, known: cython.pointer[KnownChars], cursor: Cursor, data: Bytes, size: cython.size_t
    ) -> Cursor:
        """Adds the symbols of bytes outside ASCII, which may start or end in a character."""
        while True:
            cursor = self.add_known(known, cursor, data, size)
            at = cursor.at
            if at == size or data[at] < 0x80:
                return cursor
            width: cython.size_t = char_width(data[at])
            if 2 <= width <= 3 and at + width <= size:
                head = known.heads[read_char(data + at).code]
                if not head.first and not head.priority:
                    self.learn(known, data + at)
                    continue
            cursor.at = min(at + width, size)
            for i in range(at, cursor.at):
                cursor.out[0] = Token(self.byte_ids[data[i]], i, i + 1)
                cursor.out += 1

    def add_known(
        self,
        known: cython.pointer[cython.const[KnownChars]],
        cursor: Cursor,
        data: Bytes,
        size: cython.size_t,
    ) -> Cursor:
        """Adds what characters are known to merge to, for as long as that is exact."""
        outer, at = self.junctions.partial_priorities, cursor.at
        out: cython.pointer[Token] = cursor.out
        before: uint32_t = outer[two_bytes(data + at - 1)] if at else 0
        while at < size and 0xC0 <= data[at] < 0xF0:
            char = read_char(data + at)
            stop: cython.size_t = at + char.width
            if stop > size:
                break
            after = select32(stop < size, outer[two_bytes(data + stop - 1)], 0)
            head = known.heads[char.code]
            if head.priority <= max(before, after):
                break
            if not symbol_end(head.first):
                out[0] = Token(head.first, at, stop)
                out += 1
            else:
                more = known.tails[char.code]
                second, third = at + symbol_end(head.first), at + symbol_end(more.second)
                out[0] = Token(symbol_id(head.first), at, second)
                out[1] = Token(symbol_id(more.second), second, third)
                out[2] = Token(symbol_id(more.third), third, stop)
                out += 2 + (third < stop)
            at, before = stop, after
        return Cursor(at, out)

    def learn(self, known: cython.pointer[KnownChars], data: Bytes) -> None:
        """Merges the bytes of one character."""
        char, symbols = read_char(data), cython.declare(Symbols)
        count = char.width
        for i in range(3):
            symbols[i] = symbol(self.byte_ids[data[i]], i + 1) if i < count else 0
        index = cython.address(self.table.index)
        priority: uint32_t = NEVER
        while count > 1:
            left = rank_of(index, symbol_id(symbols[0]), symbol_id(symbols[1]))
            right: uint32_t = NO_MERGE
            if count == 3:
                right = rank_of(index, symbol_id(symbols[1]), symbol_id(symbols[2]))
            rank = min(left, right)
            if rank == NO_MERGE:
                break
            at: cython.size_t = right < left
            symbols[at] = symbol(result_of(self.table.results, rank), symbol_end(symbols[at + 1]))
            if not at:
                symbols[1] = symbols[2]
            priority = min(priority, NEVER - rank)
            count -= 1
        first_uses = cython.cast(cython.pointer[uint32_t], self.first_uses.data)
        if count > 1:
            known.tails[char.code] = MoreSymbols(symbols[1], symbols[2])
            known.heads[char.code] = KnownChar(priority, symbols[0])
        elif first_uses[symbol_id(symbols[0])] >= priority:  # it could merge on before its time
            known.heads[char.code] = KnownChar(0, NO_TOKEN)
        else:
            known.heads[char.code] = KnownChar(priority, symbol_id(symbols[0]))
