from libc.stdint cimport uint64_t

from isotok.native.buffers cimport Buffer

cdef int put_number(Buffer text, uint64_t number) except -1
cdef int put_score(Buffer text, double score) except -1
cdef int put_shortest(Buffer text, double score) except -1
cdef int put_fraction(Buffer text, uint64_t fraction, int bits) except -1
cdef bint put_other_digits(Buffer text, double score) except -1
