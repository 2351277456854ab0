from libc.stdint cimport uint32_t

from isotok.native.simd cimport Bytes
from isotok.engine.steps.step cimport Step
from isotok.engine.steps.text cimport Piece, Span, Text


cdef class Rewriter(Step):
    cdef readonly bint positional
    cdef bint always_edits

    cdef int apply(self, Text text) except -1 nogil
    cdef int rewrite(self, Text text, size_t start, size_t end) except -1 nogil


cdef bint is_in_step(Text text) noexcept nogil
cdef int keep(Text text, size_t end) except -1 nogil
cdef int replace(
    Text text, size_t start, size_t end, Bytes data, size_t size, Span span) except -1 nogil
cdef int substitute(Text text, size_t start, size_t end, Bytes data, size_t size) except -1 nogil
cdef bint may_overwrite(Text text) noexcept nogil
cdef bint overwrite(Text text, size_t start, size_t end, Bytes data, size_t size) noexcept nogil
cdef int emit(Text text, uint32_t code, int change) except -1 nogil
cdef int absorb(Text text, size_t count) except -1 nogil

cdef bint is_zero_width(Text text, size_t at) noexcept nogil
cdef int begin_edits(Text text) except -1 nogil
cdef int copy(Text text, size_t start, size_t end) except -1 nogil
cdef int close_piece(Text text, const Piece* piece) except -1 nogil
cdef int write(Text text, Bytes data, size_t size, Span span) except -1 nogil
cdef int take_span(Text text, Span* span) except -1 nogil
cdef void advance(Text text, size_t count) noexcept nogil
