from isotok.engine.steps.chars cimport CharTable
from isotok.native.kernel cimport AsciiTable
from isotok.engine.steps.rewriter cimport Edit, Rewriter
from isotok.native.strings cimport Strings
from isotok.engine.steps.text cimport Text

cpdef enum:
    REMOVE = 1
    TO_SPACE
    PAD
    FIRST_IMAGE


cdef class CharMap(Rewriter):
    cdef CharTable actions
    cdef Strings images
    cdef AsciiTable flips
    cdef bint has_flips

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
