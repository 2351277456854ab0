cimport cython


@cython.final
@cython.no_gc
cdef class Token:
    cdef readonly object id, value, offsets


cdef class ModelLookups:
    cdef public object _compiled

    cdef object compiled(self)
