cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

cdef enum:
    # Every buffer can be read and written this far past its end, so loops need no tail case.
    SLACK = 160


@cython.final
cdef class Buffer:
    cdef uint8_t* data
    cdef size_t size
    cdef size_t capacity

    cdef int grow(self, size_t extra) except -1 nogil
    cdef void shrink(self) noexcept nogil
    cdef bytes to_bytes(self)


@cython.final
cdef class Table:
    cdef uint8_t* data
    cdef void* allocation

    cdef int allocate(self, size_t size) except -1 nogil


@cython.final
cdef class View:
    cdef Py_buffer buffer
    cdef const uint8_t* data
    cdef size_t size


cdef int out_of_memory() except -1 nogil
cdef int unimplemented() except -1 nogil
cdef int refuse(const char* cause) except -1 nogil


cdef inline uint8_t* reserve(Buffer buffer, size_t extra) except NULL nogil:
    """Makes room for `extra` more bytes, and returns the end of the content."""
    if buffer.size + extra + SLACK > buffer.capacity:
        buffer.grow(extra)
    return buffer.data + buffer.size


cdef inline uint8_t* extend(Buffer buffer, size_t extra) except NULL nogil:
    """Adds `extra` bytes for the caller to fill."""
    cdef uint8_t* end = reserve(buffer, extra)
    buffer.size += extra
    return end


cdef inline int append(Buffer buffer, const void* data, size_t size) except -1 nogil:
    if size:
        memcpy(extend(buffer, size), data, size)
    return 0


cdef inline void swap(Buffer first, Buffer second) noexcept nogil:
    first.data, second.data = second.data, first.data
    first.size, second.size = second.size, first.size
    first.capacity, second.capacity = second.capacity, first.capacity
