from libc.stdint cimport uint32_t

from isotok.engine.models.model cimport ByteIds, Model, Scratch
from isotok.engine.models.unigram.segments cimport SegmentBreaks
from isotok.native.simd cimport Bytes
from isotok.engine.steps.text cimport Text
from isotok.native.trie cimport Trie

cdef extern from *:
    # In a token's id: it is still a slot of the trie.
    const uint32_t IS_SLOT "0x80000000u"
    # SentencePiece starts its sums again once they pass this.
    const double REBASE_AT "100000.0"

# A place between two characters, with the best path that ends there.
ctypedef struct Place:
    double score
    uint32_t previous  # the place where the path's last token starts; NO_TOKEN if not reached
    uint32_t slot  # that token's in the trie; NO_TOKEN for an unknown character
    uint32_t offset
    uint32_t code  # of the next character

# The sum at the end of a path, and by how little any choice on the way was won. That is
# not watched if it starts as zero.
ctypedef struct Path:
    double score
    double closest


ctypedef double Two[2]

cdef class Unigram(Model):
    cdef Trie trie
    cdef ByteIds byte_ids
    cdef uint32_t unknown_id, unknown_slot
    cdef SegmentBreaks breaks
    cdef double unknown_score, largest_score, rounding, sum_limit
    cdef bint byte_fallback, float32_sums, is_native

    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cdef inline double plus(self, double score, double more) noexcept nogil
    cdef int add_foreign(
        self, Scratch scratch, Bytes data, size_t start, size_t end, Path* path) except -1 nogil
    cdef int add_path(
        self, Scratch scratch, Bytes data, size_t start, size_t end, Path* path) except -1 nogil
    cdef int finish(self, Scratch scratch, Text text) except -1 nogil
    cpdef str spell(self, uint32_t id, str source, bint is_first)
    cdef int find_best_paths(self, Place* places, size_t count, Path* path) except -1 nogil
    cdef int add_unknown(
        self, Scratch scratch, Bytes data, size_t start, size_t end) except -1 nogil
    cpdef uint32_t find(self, str token) except? 0


cdef inline bint offer(Place* place, double score, uint32_t previous, uint32_t slot, bint is_key) noexcept nogil
cdef void rebase(Place* places, size_t start, size_t reached) noexcept nogil
