cimport cython

from isotok.native.strings cimport Strings


@cython.final
cdef class Merges:
    cdef Strings parts

    cdef int add_line(self, str line) except -1
    cdef int add_pair(self, object pair) except -1
