from libc.stdint cimport uint32_t

cdef const uint32_t* numbers(bytes packed) noexcept
cdef Py_ssize_t count_below(bytes spans, int side, Py_ssize_t position) noexcept
cpdef tuple token_range(bytes spans, Py_ssize_t start, Py_ssize_t end)
