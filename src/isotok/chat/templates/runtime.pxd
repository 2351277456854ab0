from isotok.chat.templates.budget cimport Budget
from isotok.chat.templates.text cimport Place

cdef class Run(Place):
    cdef readonly Budget budget
    cdef readonly tuple constants
    cdef object sandbox
    cdef dict stamps
    cdef list made

    cpdef object visit(self, object value, int outer)
    cdef int weigh(self, object value) except -1
