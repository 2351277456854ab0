cimport cython
from libc.stdint cimport uint8_t, uint32_t

from isotok.vocab.merges cimport Merges
from isotok.vocab.vocabulary cimport Vocabulary
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Strings

cdef enum:
    LONG_STRING = 4096


@cython.final
cdef class Scanner:
    cdef bytes content
    cdef Bytes start, at, end

    cdef list find_tables(self)
    cdef void skip_string(self) noexcept
    cdef Vocabulary read_vocabulary(self)
    cdef bint read_id(self, Vocabulary vocabulary) except -1
    cdef bint read_score(self, Vocabulary vocabulary) except -1
    cdef Merges read_merges(self)
    cdef bint read_line(self, Strings parts) except -1
    cdef bint read_token(self, Strings strings) except -1
    cdef bint read_string(self, Strings strings) noexcept
    cdef uint32_t read_escape(self) noexcept
    cdef uint32_t read_hex(self) noexcept
    cdef inline bint skip_whole_number(self) noexcept
    cdef inline bint skip_digits(self) noexcept
    cdef inline uint8_t peek(self) noexcept
    cdef inline bint take(self, uint8_t byte) noexcept


cdef bint is_plain(Bytes text, size_t size) noexcept


cdef inline bint is_digit(uint8_t byte) noexcept:
    return 48 <= byte <= 57
