# Built once for each instruction set.
from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

from isotok.results.ints cimport Rows
from isotok.native.transcoding cimport Transcoder


cdef class Lister(Transcoder):
    cdef bint point_at_ints(
        self, Rows rows, const uint32_t* values, size_t count, PyObject** items) noexcept
    cdef bint are_shared_ints(self, Rows rows, PyObject** items, size_t count) noexcept
