from libc.stdint cimport uint64_t

from isotok.loading.formats.piece_list cimport PieceList
from isotok.native.simd cimport Bytes

# The wire types.
cdef enum:
    VARINT = 0
    FIXED_64 = 1
    SIZED = 2
    FIXED_32 = 5

ctypedef struct Unread:
    Bytes at
    Bytes end

ctypedef struct Field:
    uint64_t number
    uint64_t wire_type
    uint64_t value  # a varint, or else the size of `data`
    Bytes data

cdef int damaged() except -1
cdef uint64_t read_varint(Unread* cursor) except? 0xFFFF
cdef int read_field(Unread* cursor, Field* field) except -1
cdef int add_piece(PieceList pieces, Unread cursor) except -1
