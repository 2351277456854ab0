# cython: infer_types=True
"""A BPE's merges as ids, and a perfect hash table from a pair of ids to its rank.

Pairs fall into small buckets. Each bucket has a pilot, chosen so that it sends the bucket's pairs
to entries of their own. A lookup thus reads one entry, with no branch, from a table that is nearly
full and so stays in the cache.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.buffers import Table, append
from cython.cimports.isotok.engine.merges import Merges
from cython.cimports.isotok.engine.models.pairs import (
    LARGEST_BUCKET,
    NO_ID,
    NO_MERGE,
    RANK_BITS,
    BucketSlots,
    Pair,
    PairIndex,
    bucket_of,
    pair_key,
    slot_with,
)
from cython.cimports.isotok.engine.models.vocabulary import Vocabulary, home_of, id_of, key_of
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.isotok.engine.strings import string_at, utf8_buffer
from cython.cimports.isotok.engine.text import NO_TOKEN
from cython.cimports.libc.stdint import uint16_t, uint32_t, uint64_t

from isotok.errors import SpecError


def drop_repeats(entries: cython.pointer[uint64_t], count: cython.size_t) -> cython.size_t:
    """A pair that is listed twice keeps its last rank. Stops early if too many are left."""
    kept: cython.size_t = 0
    for i in range(count):
        at: cython.size_t = 0
        while at < kept and (entries[at] ^ entries[i]) >> RANK_BITS:
            at += 1
        entries[at] = entries[i]
        kept += at == kept
        if kept > LARGEST_BUCKET:
            break
    return kept


class PairTable:
    def __init__(self, merges: Merges, vocabulary: Vocabulary, prefix: str) -> None:
        self.index: PairIndex
        self.has_empty_part: cython.bint = False
        self.count = len(merges)
        if self.count >= NO_MERGE - 1:
            raise SpecError("model.merges", f"more than {NO_MERGE - 2} merges")
        self.entry_table, self.pair_table, self.result_table = Table(), Table(), Table()
        self.pair_table.allocate(self.count * cython.sizeof(Pair))
        self.result_table.allocate(4 * self.count + 4)
        self.pairs = cython.cast(cython.pointer[Pair], self.pair_table.data)
        self.results = cython.cast(cython.pointer[uint32_t], self.result_table.data)
        self.resolve(merges, vocabulary, len(prefix.encode()))

        self.pilot_table = Table()
        self.index.multiplier = 0x9E3779B97F4A7C15
        self.index.bucket_count = self.count // 3 + 1
        self.index.entry_count = self.count + self.count // 5 + 32
        for _ in range(16):
            if self.build_index():
                return
            self.index.multiplier *= cython.cast(uint64_t, 0xD1342543DE82EF95)
        raise SpecError("model.merges", "the pairs cannot be hashed")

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

    def build_index(self) -> cython.bint:
        index = cython.address(self.index)
        self.entry_table.allocate(8 * index.entry_count)
        self.pilot_table.allocate(2 * index.bucket_count)
        index.entries = cython.cast(cython.pointer[uint64_t], self.entry_table.data)
        index.pilots = cython.cast(cython.pointer[uint16_t], self.pilot_table.data)
        start_table, sorted_table, sizes, taken = Table(), Table(), Table(), Table()
        start_table.allocate(4 * index.bucket_count + 8)
        sorted_table.allocate(8 * self.count)
        sizes.allocate(index.bucket_count)
        taken.allocate(index.entry_count)
        starts = cython.cast(cython.pointer[uint32_t], start_table.data)
        by_bucket = cython.cast(cython.pointer[uint64_t], sorted_table.data)
        for rank in range(self.count):
            starts[
                bucket_of(index, pair_key(self.pairs[rank].left, self.pairs[rank].right)) + 2
            ] += 1
        for bucket in range(index.bucket_count):
            starts[bucket + 2] += starts[bucket + 1]
        for rank in range(self.count):
            key = pair_key(self.pairs[rank].left, self.pairs[rank].right)
            end = starts + bucket_of(index, key) + 1
            by_bucket[end[0]] = key << RANK_BITS | rank
            end[0] += 1
        largest: cython.size_t = 0
        for bucket in range(index.bucket_count):
            size = drop_repeats(by_bucket + starts[bucket], starts[bucket + 1] - starts[bucket])
            if size > LARGEST_BUCKET:
                return False
            sizes.data[bucket], largest = size, max(largest, size)
        while largest:  # the large buckets first, while there is room
            for bucket in range(index.bucket_count):
                if sizes.data[bucket] == largest and not self.place_bucket(
                    bucket, by_bucket + starts[bucket], largest, taken
                ):
                    return False
            largest -= 1
        return True

    def place_bucket(
        self,
        bucket: cython.size_t,
        entries: cython.pointer[cython.const[uint64_t]],
        count: cython.size_t,
        taken: Table,
    ) -> cython.bint:
        slots = cython.declare(BucketSlots)
        is_taken = taken.data
        for pilot in range(0x10000):
            clashes: cython.size_t = 0
            for i in range(count):
                slots[i] = slot_with(cython.address(self.index), entries[i] >> RANK_BITS, pilot)
                clashes += is_taken[slots[i]]
            if clashes:
                continue
            for i in range(count):
                clashes += is_taken[slots[i]]
                is_taken[slots[i]] = 1
            for i in range(count):
                is_taken[slots[i]] = not clashes
                self.index.entries[slots[i]] = 0 if clashes else entries[i]
            if not clashes:
                self.index.pilots[bucket] = pilot
                return True
        return False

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
