# cython: infer_types=True
"""The second, full lookup, which sorts deferred chunks into found and unknown ones."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.misses import Chunk, Resolver, Sorted
from cython.cimports.isotok.engine.memo.table import (
    PADDINGS,
    SPILLED,
    Key,
    Memo,
    Slot,
    hash_keys,
    holds_text,
    ids_in,
    is_doubtful,
    is_inline,
    key_for,
    line_of,
    tag,
    was_seen,
)
from cython.cimports.isotok.engine.memo.worker import Worker
from cython.cimports.isotok.native.buffers import reserve
from cython.cimports.isotok.native.simd import Bytes, lowest_bit, matching_halves, prefetch
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy


def slot_for(
    slots: cython.pointer[cython.const[Slot]],
    line: cython.size_t,
    key: cython.pointer[cython.const[Key]],
) -> uint32_t:
    """One more than the number of the key's slot, or zero."""
    first, second = slots + line, slots + (line ^ 2)
    halves = matching_halves(key, first, first + 1, tag(SPILLED))
    halves |= matching_halves(key, second, second + 1, tag(SPILLED)) << 4
    ways: uint32_t = halves & halves >> 1 & 0x55
    return (line ^ lowest_bit(ways | 0x100) >> 1) + 1 & -cython.cast(uint32_t, ways != 0)


def find_slots(
    memo: Memo,
    data: Bytes,
    chunks: cython.pointer[Chunk],
    count: cython.size_t,
    kinds: cython.pointer[Sorted],
) -> None:
    keys, hashes, lines = kinds.keys, kinds.hashes, kinds.found
    slots, shift, seen = memo.slots, memo.shift, memo.seen.data
    paddings: cython.pointer[Key] = PADDINGS
    for i in range(count):
        text, size = data + chunks[i].start, chunks[i].size
        keys[i] = key_for(paddings, text, size)
        chunks[i].is_wanted, chunks[i].twin = not is_doubtful(text, size), i
    hash_keys(cython.cast(cython.pointer[uint32_t], keys), count, hashes)
    for i in range(count):  # most doubtful chunks are new: spare them the wait for their slots
        is_wanted: uint32_t = chunks[i].is_wanted
        is_wanted |= was_seen(seen, hashes[i] & is_wanted - 1)
        chunks[i].is_wanted, lines[i] = is_wanted, line_of(hashes[i], shift) & -is_wanted
    for i in range(count):
        prefetch(slots + lines[i])
        prefetch(slots + (lines[i] ^ 2))
    for i in range(count):
        chunks[i].slot = slot_for(slots, lines[i], keys + i)


def take_ids(
    memo: Memo, data: Bytes, chunks: cython.pointer[Chunk], kinds: cython.pointer[Sorted]
) -> None:
    """A chunk whose slot turns out to be another text's becomes unknown."""
    slots, found = memo.slots, kinds.found
    for i in range(kinds.found_count):
        slot = slots + chunks[found[i]].slot - 1
        prefetch(ids_in(memo, slot))
        prefetch(ids_in(memo, slot) + (0 if is_inline(slot) else 15))
    for i in range(kinds.found_count):
        chunk = chunks + found[i]
        slot = slots + chunk.slot - 1
        memcpy(chunk.inline_ids, slot.ids, 12)  # or `copy_words` would read the next line
        copied: cython.pointer[cython.const[uint32_t]] = chunk.inline_ids
        chunk.ids = copied if is_inline(slot) else ids_in(memo, slot)
        chunk.token_count = slot.count
        if not holds_text(memo, slot, data + chunk.start, chunk.size):
            chunk.slot, kinds.unknown[kinds.unknown_count] = 0, found[i]
            kinds.unknown_count += 1


class Sorter(Resolver):
    def look_up(
        self,
        worker: Worker,
        chunks: cython.pointer[Chunk],
        count: cython.size_t,
        kinds: cython.pointer[Sorted],
    ) -> cython.int:
        room: cython.size_t = count + 8
        keys = cython.cast(
            cython.pointer[Key], reserve(worker.numbers, room * (cython.sizeof(Key) + 12))
        )
        hashes = cython.cast(cython.pointer[uint32_t], keys + room)
        found, unknown = hashes + room, hashes + 2 * room
        kinds[0] = Sorted(keys, hashes, found, unknown, 0, 0)
        find_slots(worker.memo, worker.text.data, chunks, count, kinds)
        hits: cython.size_t = 0
        for i in range(count):
            found[hits] = unknown[i - hits] = i
            hits += chunks[i].slot != 0
        kinds.found_count, kinds.unknown_count = hits, count - hits
        take_ids(worker.memo, worker.text.data, chunks, kinds)
        return 0
