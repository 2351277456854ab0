# cython: infer_types=True
"""Byte-level BPE run on the bytes themselves, without ByteLevel's stand-in characters.

A piece starts from fewer symbols than it has bytes: see ascii_pairs.py and wide_chars.py.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.ascii_pairs import AsciiPairs, Cursor
from cython.cimports.isotok.engine.models.bpe.base import MergingModel
from cython.cimports.isotok.engine.models.bpe.characters import Bpe
from cython.cimports.isotok.engine.models.bpe.junctions import (
    NEVER,
    Junctions,
    lowest_partial_rank,
    may_merge,
)
from cython.cimports.isotok.engine.models.bpe.merging import LONGEST_UNCUT, cut_unless
from cython.cimports.isotok.engine.models.bpe.pair_index import CUT
from cython.cimports.isotok.engine.models.bpe.scratch import BpeScratch
from cython.cimports.isotok.engine.models.bpe.whole_words import WholeWords
from cython.cimports.isotok.engine.models.bpe.wide_chars import KnownChars, WideChars
from cython.cimports.isotok.engine.models.model import ByteIds, Model, Token, token_count, tokens_of
from cython.cimports.isotok.native.alphabet import byte_for, stand_in
from cython.cimports.isotok.native.buffers import reserve
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import string_at
from cython.cimports.isotok.native.utf8 import is_continuation, read_char, write_char
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.stdint import uint32_t

from isotok.engine.models.bpe.characters import UTF8_BYTES


def for_raw_bytes(model: Model) -> ByteBpe | None:
    if not isinstance(model, Bpe):
        return None
    bpe: Bpe = model
    has_ties = bpe.merger.queue.priorities.size > 0
    return ByteBpe(bpe) if bpe.is_regular and not has_ties else None


class ByteBpe(MergingModel):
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
        self.ascii_pairs = AsciiPairs(self.table)
        self.ascii_pairs.fill(self.junctions, self.byte_ids)
        self.wide_chars = WideChars(self.table, self.junctions)
        self.wide_chars.fill(self.byte_ids, bpe.vocabulary.id_limit)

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

    def add_symbols(self, scratch: BpeScratch, data: Bytes, size: cython.size_t) -> cython.int:
        if self.lacks_bytes:
            for i in range(size):
                if self.byte_ids[data[i]] == NO_TOKEN:
                    return self.add_stand_ins(scratch, data, size)
        if not scratch.known_chars.data:
            scratch.known_chars.allocate(cython.sizeof(KnownChars))
        known = cython.cast(cython.pointer[KnownChars], scratch.known_chars.data)
        room = reserve(scratch.tokens, size * cython.sizeof(Token))
        first: cython.pointer[Token] = cython.cast(cython.pointer[Token], room)
        cursor = Cursor(0, first)
        while cursor.at < size:
            if data[cursor.at] < 0x80:
                cursor = self.ascii_pairs.add_run(cursor, data, size)
            else:
                cursor = self.wide_chars.add_run(known, cursor, data, size)
        if size > LONGEST_UNCUT:
            self.mark_cuts(first, cursor.out, data)
        first.id |= CUT
        scratch.tokens.size = (cursor.out - tokens_of(scratch)) * cython.sizeof(Token)
        return 0

    def mark_cuts(
        self, symbols: cython.pointer[Token], end: cython.pointer[Token], data: Bytes
    ) -> None:
        """Marks the starts of characters that no merge can cross, so that runs stay short."""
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

    def add_stand_ins(self, scratch: BpeScratch, data: Bytes, size: cython.size_t) -> cython.int:
        """The way without shortcuts, for a piece with a byte that has no token."""
        mapped = reserve(scratch.stand_ins, 2 * size)
        mapped_size: cython.size_t = 0
        for at in range(size):
            mapped_size += write_char(mapped + mapped_size, stand_in(data[at]))
        first = token_count(scratch)
        self.bpe.add_symbols(scratch, mapped, mapped_size)
        # The spans count bytes of stand-ins, of which a byte has one or two.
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
