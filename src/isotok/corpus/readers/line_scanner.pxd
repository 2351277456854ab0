# Built once for each instruction set.
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes

cdef enum:
    # How far the scanner may read and write past the end.
    OVERRUN = 128
    DEEPEST = 64

ctypedef uint8_t ByteTable[256]


@cython.final
cdef class LineScanner:
    cdef Bytes data, field, field_end
    cdef uint8_t* start
    cdef uint8_t* out
    cdef uint32_t* next_stop
    cdef size_t string_size
    cdef bint is_found, is_all_utf8
    cdef int64_t line
    cdef Buffer stops, offsets, lines

    cdef Bytes take_lines(self, Bytes at, Bytes end) except NULL nogil
    cdef int end_text(self) except -1 nogil
    cdef Bytes after_object(self, Bytes at, Bytes path, int depth) noexcept nogil
    cdef Bytes after_array(self, Bytes at, int depth) noexcept nogil
    cdef Bytes after_value(self, Bytes at, int depth) noexcept nogil
    cdef Bytes after_string(self, Bytes at) noexcept nogil


cdef int list_stops(Bytes data, size_t size, Buffer stops) except -1 nogil
cdef uint32_t pair_value(uint32_t high, Bytes escape) noexcept nogil
cdef uint32_t hex_value(Bytes four) noexcept nogil
cdef Bytes after_blanks(Bytes at) noexcept nogil
cdef Bytes after_digits(Bytes at) noexcept nogil
cdef Bytes after_number(Bytes at) noexcept nogil
cdef Bytes after_word(Bytes at, const char* word, size_t size) noexcept nogil
