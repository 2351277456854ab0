cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from isotok.native.buffers cimport Buffer, Table
from isotok.native.hashing cimport first_bytes, hash_bytes, place_in, scatter
from isotok.native.ids cimport NO_TOKEN
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Slice, Strings, string_at

cdef enum:
    SHORT_TOKEN = 64  # characters

ctypedef uint8_t ShortText[4 * SHORT_TOKEN + 8]

ctypedef struct Entry:
    uint64_t key  # zero in a free slot
    uint32_t id
    uint32_t number  # of the token in `strings`


@cython.final
cdef class Vocabulary:
    cdef Strings strings
    cdef Buffer ids, scores
    cdef readonly bint has_scores
    cdef size_t id_limit, longest
    cdef Table table
    cdef uint32_t capacity
    cdef dict ids_by_token
    cdef list entries
    cdef list tokens_by_id
    cdef tuple last_json

    cdef int add_scored(self, object entries) except -1
    cdef int add_id(self, uint32_t id) except -1
    cdef bint index(self) except -1
    cdef uint32_t find(self, str token) except? 0
    cdef bint has_shared_ids(self) except -1
    cpdef list by_id(self)


cdef Vocabulary vocabulary_of(object spec, size_t highest_id)


cdef inline uint32_t* ids_of(Vocabulary vocabulary) noexcept nogil:
    return <uint32_t*>vocabulary.ids.data


cdef inline uint64_t key_of(Bytes data, size_t size) noexcept nogil:
    """A short token is its own key. A longer one's hash has the top bit set."""
    if size < 8:
        return first_bytes(data, size) | <uint64_t>(size + 1) << 56
    return hash_bytes(data, size) | 1ULL << 63


cdef inline Entry* home_of(Vocabulary vocabulary, uint64_t key) noexcept nogil:
    return <Entry*>vocabulary.table.data + place_in(scatter(key ^ key >> 29), vocabulary.capacity)


cdef inline Entry* entry_for(
    Vocabulary vocabulary, uint64_t key, Bytes data, size_t size
) noexcept nogil:
    """The token's entry, or the free one where it would go."""
    cdef Entry* first = <Entry*>vocabulary.table.data
    cdef Entry* entry = home_of(vocabulary, key)
    cdef Slice token
    while entry.key:
        if entry.key == key:
            if size < 8:
                break
            token = string_at(vocabulary.strings, entry.number)
            if token.size == size and not memcmp(token.data, data, size):
                break
        entry = entry + 1 if entry + 1 < first + vocabulary.capacity else first
    return entry


cdef inline uint32_t id_of(Vocabulary vocabulary, Bytes data, size_t size) noexcept nogil:
    if size > vocabulary.longest:
        return NO_TOKEN
    cdef Entry* entry = entry_for(vocabulary, key_of(data, size), data, size)
    return entry.id if entry.key else NO_TOKEN
