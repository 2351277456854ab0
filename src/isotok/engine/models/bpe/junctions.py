# cython: infer_types=True
"""Which neighbouring characters a BPE's merges can join.

The first merge across a place joins a token that ends there to one that starts there. If the
characters at the junction of no merge fit, the two sides never meet, and can be merged apart.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.junctions import (
    ABSENT,
    INSIDE,
    NEVER,
    PARTIAL,
    Edges,
    filter_bit,
)
from cython.cimports.isotok.engine.models.bpe.pairs import PairTable, rank_at
from cython.cimports.isotok.native.buffers import Table
from cython.cimports.isotok.native.strings import Slice, string_at
from cython.cimports.isotok.native.utf8 import char_width, is_continuation, read_char, write_char
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.stdint import uint8_t, uint32_t


def edges_of(token: Slice) -> Edges:
    """The characters at the ends of any bytes. Bytes that no text holds give anything."""
    if not token.size:
        return Edges(ABSENT, ABSENT)
    data = token.data
    edges = Edges(PARTIAL | data[0], PARTIAL | data[token.size - 1])
    if is_continuation(data[0]):
        edges.first = INSIDE
    elif char_width(data[0]) <= token.size:
        edges.first = read_char(data).code % PARTIAL
    at = token.size - 1
    while at and is_continuation(data[at]):
        at -= 1
    if not is_continuation(data[at]):
        is_whole = at + char_width(data[at]) == token.size
        edges.last = read_char(data + at).code % PARTIAL if is_whole else INSIDE
    return edges


def edge_byte(edge: uint32_t, is_last: cython.bint) -> uint32_t:
    if edge & PARTIAL:
        return edge & 0xFF
    encoded: uint32_t = 0
    data = cython.cast(cython.pointer[uint8_t], cython.address(encoded))
    width = write_char(data, edge)
    return data[width - 1 if is_last else 0]


def index_in(chars: str, edge: uint32_t) -> cython.size_t:
    if edge < 0x80:
        return edge
    for i in range(0x80, len(chars)):
        if ord(chars[i]) == edge:
            return i
    return len(chars)


class Junctions:
    def __init__(self, table: PairTable, vocabulary: Vocabulary, id_limit: int) -> None:
        self.table = table
        self.edge_table, self.filter, self.partial_table = Table(), Table(), Table()
        self.edge_table.allocate(id_limit * cython.sizeof(Edges))
        self.edges = cython.cast(cython.pointer[Edges], self.edge_table.data)
        for token_id in range(cython.cast(cython.size_t, id_limit)):
            self.edges[token_id] = Edges(ABSENT, ABSENT)
        for number in range(vocabulary.strings.count):
            self.edges[ids_of(vocabulary)[number]] = edges_of(string_at(vocabulary.strings, number))

        wide_count: cython.size_t = 0
        for number in range(table.count):
            pair = table.pairs[number]
            wide_count += (self.edges[pair.left].last | self.edges[pair.right].first) >= 0x80
        bits: cython.int = max(15, min(21, int(8 * wide_count).bit_length()))
        self.shift = 64 - bits
        self.filter.allocate((1 << bits) // 8)
        self.partial_table.allocate(4 * 0x10000)
        self.partial_priorities = cython.cast(cython.pointer[uint32_t], self.partial_table.data)
        for number in range(table.count):
            pair = table.pairs[number]
            last, first = self.edges[pair.left].last, self.edges[pair.right].first
            if (last | first) & (INSIDE | ABSENT):
                continue
            if (last | first) & PARTIAL:  # counted down from NEVER, so zero means none
                lowest = self.partial_priorities + (
                    edge_byte(first, False) << 8 | edge_byte(last, True)
                )
                lowest[0] = max(lowest[0], cython.cast(uint32_t, NEVER - rank_at(table, number)))
            else:
                bit = filter_bit(self, last, first)
                self.filter.data[bit >> 3] |= 1 << (bit & 7)

    def safe_cuts(self, chars: str) -> list[int]:
        """See `Model.safe_cuts`."""
        count: cython.size_t = len(chars) + 1
        safe = bytearray(b"1") * (count * count)
        digits = cython.cast(cython.p_char, safe)
        for number in range(self.table.count):
            pair = self.table.pairs[number]
            last, first = self.edges[pair.left].last, self.edges[pair.right].first
            if not (last | first) & (INSIDE | ABSENT):
                digits[index_in(chars, last) * count + index_in(chars, first)] = ord("0")
        return [int(safe[row * count : (row + 1) * count][::-1], 2) for row in range(count)]
