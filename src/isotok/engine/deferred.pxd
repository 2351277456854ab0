cimport cython
from libc.stdint cimport uint16_t, uint32_t

from isotok.engine.buffers cimport reserve
from isotok.engine.memo cimport PADDINGS, Key, Memo, is_doubtful, key_for, line_of, seen_byte
from isotok.engine.models.model cimport Model
from isotok.engine.native cimport Bytes, prefetch
from isotok.engine.steps.step cimport Chain
from isotok.engine.worker cimport Worker

cdef enum:
    # Resolving is due after this many chunks, or this many bytes of known ids.
    ENOUGH_CHUNKS = 256
    ENOUGH_BYTES = 1 << 15
    RECENT_BITS = 11

ctypedef struct Chunk:
    Key key
    uint32_t start
    uint32_t size
    uint32_t known_before  # how much of `known_ids` comes before it, in words
    uint32_t line
    uint32_t slot  # one more than its number, or zero
    bint is_wanted  # in the memo; a doubtful chunk is only if it has been seen
    uint32_t plain_size  # if the steps only leave so many of its last bytes; or zero
    uint32_t twin  # the first equal chunk among these, which may be itself
    uint32_t first_token
    uint32_t token_count
    size_t place  # of its first id in the result
    const uint32_t* ids
    uint32_t inline_ids[4]

# The numbers of the chunks that the memo has, and of the first of each kind that it lacks.
ctypedef struct Sorted:
    uint32_t* found
    uint32_t* unknown
    size_t found_count
    size_t unknown_count


@cython.final
cdef class Resolver:
    cdef readonly Chain steps
    cdef readonly Model model

    cdef int resolve(self, Worker worker, bint as_spans) except -1 nogil
    cdef int gather_unknown(self, Worker worker, Chunk* chunks, Sorted* kinds) except -1 nogil
    cdef int work_out(self, Worker worker, Chunk* chunks) except -1 nogil


cdef int look_up(Worker worker, Chunk* chunks, size_t count, Sorted* kinds) except -1 nogil
cdef int remember(Worker worker, Chunk* chunks, const Sorted* kinds) except -1 nogil
cdef void copy_words(uint32_t* out, const uint32_t* words, size_t count) noexcept nogil
cdef void copy_spans(Worker worker, uint32_t* out, const Chunk* chunk, size_t start) noexcept nogil
cdef int write_out(Worker worker, Chunk* chunks, size_t count, bint as_spans) except -1 nogil


cdef inline void defer(
    Worker worker, Chunk* chunk, size_t start, size_t size, size_t known_before
) noexcept nogil:
    """Starts to fetch what the lookup will read."""
    cdef Bytes text = worker.text.data + start
    cdef Key key = key_for(PADDINGS, text, size)
    cdef size_t line = line_of(key, worker.memo.shift)
    cdef size_t is_wanted = not is_doubtful(text, size)
    chunk.key, chunk.line, chunk.is_wanted = key, line, is_wanted
    chunk.start, chunk.size, chunk.known_before = start, size, known_before
    prefetch(worker.memo.slots + (line & -is_wanted))
    prefetch(worker.memo.slots + (line & -is_wanted ^ 2))
    prefetch(seen_byte(worker.memo, Key(key.low & is_wanted - 1, 0)))


cdef inline Chunk* room_for_chunks(Worker worker, size_t count) except NULL nogil:
    return <Chunk*>reserve(worker.deferred, count * sizeof(Chunk))


cdef inline bint is_due(Worker worker) noexcept nogil:
    return (
        worker.deferred.size >= ENOUGH_CHUNKS * sizeof(Chunk)
        or worker.known_ids.size >= ENOUGH_BYTES
    )
