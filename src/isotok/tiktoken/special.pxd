cimport cython


@cython.final
cdef class SpecialTokens:
    cdef readonly dict ids
    cdef frozenset _names
    cdef str _prefix, _initial
