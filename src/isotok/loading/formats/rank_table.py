# cython: infer_types=True
"""Ranked byte strings as a packed vocabulary, in ByteLevel's spelling.

No loop here checks for the end: a bytes object ends in a zero, which a rank file allows nowhere.
"""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.loading.formats.rank_table import HIGHEST_RANK
from cython.cimports.isotok.native.alphabet import stand_in
from cython.cimports.isotok.native.buffers import Buffer, reserve
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.utf8 import write_char
from cython.cimports.isotok.vocab.deriving import IS_MADE, IS_PART, derive_merges
from cython.cimports.isotok.vocab.merges import Merges
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.stdint import int64_t, uint32_t

from isotok.errors import SpecError
from isotok.loading.formats.files import CUT_OFF
from isotok.vocab.deriving import MAX_TOKEN_LENGTH

if TYPE_CHECKING:
    from collections.abc import Mapping

_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
# By byte, its value in base64, or 0xFF.
VALUES = cython.declare(bytes, bytes([_DIGITS.find(byte) & 0xFF for byte in range(256)]))
LONGEST = cython.declare(cython.size_t, MAX_TOKEN_LENGTH)


def is_blank(byte: cython.uchar) -> cython.bint:
    """What Python's `bytes.split` splits at, within a line."""
    return byte in b" \t\v\f"


def ends_field(byte: cython.uchar) -> cython.bint:
    return is_blank(byte) or byte in b"\r\n\0"


def add_token(ranks: Vocabulary, data: Bytes, size: cython.size_t, rank: int64_t) -> cython.int:
    if size > LONGEST:
        raise ValueError(f"the token is longer than the limit of {LONGEST} bytes")
    if not 0 <= rank <= HIGHEST_RANK:
        raise ValueError(f"expected a rank from 0 to {HIGHEST_RANK}")
    start = out = reserve(ranks.strings.bytes, 2 * size)
    for i in range(size):
        out += write_char(out, stand_in(data[i]))
    ranks.strings.bytes.size += out - start
    ranks.strings.close()
    return ranks.add_id(rank)


def read_base64(line: Bytes, token: Buffer) -> cython.Py_ssize_t:
    """Returns how much it read. Padding alone is the empty token, as in Whisper's file."""
    values = cython.cast(Bytes, cython.cast(cython.p_char, VALUES))
    bits: uint32_t = 0
    count: cython.size_t = 0
    while values[line[count]] != 0xFF:
        count += 1
    token.size = 0
    out = reserve(token, count)
    for i in range(count):
        bits = bits << 6 | values[line[i]]
        # Each digit but the first of four ends a byte. The first's is overwritten.
        out[3 * i // 4] = (bits >> (6 - 2 * (i & 3))) & 0xFF
    token.size = 3 * count // 4
    end = count
    while line[end] == ord("="):
        end += 1
    if not ends_field(line[end]) or count & 3 == 1 or end < (count + 3) // 4 * 4:
        raise ValueError("the token is not in base64")
    return end


def read_line(ranks: Vocabulary, line: Bytes, token: Buffer) -> cython.Py_ssize_t:
    """Returns the size of the line, without its end."""
    at = line
    while is_blank(at[0]):
        at += 1
    if ends_field(at[0]):
        return at - line
    at += read_base64(at, token)
    while is_blank(at[0]):
        at += 1
    digits = at
    rank: int64_t = 0
    while ord("0") <= at[0] <= ord("9"):
        rank = min(10 * rank + at[0] - ord("0"), HIGHEST_RANK + 1)
        at += 1
    has_rank: cython.bint = at > digits
    while is_blank(at[0]):
        at += 1
    if not has_rank or not ends_field(at[0]):
        raise ValueError("expected a token in base64, a space and a rank")
    add_token(ranks, token.data, token.size, rank)
    return at - line


def read_ranks(content: bytes) -> Vocabulary:
    """A line ends where tiktoken ends it: at a line feed, a carriage return, or both."""
    ranks: Vocabulary = Vocabulary()
    token = Buffer()
    data = cython.cast(Bytes, cython.cast(cython.p_char, content))
    size: cython.size_t = len(content)
    at: cython.size_t = 3 * content.startswith(b"\xef\xbb\xbf")
    number: cython.size_t = 1
    try:
        while at < size:
            width = read_line(ranks, data + at, token)
            if at + width < size and not data[at + width]:
                raise ValueError("holds a zero byte")
            at += width
            at += 2 if data[at] == ord("\r") and data[at + 1] == ord("\n") else 1
            number += 1
    except ValueError as error:
        is_last = content.find(b"\n", at) < 0 and content.find(b"\r", at) < 0
        raise SpecError(f"line {number}", CUT_OFF if is_last else str(error)) from None
    if content[len(content) - 1 :].isdigit() and ranks.has_shared_ids():  # a part of the last rank
        raise SpecError(f"line {number - 1}", CUT_OFF)
    return ranks


def ranks_of(tokens: Mapping[bytes, int]) -> Vocabulary:
    """Raises ValueError or TypeError."""
    ranks: Vocabulary = Vocabulary()
    token: bytes
    for token, rank in tokens.items():
        if token is None:
            raise TypeError("a token must be bytes, not None")
        data = cython.cast(Bytes, cython.cast(cython.p_char, token))
        add_token(ranks, data, len(token), rank if 0 <= rank <= HIGHEST_RANK else -1)
    return ranks


def merges_by_rank(vocabulary: Vocabulary, count: int) -> Merges:
    """Only the first `count` tokens take part. Raises ValueError if two tokens share an id."""
    if vocabulary.has_shared_ids():
        ids = sorted(vocabulary.as_dict().values())
        raise ValueError(f"two tokens have the rank {next(a for a, b in pairwise(ids) if a == b)}")
    merges: Merges = Merges()
    merges.derive = partial(derive_by_rank, vocabulary, count)
    merges.source, merges.ranked_count = vocabulary, count
    return merges


def derive_by_rank(vocabulary: Vocabulary, count: int) -> Merges:
    roles = bytes([IS_PART | IS_MADE]) * count + bytes(len(vocabulary) - count)
    return derive_merges(vocabulary, roles, ids_of(vocabulary))[0]


def missing_bytes(ranks: Vocabulary) -> list[int]:
    """The bytes that are no token."""
    lacking = {chr(stand_in(byte)): byte for byte in range(256)}
    ends = cython.cast(cython.pointer[uint32_t], ranks.strings.ends.data)
    for number in range(ranks.strings.count):
        if lacking and ends[number + 1] - ends[number] <= 2:
            lacking.pop(ranks.strings.text(number), None)
    return list(lacking.values())
