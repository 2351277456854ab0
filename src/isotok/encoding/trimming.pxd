from libc.stdint cimport uint32_t

ctypedef struct Margins:
    uint32_t leading
    uint32_t trailing

cdef Margins margins_of(str token) except *
cdef void trim_span(uint32_t* span, Margins margins, bint is_first, bint add_prefix_space) noexcept
