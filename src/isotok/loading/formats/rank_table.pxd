from libc.stdint cimport int64_t, uint32_t

from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes
from isotok.vocab.vocabulary cimport Vocabulary

cdef enum:
    HIGHEST_RANK = 0xFFFFFF

cdef bint is_blank(unsigned char byte) noexcept
cdef bint ends_field(unsigned char byte) noexcept
cdef int add_token(Vocabulary ranks, Bytes data, size_t size, int64_t rank) except -1
cdef Py_ssize_t read_base64(Bytes line, Buffer token) except -1
cdef Py_ssize_t read_line(Vocabulary ranks, Bytes line, Buffer token) except -1
