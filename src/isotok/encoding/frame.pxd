cimport cython

from isotok.encoding.layout cimport Layout
from isotok.encoding.runs cimport Runs


@cython.final
@cython.no_gc
cdef class Frame:
    cdef tuple runs
    cdef dict ranges
    cdef Py_ssize_t uses[4]
    cdef Py_ssize_t n_sequences

    cdef Py_ssize_t length_with(self, Py_ssize_t first, Py_ssize_t second) noexcept
    cdef Layout filled(self, Runs row, object overflow)
