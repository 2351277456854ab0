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
from cython.cimports.isotok.native.buffers import Buffer, Table, append, refuse, reserve
from cython.cimports.isotok.native.simd import Bytes, prefetch
from cython.cimports.isotok.native.strings import Slice, string_at
from cython.cimports.isotok.native.utf8 import count_chars, is_continuation
from cython.cimports.isotok.vocab.deriving import AHEAD, LONGEST_TOKEN, NEAR_END, NONE, Links, qsort
from cython.cimports.isotok.vocab.deriving import IS_MADE as IS_MADE
from cython.cimports.isotok.vocab.deriving import IS_PART as IS_PART
from cython.cimports.isotok.vocab.deriving import MAY_TIE as MAY_TIE
from cython.cimports.isotok.vocab.merges import Merges, Spelling
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, entry_for, home_of, key_of
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset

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


def sort(items: cython.pointer[uint64_t], count: cython.size_t) -> cython.int:
    """A file's tokens are mostly in order but for the last few, which are then merged in."""
    head: cython.size_t = min(count, 1)
    while head < count and items[head - 1] <= items[head]:
        head += 1
    room, left = Buffer(), count - head
    append(room, items + head, 8 * left)
    tail = cython.cast(cython.pointer[uint64_t], room.data)
    if left:
        qsort(tail, left, 8, compare)
    while left:
        if head and items[head - 1] > tail[left - 1]:
            items[head + left - 1] = items[head - 1]
            head -= 1
        else:
            items[head + left - 1] = tail[left - 1]
            left -= 1
    return 0


def part_number(vocabulary: Vocabulary, roles: Bytes, data: Bytes, size: cython.size_t) -> uint32_t:
    entry = entry_for(vocabulary, key_of(data, size), data, size)
    return entry.number if entry.key and roles[entry.number] & IS_PART else NONE


def links_of(vocabulary: Vocabulary, roles: Bytes, token: Slice) -> Links:
    links = Links(NONE, NONE, token.size)
    size: cython.size_t = token.size
    while links.prefix == NONE and size > 1:
        size -= 1
        if not is_continuation(token.data[size]):
            links.prefix = part_number(vocabulary, roles, token.data, size)
    cut: cython.size_t = 1
    while links.suffix == NONE and cut < token.size:
        if not is_continuation(token.data[cut]):
            rest = token.size - cut
            links.suffix = part_number(vocabulary, roles, token.data + cut, rest)
        cut += 1
    return links


def expect_ends(vocabulary: Vocabulary, token: Slice) -> None:
    for cut in range(1, min(token.size, NEAR_END + 1)):
        size = token.size - cut
        if not is_continuation(token.data[size]):
            prefetch(home_of(vocabulary, key_of(token.data, size)))
        if not is_continuation(token.data[cut]):
            prefetch(home_of(vocabulary, key_of(token.data + cut, size)))


def link_tokens(vocabulary: Vocabulary, roles: Bytes, links: cython.pointer[Links]) -> cython.int:
    """Finds the longest part that each token starts with, and the longest that it ends with.

    Following these links gives all such parts, without a look-up for each.
    """
    strings, nothing = vocabulary.strings, Slice(roles, 0)
    for number in range(strings.count):
        expect_ends(vocabulary, string_at(strings, min(number + AHEAD, strings.count - 1)))
        token = string_at(strings, number)
        if token.size > LONGEST_TOKEN and roles[number]:
            refuse(b"a token is too long to be made by merges")
        links[number] = links_of(vocabulary, roles, token if roles[number] else nothing)
    return 0


def add_spellings(
    links: cython.pointer[Links], made: uint32_t, lefts: cython.pointer[Spelling], found: Buffer
) -> cython.int:
    """From the shortest left part to the longest. `lefts` is room for them, by size."""
    part = links[made].prefix
    while part != NONE:
        lefts[links[part].size] = Spelling(part, NONE, made)
        part = links[part].prefix
    part = links[made].suffix
    while part != NONE:
        left = lefts[links[made].size - links[part].size]
        room = cython.cast(cython.pointer[Spelling], reserve(found, cython.sizeof(Spelling)))
        room[0] = Spelling(left.left, part, made)
        found.size += cython.sizeof(Spelling) * (left.made == made)
        part = links[part].suffix
    return 0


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
    link_room, left_room = Table(), Table()
    link_room.allocate(vocabulary.strings.count * cython.sizeof(Links))
    links = cython.cast(cython.pointer[Links], link_room.data)
    link_tokens(vocabulary, role_of, links)
    left_size = (min(vocabulary.longest, LONGEST_TOKEN) + 1) * cython.sizeof(Spelling)
    left_room.allocate(left_size)
    memset(left_room.data, 0xFF, left_size)
    lefts = cython.cast(cython.pointer[Spelling], left_room.data)
    ties = []
    start: cython.size_t = 0  # of the spellings of the tokens that tie
    first: cython.size_t = 0  # of those tokens
    for i in range(count):
        ahead = links[order[min(i + AHEAD, count - 1)] & 0x7FFFFFFF]
        prefetch(links + min(ahead.prefix, vocabulary.strings.count))
        prefetch(links + min(ahead.suffix, vocabulary.strings.count))
        add_spellings(links, order[i] & 0x7FFFFFFF, lefts, found)
        if i + 1 < count and order[i] >> 31 & 1 and order[i + 1] >> 31 == order[i] >> 31:
            continue
        end = found.size // cython.sizeof(Spelling)
        if first < i and start + 1 < end:
            ties.append((start, end))
            longest_left_first(vocabulary, found, start)
        start, first = end, i + 1
    merges: Merges = Merges()
    merges.spellings, merges.source = found, vocabulary
    return merges, tuple(ties)


def longest_left_first(vocabulary: Vocabulary, found: Buffer, start: cython.size_t) -> cython.int:
    """Where ranks cannot be shared, this order still lets a run grow from the left."""
    spellings = cython.cast(cython.pointer[Spelling], found.data) + start
    count = found.size // cython.sizeof(Spelling) - start
    room, copy = Buffer(), Buffer()
    append(copy, spellings, count * cython.sizeof(Spelling))
    order = cython.cast(cython.pointer[uint64_t], reserve(room, 8 * count))
    for i in range(count):
        left = string_at(vocabulary.strings, spellings[i].left)
        order[i] = (
            cython.cast(uint64_t, LONGEST_TOKEN - count_chars(left.data, left.size)) << 32 | i
        )
    sort(order, count)
    for i in range(count):
        spellings[i] = cython.cast(cython.pointer[Spelling], copy.data)[order[i] & 0xFFFFFFFF]
    return 0
