from libc.stdint cimport uint8_t, uint32_t

from isotok.engine.models.model cimport Model, Scratch
from isotok.engine.steps.text cimport Text
from isotok.native.simd cimport Bytes

cdef enum:
    # In bytes: how much is merged without tables, and the longest piece that is.
    FIRST_BYTES = 1 << 17
    LONGEST_PIECE = 256

ctypedef uint8_t Spelling[2 * LONGEST_PIECE + 8]

ctypedef struct Symbol:
    uint32_t start  # in the piece
    uint32_t spelled_at
    uint32_t id
    uint32_t joined  # the id that it makes with the next, or NO_TOKEN

ctypedef Symbol Symbols[LONGEST_PIECE + 1]


cdef class Deferred(Model):
    cdef object build
    cdef Model built

    cdef int split_all(self, Scratch scratch, Text text) except -1 nogil


cdef class DeferredBytes(Deferred):
    cdef size_t ranked_count, merged_bytes

    cdef int split_all(self, Scratch scratch, Text text) except -1 nogil
    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cdef uint32_t ranked_id(self, Bytes spelling, Symbol* first, size_t count) noexcept nogil


cdef class DeferredBpe(Deferred):
    cdef size_t ranked_count
