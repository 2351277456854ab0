cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from isotok.engine.buffers cimport Buffer
from isotok.engine.models.model cimport Scratch, Token
from isotok.engine.models.pairs cimport PairTable

cdef enum:
    # In place of a rank: no merge ever crosses here.
    CUT = 0x400000
    # The longest run that is merged by scanning.
    SHORT_RUN = 40

ctypedef uint32_t RunWords[SHORT_RUN + 2]
ctypedef uint8_t RunBytes[SHORT_RUN + 2]

ctypedef struct Link:
    uint32_t previous
    uint32_t next

ctypedef struct Candidate:
    uint64_t order  # priority above place
    uint32_t result


@cython.final
cdef class Merger:
    cdef PairTable table
    cdef Buffer priorities
    cdef float dropout
    cdef bint needs_queue

    cdef int merge(self, Scratch scratch, size_t first) except -1 nogil
    cdef size_t merge_by_scanning(self, const Token* run, size_t count, Token* out) noexcept nogil
    cdef Py_ssize_t merge_by_queue(
        self, Scratch scratch, Token* run, size_t count, Token* out) except -1 nogil
    cdef int offer(self, Buffer queue, uint32_t rank, uint32_t place) except -1 nogil


cdef int push(Buffer queue, Candidate candidate) except -1 nogil
cdef Candidate pop(Buffer queue) noexcept nogil
cdef float draw(Scratch scratch) noexcept nogil
