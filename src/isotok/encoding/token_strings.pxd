cimport cython
from libc.stdint cimport uint32_t

from isotok.encoding.trimming cimport Margins
from isotok.native.buffers cimport Table

cdef enum:
    MODELS_OWN
    ADDED
    IRREGULAR

cdef enum:
    MEASURED = 1 << 16


@cython.final
cdef class TokenStrings:
    cdef list model_tokens
    cdef dict added
    cdef size_t id_limit
    cdef Table kinds, measured

    cdef str find(self, uint32_t token_id)
    cdef bint find_margins(self, uint32_t token_id, Margins* margins) except -1
