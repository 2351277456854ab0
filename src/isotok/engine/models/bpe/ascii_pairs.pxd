cimport cython
from libc.stdint cimport uint32_t

from isotok.engine.models.bpe.junctions cimport Junctions
from isotok.engine.models.bpe.pairs cimport PairTable
from isotok.engine.models.model cimport ByteIds, Token
from isotok.native.buffers cimport Table
from isotok.native.simd cimport Bytes

cdef enum:
    # In place of a crossing: nothing merges across.
    APART = 0x7FFFFFFE

# How far the symbols of a piece have come.
ctypedef struct Cursor:
    size_t at
    Token* out


@cython.final
cdef class AsciiPairs:
    cdef PairTable table
    cdef Table crossings
    cdef ByteIds byte_ids

    cdef int fill(self, Junctions junctions, const uint32_t* byte_ids) except -1
    cdef Cursor add_run(self, Cursor cursor, Bytes data, size_t size) noexcept nogil
