from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes
from isotok.engine.steps.matcher cimport Matcher, Search

ctypedef struct Region:
    int allocated
    int count
    int* starts
    int* ends

ctypedef Region* (*NewRegion)() noexcept nogil
ctypedef void (*FreeRegion)(Region*) noexcept nogil
ctypedef int (*RunRegex)(void*, Bytes, size_t, size_t, Region*, unsigned int) noexcept nogil


cdef class Backtracker(Matcher):
    cdef object program
    cdef size_t regex, new_region, free_region, run

    cdef bint find(self, Search* search, size_t at, Buffer scratch) except -1 nogil


cdef int give_up(int code) except -1 nogil
