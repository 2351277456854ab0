cimport cython
from libc.stdint cimport uint32_t

from isotok.encoding.runs cimport Run, Runs

cdef Py_ssize_t MAX_LENGTH


@cython.final
@cython.no_gc
cdef class Layout(Runs):
    cdef readonly dict ranges
    cdef readonly object overflow
    cdef object index

    cdef list[Run] copied_runs(self)
    cdef Layout with_runs(self, list[Run] runs)
    cpdef Layout with_type_id(self, uint32_t type_id)
    cpdef Layout as_sequence(self, object index)
    cdef Layout window(self, Py_ssize_t start, Py_ssize_t stop)


cdef dict moved(dict ranges, Py_ssize_t distance)
cdef Layout concatenate(object layouts, bint growing_offsets)
