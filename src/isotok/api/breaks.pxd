cimport cython

from isotok.engine.steps.chars cimport CharTable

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
    cdef Py_ssize_t end
    cdef CharTable kinds, clusters

    cdef int kind(self, Py_ssize_t at) noexcept
    cdef Py_ssize_t skip_space(self, Py_ssize_t at) noexcept
    cdef Py_ssize_t trim_space(self, Py_ssize_t at) noexcept
    cdef int rank(self, Py_ssize_t at) noexcept
    cdef int rank_of_space(self, Py_ssize_t at) noexcept
    cdef int kind_before_closers(self, Py_ssize_t at) noexcept
    cdef bint is_in_cluster(self, Py_ssize_t at) noexcept
    cdef Break last_best(self, Py_ssize_t low, Py_ssize_t high, int least, int enough) noexcept
    cdef Break first_best(self, Py_ssize_t low, Py_ssize_t high, int enough) noexcept
