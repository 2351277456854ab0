cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Table
from isotok.native.hashing cimport place_in, scatter
from isotok.native.simd cimport prefetch

ctypedef struct Counter:
    uint64_t key  # zero in a free slot
    uint64_t count
    # Zero at first, and for the table's user to define.
    uint32_t size
    uint32_t number


@cython.final
cdef class Tally:
    cdef Table table, spare
    cdef Counter* entries
    cdef size_t capacity, used

    cdef int resize(self, size_t capacity) except -1 nogil


cdef inline uint64_t pair_key(uint32_t left, uint32_t right) noexcept nogil:
    """Never zero. Keys compare as their pairs do."""
    return (<uint64_t>left << 32 | right) + 1


cdef inline uint32_t left_of(uint64_t key) noexcept nogil:
    return (key - 1) >> 32


cdef inline uint32_t right_of(uint64_t key) noexcept nogil:
    return <uint32_t>(key - 1)


cdef inline Counter* home_of(Tally tally, uint64_t key) noexcept nogil:
    return tally.entries + place_in(scatter(key ^ key >> 23), tally.capacity)


cdef inline void prefetch_entry(Tally tally, uint64_t key) noexcept nogil:
    prefetch(home_of(tally, key))


cdef inline Counter* find_entry(Tally tally, uint64_t key) noexcept nogil:
    """The key's entry, or the free one where it would go, which holds only zeros."""
    cdef Counter* entry = home_of(tally, key)
    while entry.key != key and entry.key:
        entry += 1
        if entry == tally.entries + tally.capacity:
            entry = tally.entries
    return entry


cdef inline Counter* add_entry(Tally tally, uint64_t key) except NULL nogil:
    """The key's entry, which is made if need be. That can move all others."""
    cdef Counter* entry = find_entry(tally, key)
    if entry.key:
        return entry
    if 5 * tally.used >= 3 * tally.capacity:
        tally.resize(2 * tally.capacity)
        entry = find_entry(tally, key)
    entry.key = key
    tally.used += 1
    return entry
