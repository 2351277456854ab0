cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.engine.steps.chars cimport CharTable, value_of
from isotok.native.buffers cimport Table
from isotok.native.hashing cimport scatter

cdef enum:
    PAIR_BITS = 16


@cython.final
cdef class Separation:
    cdef CharTable not_before, not_after
    cdef Table pairs


cdef inline size_t pair_place(uint64_t before, uint64_t after) noexcept nogil:
    return scatter((before << 21) | after) >> (64 - PAIR_BITS)


cdef inline bint separates(Separation separation, uint32_t before, uint32_t after) noexcept nogil:
    if separation.not_before is not None and value_of(separation.not_before, before):
        return False
    if separation.not_after is not None and value_of(separation.not_after, after):
        return False
    return not separation.pairs.data or not separation.pairs.data[pair_place(before, after)]
