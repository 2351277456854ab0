# cython: infer_types=True
"""Tokens in the order of their ids, each with a score and a kind, as in a .model or a GGUF file."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.loading.formats.piece_list import BYTE as BYTE
from cython.cimports.isotok.loading.formats.piece_list import CONTROL as CONTROL
from cython.cimports.isotok.loading.formats.piece_list import NORMAL as NORMAL
from cython.cimports.isotok.loading.formats.piece_list import UNKNOWN as UNKNOWN
from cython.cimports.isotok.loading.formats.piece_list import UNUSED as UNUSED
from cython.cimports.isotok.loading.formats.piece_list import USER_DEFINED as USER_DEFINED
from cython.cimports.isotok.native.alphabet import byte_for
from cython.cimports.isotok.native.buffers import Buffer, Table, append, extend
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes, store32
from cython.cimports.isotok.native.strings import string_at
from cython.cimports.isotok.native.utf8 import NO_CHAR, char_width, is_continuation, read_char
from cython.cimports.isotok.native.validation import is_utf8
from cython.cimports.isotok.vocab.deriving import IS_MADE, IS_PART, derive_merges
from cython.cimports.isotok.vocab.vocabulary import Vocabulary
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memcpy

from isotok.vocab.deriving import MAX_TOKEN_LENGTH, extended

if TYPE_CHECKING:
    from collections.abc import Mapping

    from isotok.vocab.merges import Merges

LONGEST = cython.declare(cython.size_t, 4 * MAX_TOKEN_LENGTH)


def priority_of(score: cython.float) -> uint32_t:
    """Falls as the score rises. 0.0 comes before -0.0, as in SentencePiece."""
    bits: uint32_t = 0
    memcpy(cython.address(bits), cython.address(score), 4)
    return bits if bits >> 31 else 0x7FFFFFFF - bits


class PieceList:
    """A reader adds the pieces, and then calls `close`. Methods raise ValueError."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.kinds = bytearray()
        self.scores = Buffer()

    def add(
        self, data: Bytes, size: cython.size_t, score: cython.float, kind: uint8_t
    ) -> cython.int:
        strings = self.vocabulary.strings
        if not 0 < size <= LONGEST or is_continuation(data[0]) or not fabs(score) < INFINITY:
            raise ValueError("is empty, too long, not UTF-8 or without a finite score")
        append(strings.bytes, data, size)
        strings.close()
        append(self.scores, cython.address(score), 4)
        self.kinds.append(kind)
        return self.vocabulary.add_id(strings.count - 1)

    def close(self) -> tuple[int, str] | None:
        """Returns the first piece that is at fault, and why."""
        strings = self.vocabulary.strings
        # As each piece starts with a whole character, they are all valid if their sum is.
        if is_utf8(strings.bytes.data, strings.bytes.size) and self.vocabulary.index():
            return None
        seen = set()
        for number in range(strings.count):
            token = string_at(strings, number)
            if not is_utf8(token.data, token.size):
                return number, "is not UTF-8"
            if (text := strings.text(number)) in seen:
                return number, f"repeats {text!r:.40}"
            seen.add(text)
        return None

    def score_array(self) -> cython.pointer[cython.float]:
        return cython.cast(cython.pointer[cython.float], self.scores.data)

    def __len__(self) -> int:
        return self.vocabulary.strings.count

    def text(self, number: cython.size_t) -> str:
        if number >= self.vocabulary.strings.count:
            raise IndexError(number)
        return self.vocabulary.strings.text(number)

    def find(self, text: str) -> int | None:
        number = self.vocabulary.find(text)
        return None if number == NO_TOKEN else number

    def ids_of_kind(self, *kinds: int) -> list[int]:
        marks = bytes(self.kinds).translate(bytes([kind in kinds for kind in range(256)]))
        mark = cython.cast(Bytes, cython.cast(cython.p_char, marks))
        return [number for number in range(len(marks)) if mark[number]]

    def all_scores(self) -> list[float]:
        return [self.score_array()[number] for number in range(len(self))]

    def set_scores(self, scores: cython.const[cython.float][::1]) -> None:  # type: ignore[valid-type]
        """Takes -0.0 as 0.0."""
        for number in range(len(self)):
            if number >= len(scores) or not fabs(scores[number]) < INFINITY:
                raise ValueError(f"token {number} has no finite score")
            self.score_array()[number] = scores[number] or 0

    def set_kinds(self, kinds: cython.const[cython.int][::1]) -> None:  # type: ignore[valid-type]
        """A number that is no kind becomes zero."""
        own = cython.cast(cython.p_uchar, self.kinds)
        for number in range(min(len(self.kinds), len(kinds))):
            own[number] = kinds[number] if NORMAL <= kinds[number] <= BYTE else 0

    def score_range(self, kind: uint8_t) -> tuple[int, float]:
        """Of a kind, the id with the lowest score, and the highest score that is not zero."""
        lowest_id: cython.size_t = 0
        lowest: cython.double = INFINITY
        highest: cython.double = -INFINITY
        for number in range(len(self)):
            if self.kinds[number] == kind:
                score = self.score_array()[number]
                highest = max(highest, score) if score else highest
                if score < lowest:
                    lowest, lowest_id = score, number
        return lowest_id, highest

    def scored(self, other_scores: Mapping[int, float]) -> Vocabulary:
        """The vocabulary of a Unigram. It shares the tokens and their table."""
        plain = self.vocabulary
        result: Vocabulary = Vocabulary()
        result.strings, result.ids, result.table = plain.strings, plain.ids, plain.table
        result.id_limit, result.longest = plain.id_limit, plain.longest
        result.capacity, result.has_scores = plain.capacity, True
        scores = cython.cast(cython.pointer[cython.double], extend(result.scores, 8 * len(self)))
        for number in range(len(self)):
            scores[number] = self.score_array()[number]
        for number, score in other_scores.items():
            scores[number] = score
        return result

    def bare_chars(self, roles: bytes) -> str:
        """The characters of the pieces that merges make, as far as they are no pieces themselves.

        `roles` gives each kind its role, from `isotok.vocab.deriving`.
        """
        strings, is_known = self.vocabulary.strings, Table()
        is_known.allocate(NO_CHAR)
        for number in range(strings.count):
            token = string_at(strings, number)
            if token.size == char_width(token.data[0]):
                is_known.data[read_char(token.data).code] = True
        own_roles = bytes(self.kinds).translate(roles)
        role = cython.cast(Bytes, cython.cast(cython.p_char, own_roles))
        chars = []
        for number in range(strings.count):
            token = string_at(strings, number)
            at: cython.size_t = 0
            while role[number] & IS_MADE and at < token.size:
                char = read_char(token.data + at)
                if not is_known.data[char.code]:
                    is_known.data[char.code] = True
                    chars.append(chr(char.code))
                at += char.width
        return "".join(chars)

    def merges(self, roles: bytes, bare: str) -> tuple[Merges, tuple[tuple[int, int], ...]]:
        """By the scores of their results. A single character is a part whatever its kind."""
        count = len(self)
        vocabulary: Vocabulary = self.vocabulary
        if bare:
            vocabulary = extended(vocabulary, {char: count + i for i, char in enumerate(bare)})
        own_roles = self.kinds.translate(roles) + bytes(len(bare))
        role = cython.cast(cython.p_uchar, own_roles)
        priorities = Buffer()
        for number in range(vocabulary.strings.count):
            token = string_at(vocabulary.strings, number)
            if token.size == char_width(token.data[0]):
                role[number] |= IS_PART
            score = self.score_array()[number] if role[number] & IS_MADE else 0
            store32(extend(priorities, 4), priority_of(score))
        ordered = cython.cast(cython.pointer[uint32_t], priorities.data)
        return derive_merges(vocabulary, bytes(own_roles), ordered)

    def ids_with_inner(self, char: str) -> list[int]:
        """The pieces that hold this character after their first."""
        return self.ids_with(ord(char), False)

    def ids_outside_alphabet(self) -> list[int]:
        """The pieces with a character that ByteLevel never writes."""
        return self.ids_with(NO_CHAR, True)

    def ids_with(self, inner: uint32_t, outside_alphabet: cython.bint) -> list[int]:
        found = []
        for number in range(self.vocabulary.strings.count):
            token = string_at(self.vocabulary.strings, number)
            at: cython.size_t = 0
            while at < token.size:
                char = read_char(token.data + at)
                if (at and char.code == inner) or (outside_alphabet and byte_for(char.code) < 0):
                    found.append(number)
                    break
                at += char.width
        return found
