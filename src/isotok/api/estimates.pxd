cimport cython

from isotok.native.buffers cimport Buffer


@cython.final
cdef class Estimate:
    cdef Buffer places, totals

    cdef int add_block(self, double end, double tokens) except -1
    cdef double tokens_before(self, Py_ssize_t place) noexcept
    cdef Py_ssize_t place_after(self, double tokens) noexcept


cdef double interpolate(Buffer known, Buffer wanted, double value) noexcept
cdef list blocks_of(str text, Py_ssize_t size)
