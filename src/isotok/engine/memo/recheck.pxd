# Built once for each instruction set.
from libc.stdint cimport uint32_t

from isotok.engine.memo.misses cimport Chunk, Resolver, Sorted
from isotok.engine.memo.table cimport Key, Memo, Slot
from isotok.native.simd cimport Bytes
from isotok.engine.memo.worker cimport Worker


cdef class Sorter(Resolver):
    cdef int look_up(self, Worker worker, Chunk* chunks, size_t count, Sorted* kinds) except -1 nogil


cdef uint32_t slot_for(const Slot* slots, size_t line, const Key* key) noexcept nogil
cdef void find_slots(Memo memo, Bytes data, Chunk* chunks, size_t count, Sorted* kinds) noexcept nogil
cdef void take_ids(Memo memo, Bytes data, Chunk* chunks, Sorted* kinds) noexcept nogil
