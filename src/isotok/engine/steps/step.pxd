cimport cython
from cpython.object cimport PyObject

from isotok.native.buffers cimport Buffer
from isotok.engine.steps.text cimport Text


cdef class Step:
    cdef int apply(self, Text text) except -1 nogil


cdef class Splitter(Step):
    cdef int apply(self, Text text) except -1 nogil
    cdef int split(self, Text text, size_t start, size_t end) except -1 nogil


@cython.final
cdef class Chain:
    cdef readonly tuple steps
    cdef PyObject** items
    cdef size_t count


cdef inline int run_chain(Chain chain, Text text) except -1 nogil:
    cdef size_t i
    for i in range(chain.count):
        (<Step>chain.items[i]).apply(text)
    return 0
