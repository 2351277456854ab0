from libc.stdint cimport uint8_t, uint32_t

from isotok.native.buffers cimport reserve
from isotok.engine.memo.table cimport Key
from isotok.engine.models.model cimport Model
from isotok.engine.steps.step cimport Chain
from isotok.engine.memo.worker cimport Worker

cdef enum:
    # Resolving is due after this many chunks, or this many bytes of known ids.
    ENOUGH_CHUNKS = 256
    ENOUGH_BYTES = 1 << 15
    RECENT_BITS = 11

ctypedef uint8_t ByteFlags[256]

ctypedef struct Chunk:
    uint32_t start
    uint32_t size
    uint32_t known_before  # how much of `known_ids` comes before it, in words
    # Whether it could be other than a plain word: 0 no, 1 only for its first byte, 2 yes.
    uint32_t doubt
    uint32_t slot  # one more than its number, or zero
    bint is_wanted  # in the memo; a doubtful chunk is only if it has been seen
    uint32_t twin  # the first equal chunk among these, which may be itself
    uint32_t first_token
    uint32_t token_count
    uint32_t inline_ids[3]
    const uint32_t* ids

# Each chunk's key and its hash. Then the numbers of the chunks that the memo has, and of the first
# of each kind that it lacks.
ctypedef struct Sorted:
    Key* keys
    uint32_t* hashes
    uint32_t* found
    uint32_t* unknown
    size_t found_count
    size_t unknown_count


cdef class Resolver:
    cdef readonly Chain steps, later_steps
    cdef readonly Model model
    cdef bint has_plain_words
    cdef ByteFlags dropped  # before a plain word

    cdef int resolve(self, Worker worker, bint with_spans) except -1 nogil
    cdef int look_up(self, Worker worker, Chunk* chunks, size_t count, Sorted* kinds) except -1 nogil
    cdef int gather_unknown(self, Worker worker, Chunk* chunks, Sorted* kinds) except -1 nogil
    cdef int work_out(self, Worker worker, Chunk* chunks) except -1 nogil


cdef int remember(Worker worker, Chunk* chunks, const Sorted* kinds) except -1 nogil
cdef void copy_words(uint32_t* out, const uint32_t* words, size_t count) noexcept nogil
cdef int write_ids(Worker worker, Chunk* chunks, size_t count) except -1 nogil
cdef int write_spans(Worker worker, const Chunk* chunks, size_t count) except -1 nogil


cdef inline Chunk* room_for_chunks(Worker worker, size_t count) except NULL nogil:
    return <Chunk*>reserve(worker.deferred, count * sizeof(Chunk))


cdef inline bint is_due(Worker worker) noexcept nogil:
    return (
        worker.deferred.size >= ENOUGH_CHUNKS * sizeof(Chunk)
        or worker.known_ids.size >= ENOUGH_BYTES
    )
