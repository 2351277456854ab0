# cython: infer_types=True
"""The pairs that may be merged, each with its places, in a binary heap with the best one first."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer, out_of_memory, reserve
from cython.cimports.isotok.native.simd import prefetch
from cython.cimports.isotok.training.bpe.queue import CountedPair, first_of, precedes
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.stdlib import free, malloc


class Queue:
    def __cinit__(self) -> None:
        self.heap = Buffer()
        self.size = 0

    def __dealloc__(self) -> None:
        for i in range(self.size):
            free(first_of(self)[i].places)

    def push(
        self, count: uint64_t, pair: uint64_t, place_count: cython.size_t
    ) -> cython.pointer[uint32_t]:
        """Returns the room for the pair's places, which the caller fills."""
        reserve(self.heap, (self.size + 1) * cython.sizeof(CountedPair))
        places = cython.cast(cython.pointer[uint32_t], malloc(4 * place_count))
        if not places:
            out_of_memory()
        candidate, heap = CountedPair(count, pair, places, place_count), first_of(self)
        at = self.size
        self.size += 1
        while at and precedes(cython.address(candidate), heap + (at - 1) // 2):
            heap[at] = heap[(at - 1) // 2]
            at = (at - 1) // 2
        heap[at] = candidate
        return places

    def pop(self) -> None:
        free(first_of(self).places)
        self.size -= 1
        self.sink(first_of(self)[self.size])

    def recount_first(self, count: uint64_t) -> None:
        first_of(self).count = count
        self.sink(first_of(self)[0])

    def sink(self, candidate: CountedPair) -> None:
        """Puts it in the place of the first, and restores the heap."""
        heap = first_of(self)
        at: cython.size_t = 0
        while 2 * at + 1 < self.size:
            child: cython.size_t = 2 * at + 1
            for grandchild in range(4):  # the heap is larger than the cache
                prefetch(heap + min(2 * child + 1 + grandchild, self.size))
            child += (child + 1 < self.size) & precedes(heap + child + 1, heap + child)
            if not precedes(heap + child, cython.address(candidate)):
                break
            heap[at] = heap[child]
            at = child
        heap[at] = candidate
