from isotok.chat.templates.budget cimport Budget
from isotok.chat.templates.text cimport WriterContext

cdef class TemplateRun(WriterContext):
    cdef readonly Budget budget
    cdef readonly tuple constants
    cdef object sandbox
    cdef dict stamps
    cdef list made

    cdef int weigh(self, object value) except -1
