cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.engine.models.model cimport Scratch
from isotok.native.buffers cimport Buffer, Table
from isotok.native.simd cimport prefetch
from isotok.training.tally cimport Tally
from isotok.training.words cimport Word, Words

cdef extern from *:
    # Set in a slot that holds its token's length, not an id.
    const uint32_t INSIDE "0x80000000U"

cdef enum:
    # In a slot between words.
    BREAK = 0x7FFFFFFF
    # A character's form is four times its code point, plus these.
    CONTINUES = 1
    ENDS = 2
    FORMS = 4 * 0x110000

# The words that end before `end`, and come after the last run's, all have this count.
ctypedef struct EqualCounts:
    uint64_t end
    uint64_t count


@cython.final
cdef class Census:
    cdef Words words
    cdef Table form_counts, form_ranks
    cdef Buffer forms
    cdef Tally slots_by_count

    cdef int add(self, const Word* word) except -1 nogil


@cython.final
cdef class Symbols:
    cdef Table table
    cdef uint32_t* slots
    cdef size_t size
    cdef Buffer runs
    cdef Tally next_slots
    cdef readonly object total

    cdef uint32_t* room_for(self, const Word* word, size_t length) noexcept nogil
    cdef int spell(self, const Word* word, const uint32_t* ids) except -1 nogil
    cdef int copy_tokens(
        self, const Word* word, size_t count, Scratch scratch, const uint32_t* lengths
    ) except -1 nogil
    cdef const EqualCounts* run_at(self, size_t at) noexcept nogil


cdef inline uint32_t form_of(uint32_t code, bint continues, bint ends) noexcept nogil:
    return 4 * code + CONTINUES * continues + ENDS * ends


cdef inline size_t after(const uint32_t* slots, size_t at) noexcept nogil:
    """Where the token ends that starts at `at`."""
    cdef uint32_t second = slots[at + 1]
    return at + (second - INSIDE if second >= INSIDE else 1)


cdef inline size_t before(const uint32_t* slots, size_t at) noexcept nogil:
    """Where the token starts that ends at `at`."""
    cdef uint32_t last = slots[at - 1]
    return at - (last - INSIDE if last >= INSIDE else 1)


cdef inline void prefetch_around(const uint32_t* slot) noexcept nogil:
    """The pair that starts here and its neighbours mostly lie in these two cache lines."""
    prefetch(<const void*>(<size_t>slot - 20))
    prefetch(<const void*>(<size_t>slot + 44))


cdef inline void put_token(uint32_t* slots, size_t start, size_t end, uint32_t id) noexcept nogil:
    slots[start + (end - start > 1)] = slots[end - 1] = INSIDE + (end - start)
    slots[start] = id
