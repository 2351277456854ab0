cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.encoding.layout cimport Layout


@cython.final
@cython.no_gc
cdef class Bounds:
    cdef Py_ssize_t start, stop, words_stop
    cdef bytes packed
    cdef uint32_t* highest_end
    cdef uint32_t* lowest_start
    cdef uint32_t* highest_word

    cdef Py_ssize_t first_above(self, const uint32_t* highest, uint64_t value) noexcept


@cython.final
@cython.no_gc
cdef class Lookups:
    cdef bytes packed_spans, packed_words
    cdef const uint32_t* spans
    cdef const uint32_t* words
    cdef Py_ssize_t length
    cdef dict ranges, bounds

    cdef Bounds bounds_of(self, object sequence)
    cdef bint is_in_sequence(self, uint64_t token) except -1
    cdef object token_to_chars(self, uint64_t token)
    cdef object token_to_word(self, uint64_t token)
    cdef object word_to_tokens(self, uint32_t word, object sequence)
    cdef object word_to_chars(self, uint32_t word, object sequence)
    cdef object char_to_token(self, uint64_t position, object sequence)


cdef Lookups lookups_of(Layout layout)
cdef list sequence_ids(Layout layout)
cdef object token_to_sequence(dict ranges, Py_ssize_t length, uint64_t token)
