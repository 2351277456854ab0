# cython: infer_types=True
"""Merges many runs at once, one merge each a round.

Each symbol has a key: the rank of its pair with the symbol before it, above its own place. So the
lowest key of a run is the merge that is due there, the leftmost of equals, and tells where it is.

The lookups of a round then overlap, and no branch depends on the text. Gathering and scattering are
separate loops: where speculative store bypass is off, as on many virtual machines, every load waits
for the addresses of all earlier stores.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.bpe.lockstep import LaneMasks, PairEntries, PairWords
from cython.cimports.isotok.engine.models.bpe.merging import GROUP, Group, Merge, Merger, Neighbours
from cython.cimports.isotok.engine.models.bpe.pair_index import (
    CUT,
    NO_MERGE,
    PLACE_BITS,
    PairIndex,
    bucket_of,
    mix_of,
    rank_in,
    slot_to_read,
)
from cython.cimports.isotok.engine.models.bpe.pairs import result_of
from cython.cimports.isotok.engine.models.bpe.queue import GONE
from cython.cimports.isotok.native.bits import round_up
from cython.cimports.isotok.native.simd import WIDTH, lowest_of_32
from cython.cimports.libc.stdint import int32_t, uint32_t

# From item 32 - n on, these hide all but the first n of 32 keys.
LANE_MASKS = cython.declare(LaneMasks, [0 if i < 32 else GONE for i in range(64)])


def all_ones_if_cut(symbol: uint32_t) -> uint32_t:
    return cython.cast(int32_t, symbol) >> 31


def rank_pairs(
    index: PairIndex,
    lefts: cython.pointer[cython.const[uint32_t]],
    rights: cython.pointer[cython.const[uint32_t]],
    count: cython.size_t,
    keys: cython.pointer[uint32_t],
) -> None:
    """Writes each pair's rank above PLACE_BITS zeros, and up to seven words more.

    The compiler makes vector code of the loops over lanes. The other two only load, so that dozens
    of cache misses are under way at once.
    """
    places, mixes = cython.declare(PairWords), cython.declare(PairWords)
    pilots, entries = cython.declare(PairWords), cython.declare(PairEntries)
    lanes: cython.size_t = round_up(count, 8)
    for i in range(lanes):
        across = all_ones_if_cut(rights[i])  # such pairs all read one place, and match nothing
        left, right = (lefts[i] & ~CUT) | across, rights[i] | across
        places[i] = bucket_of(cython.address(index), left, right)
        mixes[i] = mix_of(cython.address(index), left, right)
    for i in range(count):
        pilots[i] = index.pilots[places[i]]
    for i in range(lanes):
        places[i] = slot_to_read(cython.address(index), mixes[i], pilots[i])
    for i in range(count):
        entries[i] = index.entries[places[i]]
    for i in range(lanes):
        across = all_ones_if_cut(rights[i])
        keys[i] = rank_in(entries[i], lefts[i], rights[i] | across) << PLACE_BITS


def lowest_of(keys: cython.pointer[cython.const[uint32_t]], count: cython.size_t) -> uint32_t:
    """With vectors, for more than 32."""
    lowest: uint32_t = GONE
    if WIDTH == 1:
        for i in range(count):
            lowest = min(lowest, keys[i])
        return lowest
    for i in range(count // 32):
        lowest = min(lowest, lowest_of_32(keys + 32 * i, LANE_MASKS))
    return min(lowest, lowest_of_32(keys + count - 32, LANE_MASKS))


def merge_once(
    merger: Merger, group: cython.pointer[Group], ids: cython.pointer[uint32_t], runs: cython.size_t
) -> cython.size_t:
    """Does the best merge of each run that has one, and returns how many had."""
    for i in range(runs):
        run = group.runs[i]
        keys, pairs = group.keys + run.start + 1, cython.cast(cython.size_t, run.count - 1)
        if WIDTH > 1 and pairs <= 32:
            group.lowest[i] = lowest_of_32(keys, LANE_MASKS + 32 - pairs)
        else:
            group.lowest[i] = lowest_of(keys, pairs)
    count = merger.kernel.places_below(group.lowest, runs, NO_MERGE << PLACE_BITS, group.active)
    if not count:
        return 0
    results = merger.table.results
    # With these three in a row, the new pairs are each id and the one `count` places after it.
    befores: cython.pointer[uint32_t] = group.ids
    merged, afters = befores + count, befores + 2 * count
    for i in range(count):
        group.runs[i], key = group.runs[group.active[i]], group.lowest[group.active[i]]
        gone: uint32_t = key % GROUP
        kept: uint32_t = group.neighbours[gone].previous
        after: uint32_t = group.neighbours[gone].following
        group.merges[i] = Merge(gone, kept, after)
        befores[i], afters[i] = ids[group.neighbours[kept].previous], ids[after]
        merged[i] = result_of(results, key >> PLACE_BITS) | (ids[kept] & CUT)
    rank_pairs(merger.table.index, befores, merged, 2 * count, group.ranks)
    for i in range(count):
        merge, token_id = group.merges[i], merged[i]
        left_key, right_key = group.ranks[i] | merge.kept, group.ranks[count + i] | merge.after
        ids[merge.kept], ids[merge.gone], group.keys[merge.gone] = token_id, GONE, GONE
        group.keys[merge.kept], group.keys[merge.after] = left_key, right_key
        group.neighbours[merge.kept].following = merge.after
        group.neighbours[merge.after].previous = merge.kept
    return count


def merge_group(
    merger: Merger,
    group: cython.pointer[Group],
    ids: cython.pointer[uint32_t],
    count: cython.size_t,
    runs: cython.size_t,
) -> None:
    rank_pairs(merger.table.index, ids - 1, ids, count, group.keys)
    lanes: uint32_t = round_up(count + 1, 8)
    at: uint32_t
    for at in range(lanes):
        group.keys[at] |= at
        group.neighbours[at] = Neighbours(at - 1, at + 1)
    group.neighbours[0].previous = 0
    while runs:
        runs = merge_once(merger, group, ids, runs)


def add_loops(merger: Merger) -> None:
    merger.merge_group = merge_group
