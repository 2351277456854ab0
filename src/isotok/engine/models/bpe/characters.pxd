from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer, Table
from isotok.engine.models.bpe.junctions cimport Junctions
from isotok.engine.models.bpe.base cimport MergingModel
from isotok.engine.models.bpe.scratch cimport BpeScratch
from isotok.engine.models.model cimport ByteIds
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Slice

# The symbols of a piece so far.
ctypedef struct Progress:
    uint32_t end
    uint32_t unknown_size  # of an unknown token that is held back


cdef class Bpe(MergingModel):
    cdef Junctions junctions
    cdef Table char_ids
    cdef Buffer prefix, suffix
    cdef ByteIds byte_ids
    cdef uint32_t unknown_id
    cdef bint has_unknown, fuse_unknown, byte_fallback, is_regular, is_prepared
    cdef bint has_all_bytes, merges_fallbacks

    cdef int add_symbols(self, BpeScratch scratch, Bytes data, size_t size) except -1 nogil
    cdef Py_ssize_t add_known(
        self, BpeScratch scratch, Progress* progress, Bytes data, size_t at, size_t size
    ) except -1 nogil
    cdef int spell_out(
        self, BpeScratch scratch, Bytes data, size_t start, size_t end, size_t size) except -1 nogil
    cdef int add_missing(
        self, BpeScratch scratch, Progress* progress, Slice spelling, size_t width) except -1 nogil
    cdef int flush_unknown(self, BpeScratch scratch, Progress* progress) except -1 nogil


cdef int add_symbol(
    BpeScratch scratch, Progress* progress, uint32_t id, size_t size, bint is_cut) except -1 nogil
