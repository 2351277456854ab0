cimport cython
from libc.stdint cimport uint64_t

from isotok.engine.memo.chunk_encoder cimport ChunkEncoder
from isotok.engine.memo.worker cimport Worker
from isotok.engine.models.model cimport Model
from isotok.engine.steps.step cimport Chain
from isotok.native.strings cimport Units

cdef enum:
    # In characters. Below this, releasing the GIL costs more than it gives.
    BRIEF = 2048

# How much is wanted of each token. Each includes those before it.
cdef enum Fields:
    IDS
    SPANS
    WORDS

ctypedef struct Request:
    int matching
    uint64_t seed
    Fields fields


@cython.final
cdef class WorkerEncoder:
    cdef Model model
    cdef Chain first_steps, all_steps
    cdef ChunkEncoder chunks
    cdef bint needs_tracking, can_join, chunks_tell_words, pieces_are_words

    cdef bint needs_trace(self, Fields fields) noexcept nogil
    cdef bint add_text(self, Worker worker, Units units, bint continues, Request request) except -1 nogil
    cdef bint add_loaded(self, Worker worker, Request request) except -1 nogil
