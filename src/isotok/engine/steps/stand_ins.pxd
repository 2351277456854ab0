from libc.stdint cimport uint8_t, uint32_t

from isotok.native.simd cimport Bytes
from isotok.engine.steps.rewriter cimport Edit, Rewriter
from isotok.engine.steps.text cimport Text

# For each byte, the UTF-8 of its stand-in.
ctypedef uint32_t Encoded[256]


cdef class StandIns(Rewriter):
    cdef Encoded encoded

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
    cdef size_t spell(self, Bytes data, size_t size, uint8_t* out) noexcept nogil
    cdef int write_rest(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
