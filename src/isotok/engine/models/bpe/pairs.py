# cython: infer_types=True
"""A BPE's merges as ids, and a perfect hash table from a pair of ids to its rank.

Pairs fall into small buckets. Each bucket has a pilot, chosen so that it sends the bucket's pairs
to entries of their own. A lookup thus reads one entry, with no branch, from a table that is nearly
full. Beside the pilot are three marks for each of its pairs, which spare most others that read.

Where the merged ids rise with the merges, they serve as the ranks, which saves another read. Merges
that make the same token then tie. In a regular BPE that changes nothing: the symbols of a token
merge as they would alone, so only one of its pairs is ever on offer.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.pair_index import (
    NO_ID,
    NO_MERGE,
    PairEntry,
    PairIndex,
    bucket_of,
    count_of,
    entry_with,
    marks_of,
    mix_of,
    size_from,
    slot_with,
)
from cython.cimports.isotok.engine.models.bpe.pairs import (
    LARGEST_BUCKET,
    BucketWords,
    Pair,
    Ranked,
    rank_at,
)
from cython.cimports.isotok.native.buffers import Table, append
from cython.cimports.isotok.native.hashing import combine
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import prefetch
from cython.cimports.isotok.native.strings import string_at, utf8_buffer
from cython.cimports.isotok.vocab.merges import Merges, Spelling
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, home_of, id_of, ids_of, key_of
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset

from isotok.errors import SpecError


def drop_repeats(pairs: cython.pointer[Ranked], count: cython.size_t) -> cython.size_t:
    """A pair that is listed twice keeps its last rank. Stops early if too many are left."""
    kept: cython.size_t = 0
    for i in range(count):
        at: cython.size_t = 0
        while at < kept and (
            (pairs[at].left != pairs[i].left) | (pairs[at].right != pairs[i].right)
        ):
            at += 1
        pairs[at] = pairs[i]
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

    def rank_all(self, may_tie: cython.bint) -> cython.int:
        """Makes the table ready for lookups."""
        is_rising: cython.bint = True
        for number in range(1, self.count):
            is_rising &= self.results[number] + may_tie > self.results[number - 1]
        if is_rising:
            self.results = cython.NULL
        self.pilot_table = Table()
        self.index.bucket_count = size_from(self.count * 3 // 8 + 1)
        random: uint64_t = 0
        for attempt in range(16):
            self.index.entry_count = size_from(self.count * (20 + attempt) // 16 + 32)
            for i in range(4):
                random = combine(random, 1)
                self.index.multipliers[i] = (random >> 32) | 1
            if self.build_index():
                return 0
        raise SpecError("model.merges", "the pairs cannot be hashed")

    def resolve(
        self, merges: Merges, vocabulary: Vocabulary, prefix_size: cython.size_t
    ) -> cython.int:
        if merges.spellings is not None and merges.source is vocabulary and not prefix_size:
            known = cython.cast(cython.pointer[Spelling], merges.spellings.data)
            ids = ids_of(vocabulary)
            for number in range(self.count):
                self.pairs[number] = Pair(ids[known[number].left], ids[known[number].right])
                self.results[number] = ids[known[number].made]
            return 0
        parts, joined = merges.all_parts(), utf8_buffer("")
        for number in range(self.count):
            for i in range(2 * number + 16, min(2 * number + 18, 2 * self.count)):
                ahead = string_at(parts, i)
                prefetch(home_of(vocabulary, key_of(ahead.data, ahead.size)))
            left, right = string_at(parts, 2 * number), string_at(parts, 2 * number + 1)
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
                first, second = parts.text(2 * number), parts.text(2 * number + 1)
                missing = f"{first!r:.80}" if pair.left == NO_TOKEN else f"{second!r:.80}"
                if NO_TOKEN not in (pair.left, pair.right):
                    missing = f"the merge of {first!r:.80} and {second!r:.80}"
                raise SpecError(f"model.merges[{number}]", f"{missing} is not in the vocabulary")
            self.has_empty_part |= not left.size or not right.size
            self.pairs[number], self.results[number] = pair, result
        return 0

    def build_index(self) -> cython.bint:
        index = cython.address(self.index)
        bucket_count, entry_count = count_of(index.bucket_count), count_of(index.entry_count)
        self.entry_table.allocate(8 * entry_count)
        self.pilot_table.allocate(4 * bucket_count)
        index.entries = cython.cast(cython.pointer[PairEntry], self.entry_table.data)
        memset(index.entries, 0xFF, 8 * entry_count)
        index.pilots = cython.cast(cython.pointer[uint32_t], self.pilot_table.data)
        start_table, sorted_table, sizes, taken = Table(), Table(), Table(), Table()
        start_table.allocate(4 * bucket_count + 8)
        sorted_table.allocate(self.count * cython.sizeof(Ranked))
        sizes.allocate(bucket_count)
        taken.allocate(entry_count)
        starts = cython.cast(cython.pointer[uint32_t], start_table.data)
        by_bucket = cython.cast(cython.pointer[Ranked], sorted_table.data)
        for number in range(self.count):
            starts[bucket_of(index, self.pairs[number].left, self.pairs[number].right) + 2] += 1
        for bucket in range(bucket_count):
            starts[bucket + 2] += starts[bucket + 1]
        for number in range(self.count):
            pair = self.pairs[number]
            end = starts + bucket_of(index, pair.left, pair.right) + 1
            by_bucket[end[0]] = Ranked(pair.left, pair.right, rank_at(self, number))
            end[0] += 1
        largest: cython.size_t = 0
        for bucket in range(bucket_count):
            size = drop_repeats(by_bucket + starts[bucket], starts[bucket + 1] - starts[bucket])
            if size > LARGEST_BUCKET:
                return False
            sizes.data[bucket], largest = size, max(largest, size)
        while largest:  # the large buckets first, while there is room
            for bucket in range(bucket_count):
                if sizes.data[bucket] == largest and not self.place_bucket(
                    bucket, by_bucket + starts[bucket], largest, taken
                ):
                    return False
            largest -= 1
        return True

    def place_bucket(
        self,
        bucket: cython.size_t,
        pairs: cython.pointer[cython.const[Ranked]],
        count: cython.size_t,
        taken: Table,
    ) -> cython.bint:
        index = cython.address(self.index)
        mixes, slots = cython.declare(BucketWords), cython.declare(BucketWords)
        for i in range(count):
            mixes[i] = mix_of(index, pairs[i].left, pairs[i].right)
        is_taken = taken.data
        for pilot in range(256):
            clashes: cython.size_t = 0
            for i in range(count):
                slots[i] = slot_with(index, mixes[i], pilot)
                clashes += is_taken[slots[i]]
            if clashes:
                continue
            for i in range(count):
                clashes += is_taken[slots[i]]
                is_taken[slots[i]] = 1
            if clashes:
                for i in range(count):
                    is_taken[slots[i]] = 0
                continue
            for i in range(count):
                index.entries[slots[i]] = entry_with(pairs[i].left, pairs[i].right, pairs[i].rank)
                index.pilots[bucket] |= pilot | marks_of(mixes[i])
            return True
        return False

    def merges_any(self, ids: set[int]) -> bool:
        """Whether one of these tokens is a part of some merge."""
        if ids <= {NO_TOKEN}:
            return False
        marks = Table()
        marks.allocate(NO_ID)
        for token_id in ids - {NO_TOKEN}:
            marks.data[token_id] = 1
        for number in range(self.count):
            if marks.data[self.pairs[number].left] or marks.data[self.pairs[number].right]:
                return True
        return False
