from libc.stdint cimport uint8_t

from isotok.native.buffers cimport Buffer
from isotok.engine.steps.matcher cimport Matcher
from isotok.engine.steps.rewriter cimport Edit, Rewriter
from isotok.engine.steps.step cimport Splitter
from isotok.engine.steps.text cimport Text

# The piece that a Split is putting together.
ctypedef struct Pending:
    size_t start
    bint is_delimiter


cdef class Split(Splitter):
    cdef readonly Matcher matcher
    cdef readonly bint invert, removes
    cdef str behavior
    cdef uint8_t joining

    cdef int split(self, Text text, size_t start, size_t end) except -1 nogil


cdef class Replace(Rewriter):
    cdef readonly Matcher matcher
    cdef readonly str content, only_char
    cdef Buffer encoded

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil


cdef int neighbours_bit(bint first, bint second) noexcept nogil
cdef int begin_item(
    Split split, Text text, Pending* pending, size_t start, bint is_delimiter) except -1 nogil
cdef int flush(Split split, Text text, Pending* pending, size_t end) except -1 nogil
