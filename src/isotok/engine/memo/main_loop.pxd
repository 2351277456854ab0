# Built once for each instruction set.
from libc.stdint cimport uint32_t, uint64_t

from isotok.engine.cuts.cutter cimport Cutter
from isotok.engine.memo.entries cimport Value
from isotok.engine.memo.lines cimport Level
from isotok.engine.memo.lookup cimport Lookups
from isotok.engine.memo.resolver cimport Resolver
from isotok.engine.memo.worker cimport Worker
from isotok.engine.steps.text cimport Piece, Span
from isotok.native.kernel cimport SPARE_PLACES, WINDOW

cdef enum:
    ENOUGH_CHUNKS = 256

# A chunk that needs no lookup: an added token, or what lies between two pieces, which has none.
ctypedef struct Given:
    size_t number
    Value value
    Span span

# Chunks that follow each other, and wait to be looked up.
ctypedef struct Queue:
    size_t count
    size_t given_count
    uint32_t edges[ENOUGH_CHUNKS + WINDOW + 2 * SPARE_PLACES]
    Given given[ENOUGH_CHUNKS + 2]

ctypedef Lookups TwoBlocks[2]


cdef int encode(Cutter cutter, Resolver resolver, Worker worker, bint with_spans) except -1 nogil
cdef void add_given(Queue* queue, uint32_t end, const Piece* token) noexcept nogil
cdef size_t add_window(
    Queue* queue, Cutter cutter, Worker worker, size_t start, size_t end) noexcept nogil
cdef int empty_queue(Queue* queue, Resolver resolver, Worker worker, bint with_spans) except -1 nogil
cdef const Given* take_hits(
    Lookups* block, size_t first, const Given* given, Level table, Worker worker, bint with_spans
) except NULL nogil
cdef void note_misses(const Lookups* block, uint64_t missed, size_t hits, Worker worker) noexcept nogil
cdef int resolve_misses(Resolver resolver, Worker worker, bint with_spans) except -1 nogil
