cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.api.plan cimport Frame, Plan, Slot

cdef struct Side:
    Py_ssize_t kept
    Py_ssize_t cut
    uint64_t seed

cdef enum Field:
    TYPE_IDS
    SPECIAL_TOKENS_MASK
    ATTENTION_MASK

@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Encoding:
    cdef bint is_framed
    cdef Plan plan
    cdef Frame frame
    cdef object first, second
    cdef bytes first_ids, second_ids, first_spans
    cdef Side sides[2]
    cdef Py_ssize_t unpadded, length
    cdef object traced, built, index
    cdef Py_ssize_t padded_length

    cdef int truncate_to_plan(self) except -1
    cdef void pad_to(self, Py_ssize_t length) noexcept
    cdef const uint32_t* kept_ids(self, int sequence) noexcept
    cdef void write_ids(self, uint32_t* target) noexcept
    cdef list uniform_field(self, Field field)
    cdef list traced_field(self, str name)
    cdef list slot_offsets(self, Slot slot)
    cdef object sources(self)
    cdef object layout(self)
    cdef object lookups(self)
    cdef void become(self, layout) noexcept

cdef uint32_t* id_pointer(bytes ids) noexcept
cdef int fill(list values, Py_ssize_t start, Py_ssize_t count, value) except -1
cdef Encoding start_encoding(Plan plan, first, second, uint64_t seed)
cpdef Encoding from_layout(layout)
