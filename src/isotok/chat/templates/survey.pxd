from libc.stdint cimport int64_t

from isotok.chat.templates.budget cimport Budget

cdef class Survey:
    cdef Budget budget
    cdef readonly int64_t size, items, depths
    cdef readonly bint has_typed, has_markup

    cdef int visit(self, object value, int depth) except -1
