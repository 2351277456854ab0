cimport cython

from isotok.api.breaks cimport Break, Breaks
from isotok.api.estimates cimport Estimate

cdef enum:
    # The count of a chunk that is left to be counted with others.
    NOT_COUNTED = -1
    # After so many corrections of an estimate, a search settles for what fits, or halves its span.
    PATIENCE = 4
    # A text with at most so many characters for each token of the limit is likely to fit whole.
    SHORT_PER_TOKEN = 2

ctypedef struct Cut:
    Py_ssize_t start
    Py_ssize_t end
    Py_ssize_t count


@cython.final
cdef class Chunker:
    cdef object settings
    cdef str text
    cdef Breaks breaks
    cdef Estimate estimate
    cdef Py_ssize_t max_tokens, overlap, room
    cdef double margin
    cdef dict counts

    cpdef list chunks(self, bint counts_later)
    cdef Py_ssize_t count(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Cut next_cut(self, Py_ssize_t start, Py_ssize_t fresh, bint counts_later) except *
    cdef Py_ssize_t best_end(self, Py_ssize_t fresh, double goal, Py_ssize_t ceiling) noexcept
    cdef Break break_beyond(self, Py_ssize_t reach, int rank, double goal, Py_ssize_t ceiling) noexcept
    cdef Py_ssize_t overlap_start(self, Cut previous) except -1
    cdef Py_ssize_t first_start(self, Py_ssize_t earliest, Py_ssize_t end) noexcept


cdef object new_chunk(str text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t count)
