from libc.stdint cimport int64_t, uint32_t, uint64_t

from isotok.native.buffers cimport Buffer, Table
from isotok.native.threads cimport Job
from isotok.training.unigram.substrings cimport LONGEST_STRETCH, Stretch

cdef enum:
    # How many stretches a thread takes at a time.
    TASK_SIZE = 64

ctypedef struct ScoredPiece:
    double probability
    uint32_t parent  # the longest piece that this one starts with, or 0
    uint32_t length

# A piece at one place of a stretch.
ctypedef struct Edge:
    double weight  # of all ways from its start to the stretch's end that begin with it
    uint32_t piece
    unsigned short start
    unsigned short end

ctypedef struct Sums:
    double onward[LONGEST_STRETCH + 1]  # the probability of the rest of the stretch, scaled
    double inverse[LONGEST_STRETCH + 1]  # of that, at the scale of the edges that start there
    double arrivals[LONGEST_STRETCH + 1]  # how often a piece is expected to start there


cdef class Lattice(Job):
    cdef Table longest, sums, edges, expected
    cdef Buffer stretches
    cdef const ScoredPiece* pieces
    cdef size_t size, piece_count, longest_piece, threads
    cdef double unit
    cdef int64_t next_ticket

    cdef int run(self, size_t thread) except -1 nogil
    cdef size_t sum_backward(self, Stretch stretch, Sums* sums, Edge* edges) noexcept nogil
    cdef double best_split(self, size_t place, size_t length, double* best) noexcept nogil


cdef void flow_forward(
    Sums* sums, const Edge* edges, size_t count, uint64_t* expected) noexcept nogil
