from isotok.engine.steps.chars cimport CharTable
from isotok.engine.steps.step cimport Splitter
from isotok.engine.steps.text cimport Text


cdef class UnicodeScripts(Splitter):
    cdef CharTable scripts

    cdef int split(self, Text text, size_t start, size_t end) except -1 nogil


cdef class FixedLength(Splitter):
    cdef size_t length

    cdef int split(self, Text text, size_t start, size_t end) except -1 nogil
