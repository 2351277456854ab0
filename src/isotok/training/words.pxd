cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp

from isotok.native.buffers cimport Buffer, Table
from isotok.native.hashing cimport first_bytes, place_in
from isotok.native.simd cimport Bytes, load64, prefetch

cdef enum:
    HEADER_SIZE = 12
    ALIGNMENT = 8

# Its UTF-8 follows, and the next word starts at the next multiple of ALIGNMENT.
ctypedef struct Word:
    uint64_t count
    uint32_t size

ctypedef struct WordSlot:
    uint32_t tag  # the high half of the word's hash, made odd; zero in a free slot
    uint32_t place  # of the word, in units of ALIGNMENT


@cython.final
cdef class Words:
    cdef Buffer records
    cdef size_t count


@cython.final
cdef class WordTable:
    cdef Words words
    cdef Table table
    cdef WordSlot* slots
    cdef uint32_t capacity

    cdef int insert(
        self, WordSlot* slot, uint32_t tag, Bytes text, size_t size, uint64_t count
    ) except -1 nogil
    cdef int resize(self, size_t capacity) except -1 nogil
    cdef void clear(self) noexcept nogil


cdef inline Bytes word_text(const Word* word) noexcept nogil:
    return <Bytes>word + HEADER_SIZE


cdef inline size_t record_size(size_t text_size) noexcept nogil:
    return (HEADER_SIZE + text_size + ALIGNMENT - 1) // ALIGNMENT * ALIGNMENT


cdef inline Word* first_word(Words words) noexcept nogil:
    return <Word*>words.records.data


cdef inline Word* next_word(const Word* word) noexcept nogil:
    return <Word*>(<Bytes>word + record_size(word.size))


cdef inline bint has_text(const Word* word, Bytes text, size_t size) noexcept nogil:
    if word.size != size:
        return False
    if size < 8:
        return first_bytes(word_text(word), size) == first_bytes(text, size)
    if size <= 16:  # two loads that may overlap are quicker than a call
        return (load64(word_text(word)) == load64(text)) & (
            load64(word_text(word) + size - 8) == load64(text + size - 8)
        )
    return not memcmp(word_text(word), text, size)


cdef inline uint32_t tag_of(uint64_t hashed) noexcept nogil:
    return hashed >> 32 | 1


cdef inline size_t home_of(WordTable table, uint32_t tag) noexcept nogil:
    return place_in(<uint64_t>tag << 32, table.capacity)


cdef inline void prefetch_word(WordTable table, uint64_t hashed) noexcept nogil:
    prefetch(table.slots + home_of(table, tag_of(hashed)))


cdef inline int count_word(
    WordTable table, uint64_t hashed, Bytes text, size_t size, uint64_t count
) except -1 nogil:
    cdef uint32_t tag = tag_of(hashed)
    cdef size_t at = home_of(table, tag)
    cdef Word* word
    while table.slots[at].tag:
        if table.slots[at].tag == tag:
            word = <Word*>(table.words.records.data + <size_t>table.slots[at].place * ALIGNMENT)
            if has_text(word, text, size):
                word.count += count
                return 0
        at = at + 1 if at + 1 < table.capacity else 0
    return table.insert(table.slots + at, tag, text, size, count)
