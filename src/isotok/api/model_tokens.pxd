cimport cython


@cython.final
@cython.no_gc
cdef class Token:
    cdef readonly object id, value, offsets
