# cython: infer_types=True
"""A hash table of counts, by a key of 64 bits: mostly a pair of numbers."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Table, refuse
from cython.cimports.isotok.training.tally import Counter, find_entry
from cython.cimports.libc.stdint import UINT32_MAX


class Tally:
    def __init__(self, capacity: cython.size_t = 1024) -> None:
        self.table, self.spare = Table(), Table()
        self.entries: cython.pointer[Counter] = cython.NULL
        self.capacity = self.used = 0
        self.resize(capacity)

    def resize(self, capacity: cython.size_t) -> cython.int:
        if capacity > UINT32_MAX:
            refuse(b"the words hold too many different pairs to count")
        self.spare.allocate(capacity * cython.sizeof(Counter))
        old, old_capacity = self.entries, self.capacity
        self.entries = cython.cast(cython.pointer[Counter], self.spare.data)
        self.capacity = capacity
        for i in range(old_capacity):
            if old[i].key:
                find_entry(self, old[i].key)[0] = old[i]
        self.table.allocation, self.spare.allocation = self.spare.allocation, self.table.allocation
        return self.spare.allocate(0)  # frees the old entries
