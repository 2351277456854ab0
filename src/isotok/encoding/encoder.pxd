cimport cython


@cython.final
cdef class Encoder:
    cdef readonly object pipeline, processor, added, unknown_id
    cdef object strings
