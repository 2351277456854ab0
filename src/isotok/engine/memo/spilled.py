# cython: infer_types=True
"""The entries that are not inline: an arena, and an index of it by hash.

As in the inline table, what a reader can find is complete and never changes: an entry and its
place are written before its tag. Of two texts with one tag, only the first is kept.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.entries import (
    Spilled,
    set_spilled_span,
    spilled_bytes,
    spilled_ids,
    spilled_text,
)
from cython.cimports.isotok.engine.memo.lines import (
    FREE,
    Level,
    LineTable,
    current_level,
    line_for,
)
from cython.cimports.isotok.engine.memo.spilled import WAYS, IndexLine, tag_of
from cython.cimports.isotok.engine.models.model import Token
from cython.cimports.isotok.engine.steps.text import Span
from cython.cimports.isotok.native.atomics import acquire_fence, atomic_write, release_fence
from cython.cimports.isotok.native.buffers import Buffer
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memcpy


def free_way(line: cython.pointer[cython.const[IndexLine]], tag: uint32_t) -> cython.size_t:
    """Where the tag would go. WAYS if the line is full, or has it already."""
    taken: uint32_t = 0
    has_tag: uint32_t = 0
    for way in range(WAYS):
        taken += line.tags[way] != cython.cast(uint32_t, FREE)
        has_tag |= line.tags[way] == tag
    return WAYS if has_tag else taken


class SpilledTable(LineTable):
    def __init__(self, first_bytes: int, most_bytes: int, most_arena: int) -> None:
        self.arena, self.most_arena = Buffer(), most_arena
        self.arena.grow(most_arena)  # it must never move. Only the part in use takes memory.
        super().__init__(first_bytes, most_bytes)

    def clear(self) -> None:
        LineTable.clear(self)
        self.arena.size = self.count = 0
        self.has_no_room: cython.bint = False

    def store(
        self,
        hashed: uint32_t,
        text: Bytes,
        size: cython.size_t,
        tokens: cython.pointer[cython.const[Token]],
        count: cython.size_t,
    ) -> None:
        level, place = current_level(self), self.arena.size
        line = cython.cast(cython.pointer[IndexLine], line_for(level, hashed))
        way = free_way(line, tag_of(hashed))
        if way == WAYS:
            return
        if place + spilled_bytes(size, count) > self.most_arena:
            self.has_no_room = True
            return
        self.arena.size += spilled_bytes(size, count)
        entry = cython.cast(cython.pointer[Spilled], self.arena.data + place)
        entry.size, entry.count = size, count
        for i in range(count):
            spilled_ids(entry)[i] = tokens[i].id
            set_spilled_span(entry, i, Span(tokens[i].start, tokens[i].end))
        at: cython.size_t
        for at in range(0, size, 32):  # may run into room that no entry has yet
            memcpy(spilled_text(entry) + at, text + at, 32)
        line.places[way] = place
        release_fence()
        line.tags[way] = tag_of(hashed)
        self.count += 1
        is_top: cython.bint = level.lines == self.levels[self.top].lines
        if self.count > (7 if is_top else 4) * level.count:
            atomic_write(cython.address(self.is_crowded), True)

    def move_line(self, line: cython.pointer[cython.const[uint8_t]], target: Level) -> cython.int:
        source = cython.cast(cython.pointer[IndexLine], line)
        for way in range(WAYS):
            tag: uint32_t = source.tags[way]
            if tag == cython.cast(uint32_t, FREE):
                break
            acquire_fence()
            moved = cython.cast(cython.pointer[IndexLine], line_for(target, tag))
            free = free_way(moved, tag)
            moved.tags[free], moved.places[free] = tag, source.places[way]
        return 0
