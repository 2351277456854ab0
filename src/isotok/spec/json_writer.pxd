cimport cython
from libc.stdint cimport uint8_t, uint64_t

from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Slice
from isotok.vocab.merges cimport Merges
from isotok.vocab.vocabulary cimport Vocabulary

cdef enum:
    PART_SIZE = 1 << 18
    # More than the brackets, margins and number of a table's entry.
    ENTRY_ROOM = 128


@cython.final
cdef class JsonWriter:
    cdef Buffer text
    cdef object write
    cdef bint pretty
    cdef size_t written

    cdef int flush(self, size_t size) except -1
    cdef inline uint8_t* room_for(self, size_t string_bytes) except NULL
    cdef inline void end_at(self, uint8_t* out) noexcept
    cdef inline uint8_t* after_margin(self, uint8_t* out, size_t depth) noexcept
    cdef inline uint8_t* after_opening(self, uint8_t* out, size_t index, size_t depth) noexcept
    cdef int put(self, bytes text) except -1
    cdef int put_line(self, bytes before, size_t depth, bytes after) except -1
    cdef int put_string(self, str text) except -1
    cdef int put_value(self, object value, size_t depth) except -1
    cdef int put_vocabulary(self, Vocabulary vocabulary, size_t depth) except -1
    cdef int put_ids(self, Vocabulary vocabulary, size_t depth) except -1
    cdef int put_scores(self, Vocabulary vocabulary, size_t depth) except -1
    cdef int put_merges(self, Merges merges, size_t depth) except -1


cdef uint8_t* write_escape(uint8_t* out, uint8_t byte) noexcept
cdef inline bint may_need_escape(uint64_t eight) noexcept
cdef inline uint8_t* write_string(uint8_t* out, Slice string) noexcept
