from isotok.engine.steps.step cimport Step
from isotok.engine.steps.text cimport Text

cdef Py_ssize_t find_seam(object plan, Text scratch, object text, Py_ssize_t at) except -1
cdef bint is_seam(object plan, Text scratch, str left, str right) except -1
cdef str after_first_gap(Step step, str text)
cdef str before_last_gap(Step step, str text)
cdef str through(Step step, Text scratch, str middle)
