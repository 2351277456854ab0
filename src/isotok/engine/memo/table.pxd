cimport cython
from libc.stdint cimport int64_t, uint32_t

from isotok.engine.memo.entries cimport LONGEST_INLINE, Spilled, Value
from isotok.engine.memo.inline cimport InlineTable
from isotok.engine.memo.misses cimport Misses
from isotok.engine.memo.spilled cimport SpilledTable
from isotok.engine.models.model cimport Token
from isotok.native.buffers cimport Table
from isotok.native.simd cimport Bytes

cdef enum:
    LONGEST_COMMON = 32
    FIRST_CJK_LEAD = 0xE3
    # A writer holds the lock for a few microseconds, and this many tries take about as long.
    LOCK_TRIES = 20000

ctypedef Token InlineTokens[3]


@cython.final
cdef class Memo:
    cdef InlineTable inline_table
    cdef SpilledTable spilled_table
    cdef Table seen
    cdef int seen_shift
    cdef size_t seen_count, seen_bytes, users
    cdef int64_t writing_lock

    cdef bint is_full(self) noexcept
    cdef void make_room(self) noexcept
    cdef void remember(self, Bytes data, const Misses* misses, const Token* tokens) noexcept nogil
    cdef void store_new(self, Bytes data, const Misses* misses, const Token* tokens) noexcept nogil
    cdef void note_seen(self, uint32_t hashed) noexcept nogil


cdef Value value_of(const Token* tokens, size_t count) noexcept nogil
cdef Value value_of_spilled(const Spilled* entry) noexcept nogil


cdef inline bint is_rare(Bytes text, size_t size) noexcept nogil:
    """Whether a chunk is long, or is of some length in a script that has no spaces."""
    cdef bint ends_in_cjk = text[max(size, <size_t>3) - 3] >= FIRST_CJK_LEAD
    return (size > LONGEST_COMMON) | ((size > LONGEST_INLINE) & ends_in_cjk)


cdef inline bint was_seen(Memo memo, uint32_t hashed) noexcept nogil:
    """Guesses whether a rare chunk has come by lately."""
    cdef size_t bit = hashed >> memo.seen_shift
    return (memo.seen.data[bit // 8] >> (bit % 8)) & 1
