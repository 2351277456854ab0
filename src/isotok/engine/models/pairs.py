# cython: infer_types=True
"""A BPE's merges as ids, and a hash table from a pair of ids to its rank."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.buffers import Table, append
from cython.cimports.isotok.engine.merges import Merges
from cython.cimports.isotok.engine.models.pairs import (
    BUCKET,
    NO_ID,
    NO_MERGE,
    RANK_BITS,
    Pair,
    bucket_of,
    pair_key,
)
from cython.cimports.isotok.engine.models.vocabulary import Vocabulary, home_of, id_of, key_of
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.isotok.engine.strings import string_at, utf8_buffer
from cython.cimports.isotok.engine.text import NO_TOKEN
from cython.cimports.libc.stdint import uint32_t, uint64_t

from isotok.errors import SpecError


class PairTable:
    def __init__(self, merges: Merges, vocabulary: Vocabulary, prefix: str) -> None:
        self.count = len(merges)
        if self.count >= NO_MERGE - 1:
            raise SpecError("model.merges", f"more than {NO_MERGE - 2} merges")
        self.entry_table, self.pair_table, self.result_table = Table(), Table(), Table()
        self.pair_table.allocate(self.count * cython.sizeof(Pair))
        self.result_table.allocate(4 * self.count + 4)
        self.pairs = cython.cast(cython.pointer[Pair], self.pair_table.data)
        self.results = cython.cast(cython.pointer[uint32_t], self.result_table.data)
        self.resolve(merges, vocabulary, len(prefix.encode()))

        self.buckets = self.count * 3 // 4 + 1
        # A full bucket spills into the next. However they fall, the spare ones end the search.
        self.entry_table.allocate(8 * (BUCKET * (self.buckets + 2) + self.count))
        self.entries = cython.cast(cython.pointer[uint64_t], self.entry_table.data)
        for rank in range(self.count):
            ahead = self.pairs[min(rank + 8, self.count - 1)]
            prefetch(bucket_of(self, pair_key(ahead.left, ahead.right)))
            self.insert(rank)

    def resolve(
        self, merges: Merges, vocabulary: Vocabulary, prefix_size: cython.size_t
    ) -> cython.int:
        joined = utf8_buffer("")
        for rank in range(self.count):
            for i in range(2 * rank + 16, min(2 * rank + 18, 2 * self.count)):
                ahead = string_at(merges.parts, i)
                prefetch(home_of(vocabulary, key_of(ahead.data, ahead.size)))
            left, right = string_at(merges.parts, 2 * rank), string_at(merges.parts, 2 * rank + 1)
            pair = Pair(
                id_of(vocabulary, left.data, left.size), id_of(vocabulary, right.data, right.size)
            )
            result = NO_TOKEN
            if not prefix_size:  # the parts lie side by side
                result = id_of(vocabulary, left.data, left.size + right.size)
            elif right.size >= prefix_size:
                joined.size = 0
                append(joined, left.data, left.size)
                append(joined, right.data + prefix_size, right.size - prefix_size)
                result = id_of(vocabulary, joined.data, joined.size)
            if NO_TOKEN in (pair.left, pair.right, result):
                first, second = merges.parts.text(2 * rank), merges.parts.text(2 * rank + 1)
                missing = f"{first!r:.80}" if pair.left == NO_TOKEN else f"{second!r:.80}"
                if NO_TOKEN not in (pair.left, pair.right):
                    missing = f"the merge of {first!r:.80} and {second!r:.80}"
                raise SpecError(f"model.merges[{rank}]", f"{missing} is not in the vocabulary")
            self.has_empty_part |= not left.size or not right.size
            self.pairs[rank], self.results[rank] = pair, result
        return 0

    def insert(self, rank: uint32_t) -> None:
        """A pair that is listed twice keeps its last rank."""
        key = pair_key(self.pairs[rank].left, self.pairs[rank].right)
        entry = bucket_of(self, key)
        while entry[0] and (entry[0] ^ key) >> RANK_BITS:
            entry += 1
        entry[0] = key | rank

    def merges_any(self, ids: set[int]) -> bool:
        """Whether one of these tokens is a part of some merge."""
        marks = Table()
        marks.allocate(NO_ID)
        for token_id in ids - {NO_TOKEN}:
            marks.data[token_id] = 1
        for rank in range(self.count):
            if marks.data[self.pairs[rank].left] or marks.data[self.pairs[rank].right]:
                return True
        return False
