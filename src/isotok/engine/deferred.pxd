cimport cython
from libc.stdint cimport uint16_t, uint32_t

from isotok.engine.buffers cimport reserve
from isotok.engine.memo cimport Key, Slot
from isotok.engine.models.model cimport Model
from isotok.engine.steps.step cimport Chain
from isotok.engine.worker cimport Worker

cdef enum:
    # Resolving is due after this many chunks, or this many bytes of known ids.
    ENOUGH_CHUNKS = 256
    ENOUGH_BYTES = 1 << 15
    RECENT_BITS = 11

ctypedef struct Chunk:
    uint32_t start
    uint32_t size
    uint32_t known_before  # how much of `known_ids` comes before it, in words
    uint32_t twin  # the first equal chunk among these, which may be itself
    uint32_t first_token
    uint32_t token_count
    Key key
    size_t line
    Slot* slot


@cython.final
cdef class Resolver:
    cdef readonly Chain steps
    cdef readonly Model model

    cdef int resolve(self, Worker worker, bint as_spans) except -1 nogil
    cdef int look_up(self, Worker worker, Chunk* chunks, size_t count) except -1 nogil
    cdef int work_out(self, Worker worker, Chunk* chunks) except -1 nogil


cdef uint32_t* copy_words(uint32_t* out, const uint32_t* words, size_t count) noexcept nogil
cdef int write_out(Worker worker, const Chunk* chunks, size_t count, bint as_spans) except -1 nogil


cdef inline Chunk* room_for_chunks(Worker worker, size_t count) except NULL nogil:
    return <Chunk*>reserve(worker.deferred, count * sizeof(Chunk))


cdef inline bint is_due(Worker worker) noexcept nogil:
    return (
        worker.deferred.size >= ENOUGH_CHUNKS * sizeof(Chunk)
        or worker.known_ids.size >= ENOUGH_BYTES
    )
