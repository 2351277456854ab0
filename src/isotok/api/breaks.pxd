cimport cython
from libc.stdint cimport uint32_t

from isotok.engine.steps.chars cimport CharTable, value_of

cdef extern from "Python.h":
    void* units_of "PyUnicode_DATA"(object text)
    int width_of "PyUnicode_KIND"(object text)
    uint32_t read_unit "PyUnicode_READ"(int width, void* units, Py_ssize_t at)

# How good a place is for a chunk to end, worst first.
cdef enum:
    NO_BREAK, IN_CLUSTER, IN_WORD, AFTER_SIGN, WORD, DOUBTFUL_SENTENCE, SENTENCE, LINE, PARAGRAPH
    TEXT_END

# The kinds of characters. The last three are white space.
cdef enum:
    LETTER, UNSPACED, SIGN, CLOSER, SEPARATOR, STOP, WIDE_STOP, SPACE, LINE_END, PARAGRAPH_END

ctypedef struct Break:
    Py_ssize_t place
    int rank


@cython.final
cdef class Breaks:
    cdef str text
    cdef void* units
    cdef int width
    cdef Py_ssize_t end
    cdef CharTable kinds, clusters

    cdef Py_ssize_t skip_space(self, Py_ssize_t at) noexcept
    cdef Py_ssize_t trim_space(self, Py_ssize_t at) noexcept
    cdef int rank(self, Py_ssize_t at) noexcept
    cdef int rank_of_space(self, Py_ssize_t at) noexcept
    cdef int kind_before_closers(self, Py_ssize_t at) noexcept
    cdef bint is_in_cluster(self, Py_ssize_t at) noexcept
    cdef Break last_line_end(self, Py_ssize_t low, Py_ssize_t high, int least) noexcept
    cdef Break last_best(self, Py_ssize_t low, Py_ssize_t high, int least) noexcept
    cdef Break last_reaching(self, Py_ssize_t low, Py_ssize_t high, int least) noexcept
    cdef Break first_best(self, Py_ssize_t low, Py_ssize_t high, int enough) noexcept


cdef inline uint32_t code_at(Breaks breaks, Py_ssize_t at) noexcept:
    return read_unit(breaks.width, breaks.units, at)


cdef inline int kind_at(Breaks breaks, Py_ssize_t at) noexcept:
    return value_of(breaks.kinds, code_at(breaks, at))
