from isotok.native.simd cimport Bytes
from isotok.engine.steps.matcher cimport Matcher
from isotok.engine.steps.text cimport Span

ctypedef struct Region:
    int allocated
    int count
    int* starts
    int* ends

ctypedef Region* (*NewRegion)() noexcept nogil
ctypedef void (*FreeRegion)(Region*) noexcept nogil
ctypedef int (*Search)(void*, Bytes, size_t, size_t, Region*, unsigned int) noexcept nogil


cdef class Backtracker(Matcher):
    cdef object program
    cdef size_t regex, new_region, free_region, run

    cdef bint search(self, Bytes data, size_t size, size_t at, Span* found) except -1 nogil


cdef int give_up(int code) except -1 nogil
