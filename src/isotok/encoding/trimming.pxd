cimport cython
from libc.stdint cimport uint32_t

cdef Py_ssize_t leading_spaces(str token) except -1
cdef Py_ssize_t trailing_spaces(str token) except -1
cdef object trimmed(span, Py_ssize_t leading, Py_ssize_t trailing, bint is_first, bint add_prefix_space)

@cython.final
cdef class Trimmer:
    cdef list tokens
    cdef set irregular
    cdef bytearray table
    cdef uint32_t measure(self, uint32_t token_id) except 0
