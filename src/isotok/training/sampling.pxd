cimport cython
from libc.stdint cimport uint64_t

from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes
from isotok.training.rounds cimport Round

cdef enum:
    # In bytes.
    PASSAGE = 1024
    # How far a passage's edge moves to reach a space.
    REACH = 64
    # The corpus's passage with this number is always held out, so that a small one has a sample.
    SURE_PASSAGE = 8


@cython.final
cdef class Sampler:
    cdef readonly list sample
    cdef readonly size_t trained_size
    cdef uint64_t period, phase, position, passages_seen
    cdef Py_ssize_t room
    cdef Buffer opening

    cdef int begin_text(self, Bytes data, size_t size) except -1
    cdef int add_row(self, Round texts, Bytes data, size_t size, size_t kind) except -1


cdef size_t edge_near(Bytes data, size_t size, Py_ssize_t at) noexcept
