from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer, Table
from isotok.engine.models.bpe.junctions cimport Junctions
from isotok.engine.models.bpe.merging cimport Merger
from isotok.engine.models.model cimport ByteIds, Model, Scratch
from isotok.engine.models.bpe.pairs cimport PairTable
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Slice
from isotok.engine.steps.text cimport Text

# The symbols of a piece so far.
ctypedef struct Row:
    uint32_t end
    uint32_t unknown_size  # of an unknown token that is held back


cdef class Bpe(Model):
    cdef PairTable table
    cdef Merger merger
    cdef Junctions junctions
    cdef Table char_ids
    cdef Buffer prefix, suffix
    cdef ByteIds byte_ids
    cdef uint32_t unknown_id
    cdef bint has_unknown, fuse_unknown, byte_fallback, is_plain, is_prepared
    cdef bint has_all_bytes, merges_stand_ins

    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cdef Py_ssize_t add_known(
        self, Scratch scratch, Row* row, Bytes data, size_t at, size_t size) except -1 nogil
    cdef int finish(self, Scratch scratch, Text text) except -1 nogil
    cdef int spell_out(
        self, Scratch scratch, Bytes data, size_t start, size_t end, size_t size) except -1 nogil
    cdef int add_missing(self, Scratch scratch, Row* row, Slice spelling, size_t width) except -1 nogil
    cdef int flush_unknown(self, Scratch scratch, Row* row) except -1 nogil


cdef int add_symbol(
    Scratch scratch, Row* row, uint32_t id, size_t size, bint is_cut) except -1 nogil
