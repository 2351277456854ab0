cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer, Table

cdef enum:
    # Most tokens are copied by one move of this size, into and out of a buffer's slack.
    SHORT = 16

# Where a token lies in the bytes of all. An id with no token has a start of zero.
ctypedef struct ByteRange:
    uint32_t start
    uint32_t size


@cython.final
cdef class TokenBytes:
    cdef Buffer contents
    cdef Table places
    cdef size_t id_limit
    cdef dict special

    cdef ByteRange place(self, uint32_t token_id) noexcept
    cdef Buffer joined(self, object ids)
