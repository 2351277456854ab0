# cython: infer_types=True
"""Reads GGUF's arrays of strings, each a size in 64 bits and its bytes, with no object for each."""

from __future__ import annotations

import cython
from cython.cimports.isotok.loading.formats.piece_list import NORMAL, PieceList
from cython.cimports.isotok.native.buffers import Table, append
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes, load64, prefetch
from cython.cimports.isotok.native.strings import Slice, string_at
from cython.cimports.isotok.native.utf8 import is_continuation
from cython.cimports.isotok.vocab.merges import Merges
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, home_of, id_of, key_of
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.string import memchr

from isotok.errors import SpecError


def skip_strings(
    content: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    at: cython.size_t,
    count: uint64_t,
) -> tuple[int, int, int]:
    """Passes the whole ones. Returns where it is, how many are left, and the next one's size."""
    end: cython.size_t = len(content)
    while count and at + 8 <= end:
        size = load64(cython.address(content[at]))
        if size > end - at - 8:
            return at, count, size
        at += 8 + size
        count -= 1
    return at, count, 0


def next_string(at: cython.pointer[Bytes], end: Bytes) -> Slice:
    """Up to its first zero byte, which is where llama.cpp stops reading."""
    if end - at[0] < 8 or load64(at[0]) > cython.cast(uint64_t, end - at[0] - 8):
        raise ValueError("the array is cut off")
    string = Slice(at[0] + 8, load64(at[0]))
    at[0] = string.data + string.size
    if zero := cython.cast(Bytes, memchr(string.data, 0, string.size)):
        string.size = zero - string.data
    return string


def read_tokens(content: cython.const[cython.uchar][::1], key: str) -> PieceList:  # type: ignore[valid-type]
    pieces: PieceList = PieceList()
    at: Bytes = cython.address(content[0]) if len(content) else cython.NULL
    end = at + len(content)
    try:
        while at < end:
            token = next_string(cython.address(at), end)
            if not token.size:
                name: bytes = b"[EMPTY_%d]" % len(pieces)
                token = Slice(cython.cast(Bytes, cython.cast(cython.p_char, name)), len(name))
            pieces.add(token.data, token.size, 0, NORMAL)
    except ValueError as error:
        raise SpecError(f"{key}[{len(pieces)}]", str(error)) from None
    if fault := pieces.close():
        raise SpecError(f"{key}[{fault[0]}]", fault[1])
    return pieces


def read_merges(
    content: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    key: str,
    vocabulary: Vocabulary,
) -> Merges:
    """Without those that can never apply: a pair's second entry, and what has no two halves."""
    merges: Merges = Merges()
    parts = merges.parts
    at: Bytes = cython.address(content[0]) if len(content) else cython.NULL
    end = at + len(content)
    while at < end:
        line = next_string(cython.address(at), end)
        space = cython.cast(Bytes, memchr(line.data + 1, 0x20, max(line.size, 1) - 1))
        if space and space + 1 < line.data + line.size:
            append(parts.bytes, line.data, space - line.data)
            parts.close()
            append(parts.bytes, space + 1, line.data + line.size - space - 1)
            parts.close()
    unusable = find_unusable(merges, key, vocabulary)
    if not unusable:
        return merges
    kept: Merges = Merges()
    for number in range(parts.count):
        if number // 2 not in unusable:
            append(kept.parts.bytes, string_at(parts, number).data, string_at(parts, number).size)
            kept.parts.close()
    return kept


def find_unusable(merges: Merges, key: str, vocabulary: Vocabulary) -> set[int]:
    """Also checks that each merge makes a token, which shows that its parts are UTF-8."""
    unusable, long_pairs = set(), set()
    parts, table = merges.parts, Table()
    table.allocate(8 * vocabulary.id_limit)
    cuts = cython.cast(cython.pointer[uint64_t], table.data)  # by token, where merges join it
    for number in range(parts.count // 2):
        ahead = string_at(parts, min(2 * number + 16, parts.count - 2))
        size = ahead.size + string_at(parts, min(2 * number + 17, parts.count - 1)).size
        prefetch(home_of(vocabulary, key_of(ahead.data, size)))
        left, right = string_at(parts, 2 * number), string_at(parts, 2 * number + 1)
        made = id_of(vocabulary, left.data, left.size + right.size)
        if made == NO_TOKEN or is_continuation(right.data[0]):
            text = left.data[: left.size + right.size].decode(errors="replace")
            raise SpecError(key, f"a merge makes {text!r:.60}, which is not among the tokens")
        bit: uint64_t = cython.cast(uint64_t, 1) << (left.size & 63)
        if left.size > 63:
            if (made, left.size) in long_pairs:
                unusable.add(number)
            long_pairs.add((made, left.size))
        elif cuts[made] & bit:
            unusable.add(number)
        else:
            cuts[made] |= bit
    return unusable
