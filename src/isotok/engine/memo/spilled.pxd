from libc.stdint cimport uint8_t, uint32_t

from isotok.engine.memo.lines cimport Level, LineTable
from isotok.engine.models.model cimport Token
from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes

cdef enum:
    WAYS = 8

ctypedef struct IndexLine:
    uint32_t tags[WAYS]
    uint32_t places[WAYS]  # in the arena


cdef class SpilledTable(LineTable):
    cdef Buffer arena
    cdef size_t count, most_arena
    cdef bint has_no_room

    cdef void clear(self) noexcept nogil
    cdef void store(
        self, uint32_t hashed, Bytes text, size_t size, const Token* tokens, size_t count
    ) noexcept nogil
    cdef int move_line(self, const uint8_t* line, Level target) except -1 nogil


cdef size_t free_way(const IndexLine* line, uint32_t tag) noexcept nogil


cdef inline uint32_t tag_of(uint32_t hashed) noexcept nogil:
    """Odd, and so never FREE."""
    return hashed | 1
