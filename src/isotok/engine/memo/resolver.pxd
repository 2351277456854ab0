cimport cython
from libc.stdint cimport uint8_t, uint32_t

from isotok.engine.memo.misses cimport Misses
from isotok.engine.memo.worker cimport Worker
from isotok.engine.models.model cimport Model, Token
from isotok.engine.steps.step cimport Chain
from isotok.engine.steps.text cimport Piece, Text
from isotok.native.simd cimport Bytes

ctypedef uint8_t ByteFlags[256]


@cython.final
cdef class Resolver:
    cdef readonly Chain steps, later_steps
    cdef readonly Model model
    cdef bint has_plain_words
    cdef ByteFlags dropped  # before a plain word

    cdef int tokenize_new(self, Worker worker, bint with_spans) except -1 nogil
    cdef int make_pieces(self, Worker worker) except -1 nogil
    cdef int assign_tokens(self, Worker worker) except -1 nogil


cdef bint drop_twins(Bytes data, Misses* misses) noexcept nogil
cdef bint has_no_marks(Bytes marks, size_t start, size_t end) noexcept nogil
cdef bint place_in_chunk(
    Text text, const Piece* piece, uint32_t chunk_start, Token* tokens, size_t count) noexcept nogil
