from libc.stdint cimport uint32_t

from isotok.native.simd cimport Bytes
from isotok.engine.steps.step cimport Step
from isotok.engine.steps.text cimport Piece, Span, Text

# How far the rewrite of a text has come.
ctypedef struct EditState:
    bint positional  # whether the step aligns by position
    bint copying  # whether the text has had an edit, and so is being copied
    # The rest is about one piece.
    bint edited
    bint frozen  # the reference drops this piece's edits from the alignments
    size_t read  # how far the old text has been dealt with
    size_t cursor  # the old character whose span the next new one takes
    size_t new_start  # where the piece starts in the new text
    int last_change

ctypedef EditState* Edit


cdef class Rewriter(Step):
    cdef readonly bint positional
    cdef bint always_edits

    cdef int apply(self, Text text) except -1 nogil
    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil


cdef bint is_in_step(Text text, Edit edit) noexcept nogil
cdef int keep(Text text, Edit edit, size_t end) except -1 nogil
cdef int replace(
    Text text, Edit edit, size_t start, size_t end, Bytes data, size_t size, Span span
) except -1 nogil
cdef int substitute(
    Text text, Edit edit, size_t start, size_t end, Bytes data, size_t size) except -1 nogil
cdef bint may_overwrite(Text text) noexcept nogil
cdef bint overwrite(Text text, size_t start, size_t end, Bytes data, size_t size) noexcept nogil
cdef int emit(Text text, Edit edit, uint32_t code, int change) except -1 nogil
cdef int absorb(Text text, Edit edit, size_t count) except -1 nogil

cdef bint is_zero_width(Text text, size_t at) noexcept nogil
cdef int begin_edits(Text text, Edit edit) except -1 nogil
cdef int copy(Text text, size_t start, size_t end) except -1 nogil
cdef int close_piece(Text text, Edit edit, const Piece* piece) except -1 nogil
cdef int write(Text text, Bytes data, size_t size, Span span) except -1 nogil
cdef int take_span(Text text, Edit edit, Span* span) except -1 nogil
cdef void advance(Text text, Edit edit, size_t count) noexcept nogil
