cimport cython

from isotok.engine.cuts.seams cimport Seams
from isotok.engine.tasks cimport Tasks
from isotok.native.strings cimport Units

# What a section is of. It stands in the place of the row, which counting has no use for.
cdef enum:
    WHOLE_TEXT
    CONTINUED_TEXT  # from a seam
    LINES  # each a text, and each with its line end


@cython.final
cdef class Round:
    cdef Seams seams
    cdef Tasks tasks
    cdef list sources

    cdef int add_sections(self, Units text, size_t kind) except -1
