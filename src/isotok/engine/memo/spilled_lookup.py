# cython: infer_types=True
"""Looks for the main loop's misses among the spilled entries.

Each step is a loop of its own over all misses, so that their waits for memory overlap.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.entries import (
    Key,
    Spilled,
    hash_keys,
    spilled_ids,
    spilled_text,
)
from cython.cimports.isotok.engine.memo.keys import MASKS, PADDINGS, key_or_sketch, same_text
from cython.cimports.isotok.engine.memo.lines import current_level, line_for
from cython.cimports.isotok.engine.memo.misses import Misses, MissWords
from cython.cimports.isotok.engine.memo.spilled import IndexLine, tag_of
from cython.cimports.isotok.engine.memo.spilled_lookup import MissLines
from cython.cimports.isotok.engine.memo.table import Memo, is_rare, was_seen
from cython.cimports.isotok.native.atomics import acquire_fence
from cython.cimports.isotok.native.bits import select32
from cython.cimports.isotok.native.simd import Bytes, bits_equal, lowest_bit, prefetch


def hash_misses(memo: Memo, data: Bytes, misses: cython.pointer[Misses]) -> None:
    """Gives each miss its key and hash, and decides whether it belongs in the memo."""
    items, count = misses.items + 0, misses.count
    paddings: cython.pointer[Key] = PADDINGS
    for i in range(count):
        text, size = data + items[i].start, items[i].size
        misses.keys[i] = key_or_sketch(paddings, text, size)
        items[i].is_wanted, items[i].twin, items[i].entry = not is_rare(text, size), i, cython.NULL
    hash_keys(misses.keys, count, misses.hashes)
    for i in range(count):  # those that are wanted anyway all read one bit, which stays cached
        items[i].is_wanted |= was_seen(memo, select32(items[i].is_wanted, 0, misses.hashes[i]))


def find_entries(memo: Memo, misses: cython.pointer[Misses]) -> None:
    """Gives an entry to each miss whose tag is in the index, and lists it as found or as new."""
    level, count = current_level(memo.spilled_table), misses.count
    lines, ways = cython.declare(MissLines), cython.declare(MissWords)
    for i in range(count):  # likewise, those that are not wanted all read one line
        line = line_for(level, select32(misses.items[i].is_wanted, misses.hashes[i], 0))
        lines[i] = cython.cast(cython.pointer[IndexLine], line)
        prefetch(line)
    for i in range(count):
        ways[i] = bits_equal(lines[i].tags, tag_of(misses.hashes[i]))
    acquire_fence()
    found: cython.size_t = 0
    for i in range(count):  # the list that it does not belong in is overwritten by the next
        misses.found[found] = misses.new_ones[i - found] = i
        found += ways[i] != 0
    misses.found_count, misses.new_count = found, count - found
    for i in range(found):
        number = misses.found[i]
        entry = memo.spilled_table.arena.data + lines[number].places[lowest_bit(ways[number])]
        misses.items[number].entry = cython.cast(cython.pointer[Spilled], entry)
        prefetch(entry)
        prefetch(entry + 63)


def look_up_spilled(memo: Memo, data: Bytes, misses: cython.pointer[Misses]) -> None:
    """Gives the found misses their ids. One whose entry is another text's is listed as new too."""
    hash_misses(memo, data, misses)
    find_entries(memo, misses)
    masks: cython.pointer[Key] = MASKS
    for i in range(misses.found_count):
        miss = misses.items + misses.found[i]
        entry, size = miss.entry, miss.size
        if entry.size == size and same_text(masks, spilled_text(entry), data + miss.start, size):
            miss.ids, miss.token_count = spilled_ids(entry), entry.count
        else:
            miss.entry, misses.new_ones[misses.new_count] = cython.NULL, misses.found[i]
            misses.new_count += 1
