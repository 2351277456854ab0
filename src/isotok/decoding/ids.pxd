cimport cython
from cpython.buffer cimport Py_buffer
from libc.stdint cimport uint32_t

@cython.final
cdef class IdArray:
    cdef uint32_t* data
    cdef Py_ssize_t count
    cdef Py_ssize_t capacity
    cdef size_t cells  # the address of the 16-byte cells that the ids will be looked up in

    cdef int reserve(self, Py_ssize_t extra) except -1
    cdef int append(self, uint32_t value) except -1
    cdef int extend(self, object ids) except -1
    cdef bint extend_with_ints(self, object items) except -1
    cdef bint extend_with_buffer(self, object ids) except -1
    cdef bint extend_with_view(self, Py_buffer* view) except -1

cdef uint32_t read_id(object value) except? 0xFFFFFFFF
cdef object checked_sequence(object items)
