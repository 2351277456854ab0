# cython: infer_types=True
"""Byte-level BPE run on the bytes themselves, without ByteLevel's stand-in characters.

A character starts from what its own bytes merge to if every merge that could join one of its
symbols to a neighbour ranks above all those inner merges. That is exact: until the character is
finished one of its inner merges is on offer, so no outer one that touches it is picked; and
finishing it early only offers merges that rank above whatever is picked in the meantime. Two ASCII
characters start as their token on the same grounds.

A piece may start or end inside a character, whose bytes then start as a symbol each.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.byte_level import (
    APART,
    KnownChar,
    KnownChars,
    MoreSymbols,
    Symbols,
)
from cython.cimports.isotok.engine.models.bpe.characters import Bpe
from cython.cimports.isotok.engine.models.bpe.junctions import (
    NEVER,
    Junctions,
    lowest_partial_rank,
    may_merge,
)
from cython.cimports.isotok.engine.models.bpe.merging import LONGEST_UNCUT, cut_unless
from cython.cimports.isotok.engine.models.bpe.pair_index import CUT, NO_MERGE, rank_of
from cython.cimports.isotok.engine.models.bpe.pairs import rank_at, result_of
from cython.cimports.isotok.engine.models.bpe.whole_words import WholeWords
from cython.cimports.isotok.engine.models.model import (
    ByteIds,
    Model,
    Scratch,
    Token,
    token_count,
    tokens_of,
)
from cython.cimports.isotok.engine.steps.text import NO_TOKEN, Text
from cython.cimports.isotok.native.alphabet import byte_for, stand_in
from cython.cimports.isotok.native.buffers import Table, reserve
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import string_at
from cython.cimports.isotok.native.utf8 import (
    char_width,
    is_continuation,
    read_char,
    two_bytes,
    write_char,
)
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.stdint import uint32_t

from isotok.engine.models.bpe.characters import UTF8_BYTES


class ByteBpe(Model):
    def __init__(self, bpe: Bpe) -> None:
        super().__init__(Vocabulary())
        self.bpe, self.table, self.merger = bpe, bpe.table, bpe.merger
        self.unmap(bpe.vocabulary)
        if bpe.whole_words:
            self.vocabulary.index()
            self.whole_words = WholeWords(self.vocabulary)
        self.junctions = Junctions(self.table, self.vocabulary, bpe.vocabulary.id_limit)
        self.byte_ids: ByteIds
        byte: cython.int
        for byte in range(256):
            self.byte_ids[byte] = bpe.find(chr(stand_in(byte)))
        self.lacks_bytes = NO_TOKEN in [self.byte_ids[byte] for byte in UTF8_BYTES]

        self.first_uses = Table()
        self.first_uses.allocate(4 * bpe.vocabulary.id_limit)
        inverted = cython.cast(cython.pointer[uint32_t], self.first_uses.data)  # zero is never
        for number in range(self.table.count - 1, -1, -1):
            parts = self.table.pairs[number]
            inverted[parts.left] = inverted[parts.right] = ~rank_at(self.table, number)
        self.rank_ascii_pairs()

    def rank_ascii_pairs(self) -> cython.int:
        """For two bytes, twice the lowest rank of the merges across them, plus one if that is the
        merge of just these two. Zero unless both are ASCII."""
        self.ascii_ranks = Table()
        self.ascii_ranks.allocate(4 * 0x10000)
        ranks = cython.cast(cython.pointer[uint32_t], self.ascii_ranks.data)
        edges, index = self.junctions.edges, cython.address(self.table.index)
        for pair in range(0x80 * 0x80):
            ranks[pair >> 7 << 8 | pair & 0x7F] = APART
        for number in range(self.table.count):
            parts = self.table.pairs[number]
            last, first = edges[parts.left].last, edges[parts.right].first
            if last | first < 0x80 and ranks[first << 8 | last] == APART:
                own = rank_of(index, self.byte_ids[last], self.byte_ids[first])
                is_own = own == rank_at(self.table, number)
                ranks[first << 8 | last] = 2 * rank_at(self.table, number) + is_own
        return 0

    def unmap(self, mapped: Vocabulary) -> cython.int:
        """Takes over the tokens that are all stand-ins, as the bytes that they stand for."""
        strings = self.vocabulary.strings
        for number in range(mapped.strings.count):
            token = string_at(mapped.strings, number)
            out = reserve(strings.bytes, token.size)
            at: cython.size_t = 0
            size: cython.size_t = 0
            while at < token.size:
                char = read_char(token.data + at)
                byte = byte_for(char.code)
                if byte < 0:
                    break
                out[size] = byte
                size += 1
                at += char.width
            else:
                strings.bytes.size += size
                strings.close()
                self.vocabulary.add_id(ids_of(mapped)[number])
        return 0

    def safe_cuts(self, chars: str) -> list[int]:
        if self.lacks_bytes or self.whole_words:
            return [0] * (len(chars) + 1)
        # A merge with part of a character could concern any that is not ASCII.
        return self.junctions.safe_cuts(chars[:0x80])

    def finish(self, scratch: Scratch, text: Text) -> cython.int:
        return self.merger.merge(scratch)

    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        if self.lacks_bytes:
            for i in range(size):
                if self.byte_ids[data[i]] == NO_TOKEN:
                    return self.split_stand_ins(scratch, data, size)
        if not scratch.known_chars.data:
            scratch.known_chars.allocate(cython.sizeof(KnownChars))
        known = cython.cast(cython.pointer[KnownChars], scratch.known_chars.data)
        room = reserve(scratch.tokens, size * cython.sizeof(Token))
        out: cython.pointer[Token] = cython.cast(cython.pointer[Token], room)
        first = out
        at: cython.size_t = 0
        while at < size:
            if data[at] < 0x80:
                at = self.add_ascii(cython.address(out), data, at, size)
            else:
                at = self.add_wide(known, cython.address(out), data, at, size)
                if at < size and data[at] >= 0x80:
                    width: cython.size_t = char_width(data[at])
                    if 1 < width < 4 and at + width <= size:
                        head = known.heads + read_char(data + at).code
                        if not head.first | head.priority:
                            self.merge_char(known, data + at)
                            continue
                    width = min(width, size - at)
                    for i in range(at, at + width):
                        out[0] = Token(self.byte_ids[data[i]], i, i + 1)
                        out += 1
                    at += width
        if size > LONGEST_UNCUT:
            self.mark_cuts(first, out, data)
        first.id |= CUT
        scratch.tokens.size = (out - tokens_of(scratch)) * cython.sizeof(Token)
        return 0

    def add_ascii(
        self,
        end: cython.pointer[cython.pointer[Token]],
        data: Bytes,
        at: cython.size_t,
        size: cython.size_t,
    ) -> cython.size_t:
        """Adds the symbols of a run of ASCII, and returns where it stops."""
        ranks = cython.cast(cython.pointer[uint32_t], self.ascii_ranks.data)
        results, out = self.table.results, end[0]
        before: uint32_t = 0 if at else APART
        between: uint32_t = ranks[two_bytes(data + at)] if at + 1 < size else APART
        is_taken: uint32_t = 0
        while at < size and data[at] < 0x80:
            after: uint32_t = ranks[two_bytes(data + at + 1)]
            after ^= (after ^ APART) & -cython.cast(uint32_t, at + 2 >= size)
            joins: uint32_t = between & (between < min(before, after))
            joined, alone = result_of(results, between >> 1 & -joins), self.byte_ids[data[at]]
            out[0] = Token(alone ^ (alone ^ joined) & -joins, at, at + 1 + joins)
            out += 1 - is_taken
            before, between, is_taken = between, after, joins
            at += 1
        end[0] = out
        return at

    def add_wide(
        self,
        known: cython.pointer[KnownChars],
        end: cython.pointer[cython.pointer[Token]],
        data: Bytes,
        at: cython.size_t,
        size: cython.size_t,
    ) -> cython.size_t:
        """Adds what known characters merge to while that is exact, and returns where it stops."""
        outer = self.junctions.partial_ranks  # priorities too
        out: cython.pointer[Token] = end[0]
        before: uint32_t = outer[two_bytes(data + at - 1)] if at else 0
        while at < size:
            lead: cython.size_t = data[at]
            if lead >> 4 == 0xE:
                code: cython.size_t = (lead << 12) + (data[at + 1] << 6) + data[at + 2] - 0xE2080
                stop: cython.size_t = at + 3
            elif lead >> 5 == 6:
                code, stop = (lead << 6) + data[at + 1] - 0x3080, at + 2
            else:
                break
            is_inside: uint32_t = stop < size
            after: uint32_t = outer[two_bytes(data + stop - 1)] & -is_inside
            head = known.heads[code]
            if head.priority <= max(before, after) or stop > size:
                break
            if not head.first >> 24:
                out[0] = Token(head.first, at, stop)
                out += 1
            else:
                more = known.tails[code]
                second, third = at + (head.first >> 24), at + (more.second >> 24)
                out[0] = Token(head.first & 0xFFFFFF, at, second)
                out[1] = Token(more.second & 0xFFFFFF, second, third)
                out[2] = Token(more.third & 0xFFFFFF, third, stop)
                out += 2 + (third < stop)
            at, before = stop, after
        end[0] = out
        return at

    def mark_cuts(
        self, symbols: cython.pointer[Token], end: cython.pointer[Token], data: Bytes
    ) -> None:
        last_code: uint32_t = 0
        last_is_whole: cython.bint = False  # the last character is one symbol
        while symbols < end:
            at = symbols.start
            if not is_continuation(data[at]):
                char = read_char(data + at)
                is_whole: cython.bint = symbols.end >= at + char.width
                may_cross: cython.bint = may_merge(self.junctions, last_code, char.code)
                if at and not (is_whole and last_is_whole):
                    may_cross |= (
                        lowest_partial_rank(self.junctions, data[at - 1], data[at]) != NEVER
                    )
                symbols.id |= cut_unless(may_cross)
                last_code = data[symbols.end - 1] if char.width == 1 else char.code
                last_is_whole = is_whole
            symbols += 1

    def merge_char(self, known: cython.pointer[KnownChars], data: Bytes) -> None:
        char = read_char(data)
        symbols = cython.declare(Symbols)
        count = char.width
        for i in range(3):
            symbols[i] = self.byte_ids[data[i]] | i + 1 << 24 if i < count else 0
        index = cython.address(self.table.index)
        limit: uint32_t = 1
        while count > 1:
            left = rank_of(index, symbols[0] & 0xFFFFFF, symbols[1] & 0xFFFFFF)
            right: uint32_t = NO_MERGE
            if count == 3:
                right = rank_of(index, symbols[1] & 0xFFFFFF, symbols[2] & 0xFFFFFF)
            rank = min(left, right)
            if rank == NO_MERGE:
                break
            at: cython.size_t = right < left
            symbols[at] = result_of(self.table.results, rank) | symbols[at + 1] >> 24 << 24
            if not at:
                symbols[1] = symbols[2]
            limit = max(limit, rank + 1)
            count -= 1
        inverted_uses = cython.cast(cython.pointer[uint32_t], self.first_uses.data)
        if count > 1:
            known.tails[char.code] = MoreSymbols(symbols[1], symbols[2])
            known.heads[char.code] = KnownChar(NEVER + 1 - limit, symbols[0])
        elif limit > ~inverted_uses[symbols[0] & 0xFFFFFF]:
            known.heads[char.code] = KnownChar(0, NO_TOKEN)
        else:
            known.heads[char.code] = KnownChar(NEVER + 1 - limit, symbols[0] & 0xFFFFFF)

    def split_stand_ins(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        """The way without shortcuts, for a piece with a byte that has no token."""
        mapped = reserve(scratch.stand_ins, 2 * size)
        mapped_size: cython.size_t = 0
        for at in range(size):
            mapped_size += write_char(mapped + mapped_size, stand_in(data[at]))
        first = token_count(scratch)
        self.bpe.split(scratch, mapped, mapped_size)
        at = 0
        covered: cython.size_t = 1 + (stand_in(data[0]) >= 0x80)  # up to and with the byte `at`
        for i in range(first, token_count(scratch)):
            token = tokens_of(scratch) + i
            token.start = at + (covered == token.start)
            while covered < token.end:
                at += 1
                covered += 1 + (stand_in(data[at]) >= 0x80)
            token.end = at + 1
        return 0
