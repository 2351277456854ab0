# cython: infer_types=True
"""Distinct words with their counts.

The words lie one after another in one buffer, in no particular order:

    | count (8 bytes) | size (4) | UTF-8 | padding | count | size | UTF-8 | ...

The frequent ones come early in any text, so they end up close together and stay in the cache.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

import cython
from cython.cimports.isotok.native.buffers import Buffer, Table, append, extend, refuse, reserve
from cython.cimports.isotok.native.hashing import hash_bytes
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import to_str
from cython.cimports.isotok.training.words import (
    ALIGNMENT,
    HEADER_SIZE,
    Word,
    WordSlot,
    first_word,
    home_of,
    next_word,
    record_size,
    tag_of,
    word_text,
)
from cython.cimports.libc.stdint import UINT32_MAX, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset


class Words:
    def __init__(self) -> None:
        self.records = Buffer()
        self.count = 0
        reserve(self.records, 0)

    def __len__(self) -> int:
        return self.count

    def __reduce__(self) -> tuple[Callable[[bytes, int], Words], tuple[bytes, int]]:
        """For the way from a worker of a cluster. It is no format to store."""
        return _from_records, (self.records.to_bytes(), self.count)

    def histogram(self) -> dict[int, int]:
        """How many words there are with each count."""
        histogram: dict[int, int] = {}
        word = first_word(self)
        for _ in range(self.count):
            histogram[word.count] = histogram.get(word.count, 0) + 1
            word = next_word(word)
        return histogram

    def at_least(self, count: uint64_t) -> dict[str, int]:
        """The words that occur this often, with their counts."""
        found = {}
        word = first_word(self)
        for _ in range(self.count):
            if word.count >= count:
                found[to_str(word_text(word), word.size)] = word.count
            word = next_word(word)
        return found


def _from_records(records: bytes, count: int) -> Words:
    words = Words()
    append(words.records, cython.cast(cython.p_char, records), len(records))
    words.count = count
    return words


def words_of(tables: Iterable[WordTable]) -> Words:
    """Joins tables that have no word in common. Each can be freed before the next is copied."""
    joined = Words()
    table: WordTable
    for table in tables:
        if joined.count:
            append(joined.records, table.words.records.data, table.words.records.size)
            joined.count += table.words.count
        else:
            joined = table.words
    return joined


class WordTable:
    """Words, and a hash table to find them. `count_word` in the .pxd file adds one."""

    def __init__(self) -> None:
        self.words = Words()
        self.table = Table()
        self.slots: cython.pointer[WordSlot] = cython.NULL
        self.capacity = 0
        self.resize(1024)

    def insert(
        self,
        slot: cython.pointer[WordSlot],
        tag: uint32_t,
        text: Bytes,
        size: cython.size_t,
        count: uint64_t,
    ) -> cython.int:
        place = self.words.records.size // ALIGNMENT
        if place > UINT32_MAX:
            refuse(b"the distinct words take more than 32 GiB for each thread")
        record = extend(self.words.records, record_size(size))
        memset(record + record_size(size) - ALIGNMENT, 0, ALIGNMENT)
        word = cython.cast(cython.pointer[Word], record)
        word.count, word.size = count, size
        memcpy(record + HEADER_SIZE, text, size)
        slot[0] = WordSlot(tag, place)
        self.words.count += 1
        return self.resize(4 * self.words.count) if 2 * self.words.count > self.capacity else 0

    def resize(self, capacity: cython.size_t) -> cython.int:
        self.capacity = min(capacity, UINT32_MAX)
        self.table.allocate(self.capacity * cython.sizeof(WordSlot))
        self.slots = cython.cast(cython.pointer[WordSlot], self.table.data)
        word = first_word(self.words)
        for _ in range(self.words.count):
            tag = tag_of(hash_bytes(word_text(word), word.size))
            at = home_of(self, tag)
            while self.slots[at].tag:
                at = at + 1 if at + 1 < self.capacity else 0
            place = (cython.cast(Bytes, word) - self.words.records.data) // ALIGNMENT
            self.slots[at] = WordSlot(tag, place)
            word = next_word(word)
        return 0

    def clear(self) -> None:
        memset(self.slots, 0, self.capacity * cython.sizeof(WordSlot))
        self.words.records.size = self.words.count = 0
