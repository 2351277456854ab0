from isotok.engine.steps.chars cimport CharTable
from isotok.engine.steps.charsmap cimport Charsmap
from isotok.engine.steps.rewriter cimport Edit, Rewriter
from isotok.engine.steps.text cimport Text


cdef class Precompiled(Rewriter):
    cdef Charsmap rules
    cdef CharTable active, kinds

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
    cdef bint apply_rule(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
