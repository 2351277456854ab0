cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Slice
from isotok.native.utf8 cimport two_bytes

cdef enum:
    NO_RULE
    HAS_RULE
    GOES_ON

cdef enum:
    ANY_BYTE = 0xFF


@cython.final
cdef class Charsmap:
    cdef bytes blob
    cdef Bytes units
    cdef size_t unit_count
    cdef Bytes outputs
    cdef size_t outputs_size

    cdef int64_t unit(self, size_t index) except -1 nogil
    cdef Py_ssize_t find(self, Bytes data, size_t size, bint longest, Slice* output) except -1 nogil
    cdef int mark_starts(self, uint8_t* marks) except -1
    cdef int outlook(self, Bytes data, size_t size) except -1
    cpdef list ruled_edges(self)


cdef size_t offset_of(uint32_t unit) noexcept nogil
cdef bint has_label(uint32_t unit, uint32_t byte) noexcept nogil


cdef inline bint may_start_unit(Bytes marks, Bytes at) noexcept nogil:
    """By two bytes, the marks have a bit for each value of the next one's lowest three bits."""
    cdef uint32_t bits = marks[two_bytes(at)]
    return (bits >> (at[2] & 7)) & 1
