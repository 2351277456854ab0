# cython: infer_types=True
"""A hash table of cache lines that grows a little at a time, while other threads read it.

It has levels, each up to four times as large as the last. When the one in use is crowded, each
call moves some more of its lines to the next, and the call that moves the last makes that current.
What is stored meanwhile in a line that has been moved is lost, and only has to be worked out again.
Old levels stay as they are, for the threads that are still reading them.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.lines import (
    FREE,
    LINE,
    MOST_LEVELS,
    SMALLEST_STEP,
    STEP_PER_MISS,
    Level,
)
from cython.cimports.isotok.native.atomics import atomic_read, atomic_write, publish
from cython.cimports.isotok.native.bits import round_up
from cython.cimports.isotok.native.buffers import unimplemented
from cython.cimports.isotok.native.simd import highest_bit
from cython.cimports.isotok.native.try_lock import try_lock, unlock
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memset


def allocate(level: cython.pointer[Level]) -> cython.bint:
    """Asks for no huge pages: on a virtual machine, the first touch of one can take 5 ms."""
    if not level.allocation:
        level.allocation = malloc(LINE * (level.count + 2))
        address = round_up(cython.cast(cython.size_t, level.allocation), LINE)
        level.lines = cython.cast(cython.pointer[uint8_t], address)
    is_allocated: cython.bint = level.allocation != cython.NULL
    return is_allocated


class LineTable:
    def __init__(self, first_bytes: cython.size_t, most_bytes: cython.size_t) -> None:
        """All levels together stay within `most_bytes`."""
        self.levels: cython.pointer[Level]
        self.top = -1
        self.level = self.is_crowded = self.growing_lock = self.moved = 0
        size: cython.size_t = first_bytes
        last_size: cython.size_t = 0
        while self.top + 1 < MOST_LEVELS:
            while size > most_bytes:
                size //= 2
            if size <= last_size:
                break
            self.top += 1
            count = size // LINE
            self.levels[self.top] = Level(cython.NULL, cython.NULL, count, 32 - highest_bit(count))
            most_bytes, last_size, size = most_bytes - size, size, 4 * size
        if not allocate(self.levels):
            raise MemoryError
        self.clear()

    def __dealloc__(self) -> None:
        for level in range(MOST_LEVELS):
            free(self.levels[level].allocation)

    def clear(self) -> None:
        """Goes back to an empty first level. No other thread may be using the table."""
        memset(self.levels[0].lines, FREE & 0xFF, LINE * self.levels[0].count)
        self.level = self.is_crowded = self.moved = 0

    def grow_some(self, misses: cython.size_t) -> None:
        """Takes a step that is small beside the work of the caller's missed chunks."""
        if not atomic_read(cython.address(self.is_crowded)):
            return
        if not try_lock(cython.address(self.growing_lock), 1):
            return
        source, target = self.levels + self.level, self.levels + self.level + 1
        if self.is_crowded and self.level < self.top and allocate(target):
            factor = target.count // source.count
            step: cython.size_t = max(SMALLEST_STEP, STEP_PER_MISS * misses) // (LINE * factor)
            start, end = self.moved, min(self.moved + step, source.count)
            memset(target.lines + LINE * factor * start, FREE & 0xFF, LINE * factor * (end - start))
            for line in range(start, end):
                self.move_line(source.lines + LINE * line, target[0])
            self.moved = end % source.count
            if end == source.count:
                publish(cython.address(self.level), self.level + 1)
                atomic_write(cython.address(self.is_crowded), False)
        unlock(cython.address(self.growing_lock))

    def move_line(self, line: cython.pointer[cython.const[uint8_t]], target: Level) -> cython.int:
        """Stores the line's entries in the next level, where they always find room."""
        return unimplemented()
