from libc.stdint cimport uint64_t

from isotok.engine.memo.entries cimport LONGEST_INLINE, Key
from isotok.native.bits cimport select
from isotok.native.hashing cimport scatter
from isotok.native.simd cimport Bytes, load64

# By a text's size, with one item for all that are too long to be inline.
ctypedef Key BySize[LONGEST_INLINE + 2]

# ORed with 16 bytes of text, these give its key. A long text gets a key that is never stored.
cdef BySize PADDINGS
# Which of 16 bytes belong to the text.
cdef BySize MASKS

cdef void fill_tables() noexcept


cdef inline size_t size_class(size_t size) noexcept nogil:
    return min(size, <size_t>LONGEST_INLINE + 1)


cdef inline Key key_or_sketch(const Key* paddings, Bytes text, size_t size) noexcept nogil:
    """A short text's key. For a long one, something to hash: a mix of its ends and its middle."""
    cdef bint is_long = size > LONGEST_INLINE
    cdef size_t last = size - size_class(size)  # where a long text's last 16 bytes start
    cdef const Key* padding = paddings + size_class(size)
    cdef uint64_t low = load64(text), high = load64(text + 8)
    cdef uint64_t mix = scatter(scatter(low) + high)
    mix = scatter(mix + load64(text + last // 2 + 4))
    mix = scatter(mix + load64(text + last)) + load64(text + last + 8)
    return Key(select(is_long, mix, low | padding.low), select(is_long, size, high | padding.high))


cdef inline bint same_text(const Key* masks, Bytes first, Bytes second, size_t size) noexcept nogil:
    """Takes no branch for up to 32 bytes."""
    cdef const Key* mask = masks + size_class(size)
    cdef size_t at, last = size - size_class(size)
    cdef uint64_t low = load64(first) ^ load64(second)
    cdef uint64_t high = load64(first + 8) ^ load64(second + 8)
    low |= load64(first + last) ^ load64(second + last)
    high |= load64(first + last + 8) ^ load64(second + last + 8)
    for at in range(16, last, 8):
        low |= load64(first + at) ^ load64(second + at)
    return ((low & mask.low) | (high & mask.high)) == 0
