from libc.stdint cimport uint32_t

cdef extern from *:
    # In place of a token's id.
    const uint32_t NO_TOKEN "UINT32_MAX"
