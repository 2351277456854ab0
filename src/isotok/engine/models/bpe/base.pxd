from isotok.engine.models.bpe.merging cimport Merger
from isotok.engine.models.bpe.pairs cimport PairTable
from isotok.engine.models.bpe.scratch cimport BpeScratch
from isotok.engine.models.bpe.whole_words cimport WholeWords
from isotok.engine.models.model cimport Model, Scratch
from isotok.engine.steps.text cimport Text
from isotok.native.simd cimport Bytes


cdef class MergingModel(Model):
    cdef PairTable table
    cdef Merger merger
    cdef WholeWords whole_words

    cdef int split_all(self, Scratch scratch, Text text) except -1 nogil
    cdef int merge_pieces(self, BpeScratch scratch, Text text) except -1 nogil
    cdef int add_symbols(self, BpeScratch scratch, Bytes data, size_t size) except -1 nogil
