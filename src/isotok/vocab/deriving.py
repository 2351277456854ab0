# cython: infer_types=True
"""Merge lists for vocabularies that rank their tokens and not their pairs.

tiktoken and SentencePiece join the two neighbours that spell the best token, the leftmost first.
Listing every way to spell each token, in the tokens' order, gives the same result. No merge
crosses the ends of a stretch that later becomes one token, so it merges as it would on its own.
Each token is therefore always made from the same two parts, and its other spellings, whatever
their order, are never the best pair.

For a, b, c, ab, bc and abc, in this order, the merges are a+b, b+c, a+bc and ab+c.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.native.buffers import Buffer, append, extend, refuse, reserve
from cython.cimports.isotok.native.simd import Bytes, prefetch, store64
from cython.cimports.isotok.native.strings import string_at
from cython.cimports.isotok.native.utf8 import count_chars, is_continuation
from cython.cimports.isotok.vocab.deriving import AHEAD, LONGEST_MADE, qsort
from cython.cimports.isotok.vocab.deriving import IS_MADE as IS_MADE
from cython.cimports.isotok.vocab.deriving import IS_PART as IS_PART
from cython.cimports.isotok.vocab.deriving import MAY_TIE as MAY_TIE
from cython.cimports.isotok.vocab.merges import Merges
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, entry_for, home_of, key_of
from cython.cimports.libc.stdint import uint32_t, uint64_t

if TYPE_CHECKING:
    from collections.abc import Mapping

MAX_TOKEN_LENGTH = 8000
"""Finding a token's spellings takes the square of its length. Real ones reach 512."""


def extended(vocabulary: Vocabulary, tokens: Mapping[str, int]) -> Vocabulary:
    """A copy with more tokens at its end. Raises ValueError if two tokens are the same."""
    copy: Vocabulary = Vocabulary()
    strings = vocabulary.strings
    copy.strings.ends.size = 0
    append(copy.strings.bytes, strings.bytes.data, strings.bytes.size)
    append(copy.strings.ends, strings.ends.data, strings.ends.size)
    append(copy.ids, vocabulary.ids.data, vocabulary.ids.size)
    copy.strings.count = strings.count
    copy.id_limit, copy.longest = vocabulary.id_limit, vocabulary.longest
    for token, token_id in tokens.items():
        copy.strings.add(token, 0, -1)
        copy.add_id(token_id)
    if not copy.index():
        seen = set()
        for number in range(copy.strings.count):
            if (token := copy.strings.text(number)) in seen:
                raise ValueError(f"the token {token!r:.60} is there twice")
            seen.add(token)
    return copy


def compare(first: cython.p_const_void, second: cython.p_const_void) -> cython.int:
    a = cython.cast(cython.pointer[uint64_t], first)[0]
    b = cython.cast(cython.pointer[uint64_t], second)[0]
    return (a > b) - (a < b)


def sort(items: cython.pointer[uint64_t], count: cython.size_t) -> None:
    for i in range(1, count):
        if items[i] < items[i - 1]:
            qsort(items, count, 8, compare)
            return


def is_part(vocabulary: Vocabulary, roles: Bytes, data: Bytes, size: cython.size_t) -> cython.bint:
    entry = entry_for(vocabulary, key_of(data, size), data, size)
    return entry.key != 0 and roles[entry.number] & IS_PART != 0


def expect_parts(vocabulary: Vocabulary, number: uint32_t) -> None:
    token = string_at(vocabulary.strings, number)
    for cut in range(1, token.size):
        if not is_continuation(token.data[cut]):
            prefetch(home_of(vocabulary, key_of(token.data, cut)))
            prefetch(home_of(vocabulary, key_of(token.data + cut, token.size - cut)))


def add_spellings(
    vocabulary: Vocabulary, roles: Bytes, number: uint32_t, found: Buffer
) -> cython.int:
    """Each is the token's number, above 16 bits for where it is cut."""
    token = string_at(vocabulary.strings, number)
    if token.size > LONGEST_MADE:
        refuse(b"a token is too long to be made by merges")
    for cut in range(1, token.size):
        if (
            not is_continuation(token.data[cut])
            and is_part(vocabulary, roles, token.data, cut)
            and is_part(vocabulary, roles, token.data + cut, token.size - cut)
        ):
            store64(extend(found, 8), cython.cast(uint64_t, number) << 16 | cut)
    return 0


def written_out(vocabulary: Vocabulary, found: Buffer) -> Merges:
    merges: Merges = Merges()
    spellings = cython.cast(cython.pointer[uint64_t], found.data)
    for i in range(found.size // 8):
        token = string_at(vocabulary.strings, cython.cast(uint32_t, spellings[i] >> 16))
        cut: cython.size_t = spellings[i] & 0xFFFF
        append(merges.parts.bytes, token.data, cut)
        merges.parts.close()
        append(merges.parts.bytes, token.data + cut, token.size - cut)
        merges.parts.close()
    return merges


def derive_merges(
    vocabulary: Vocabulary, roles: bytes, priorities: cython.pointer[cython.const[uint32_t]]
) -> tuple[Merges, tuple[tuple[int, int], ...]]:
    """The merges, and the ranges of them that share a rank. The lowest priority comes first.

    Each token of the indexed vocabulary has a role and a priority.
    """
    role_of = cython.cast(Bytes, cython.cast(cython.p_char, roles))
    room, found = Buffer(), Buffer()
    # A token's priority, then whether it may tie, above 31 bits for its number.
    order = cython.cast(cython.pointer[uint64_t], reserve(room, 8 * vocabulary.strings.count))
    count: cython.size_t = 0
    for number in range(vocabulary.strings.count):
        if role_of[number] & IS_MADE:
            may_tie: uint64_t = role_of[number] & MAY_TIE != 0
            order[count] = cython.cast(uint64_t, priorities[number]) << 32 | may_tie << 31 | number
            count += 1
    sort(order, count)
    ties = []
    start: cython.size_t = 0  # of the spellings of the tokens that tie
    first: cython.size_t = 0  # of those tokens
    for i in range(count):
        expect_parts(vocabulary, order[min(i + AHEAD, count - 1)] & 0x7FFFFFFF)
        add_spellings(vocabulary, role_of, order[i] & 0x7FFFFFFF, found)
        if i + 1 < count and order[i] >> 31 & 1 and order[i + 1] >> 31 == order[i] >> 31:
            continue
        end = found.size // 8
        if first < i and start + 1 < end:
            ties.append((start, end))
            longest_left_first(vocabulary, found, start)
        start, first = end, i + 1
    return written_out(vocabulary, found), tuple(ties)


def longest_left_first(vocabulary: Vocabulary, found: Buffer, start: cython.size_t) -> None:
    """Where ranks cannot be shared, this order still lets a run grow from the left."""
    spellings = cython.cast(cython.pointer[uint64_t], found.data) + start
    count = found.size // 8 - start
    for i in range(count):
        token = string_at(vocabulary.strings, spellings[i] >> 16)
        shortness: uint64_t = LONGEST_MADE - count_chars(token.data, spellings[i] & 0xFFFF)
        spellings[i] |= shortness << 48
    sort(spellings, count)
