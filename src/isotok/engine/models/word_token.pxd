cimport cython
from libc.stdint cimport uint32_t, uint64_t


@cython.final
@cython.no_gc
cdef class Token:
    cdef readonly uint32_t id
    cdef readonly object value
    cdef uint64_t start, end


cdef Token new_token(uint32_t id, object value, uint32_t start, uint32_t end)
