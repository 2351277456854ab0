# cython: infer_types=True
"""The table that the main loop reads: two inline entries in each line.

Threads read it while one writes, with no lock. That is exact because an entry is written once and
never changes. Its value is written first. Then each half of its key goes from FREE, which is half
of no key, to what it stays. So a reader that sees both halves match also sees the value.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.entries import InlineLine, Key, Value, hash_key
from cython.cimports.isotok.engine.memo.inline import LARGE
from cython.cimports.isotok.engine.memo.lines import (
    FREE,
    Level,
    LineTable,
    current_level,
    line_for,
)
from cython.cimports.isotok.native.atomics import (
    acquire_fence,
    atomic_read,
    atomic_write,
    release_fence,
)
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t


def put(level: Level, key: Key, hashed: uint32_t, value: Value) -> cython.bint:
    """Returns False if the line has neither the key nor room for it."""
    line = cython.cast(cython.pointer[InlineLine], line_for(level, hashed))
    taken: cython.size_t = 0
    for way in range(2):
        if (line.keys[way].low == key.low) & (line.keys[way].high == key.high):
            return True
        taken += cython.cast(int64_t, line.keys[way].low) != FREE
    if taken == 2:
        return False
    line.values[taken] = value
    release_fence()
    halves = cython.cast(cython.pointer[int64_t], line.keys + taken)
    atomic_write(halves, key.low)
    atomic_write(halves + 1, key.high)
    return True


class InlineTable(LineTable):
    def store(self, key: Key, hashed: uint32_t, value: Value) -> cython.bint:
        """Returns False if the entry has to be spilled."""
        if put(current_level(self), key, hashed, value):
            return True
        self.count_overflows(1)
        return False

    def count_overflows(self, count: cython.size_t) -> None:
        """The table is crowded once its full lines have cost about as much as the remedy will."""
        level = atomic_read(cython.address(self.level))
        if level != self.counted_level:
            self.counted_level: int64_t = level
            self.overflows: cython.size_t = 0
        self.overflows += count
        lines = self.levels[level].count
        # At the top, the remedy is to forget everything.
        allowed = 16 * lines if level == self.top else 2 * lines if lines >= LARGE else lines // 4
        if self.overflows > allowed:
            self.overflows = 0
            atomic_write(cython.address(self.is_crowded), True)

    def move_line(self, line: cython.pointer[cython.const[uint8_t]], target: Level) -> cython.int:
        source = cython.cast(cython.pointer[InlineLine], line)
        halves = cython.cast(cython.pointer[int64_t], source.keys)
        for way in range(2):
            low, high = atomic_read(halves + 2 * way), atomic_read(halves + 2 * way + 1)
            acquire_fence()
            if low != FREE and high != FREE:
                put(target, Key(low, high), hash_key(Key(low, high)), source.values[way])
        return 0
