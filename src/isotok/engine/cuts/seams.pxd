cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

from isotok.engine.cuts.cutter cimport Cutter
from isotok.engine.steps.separation cimport Separation
from isotok.engine.steps.step cimport Chain, Step
from isotok.engine.steps.text cimport Text
from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Units

cpdef enum:
    # In characters, on each side of a seam.
    CONTEXT = 16

cdef enum:
    # How far to look, and how many places to try, before giving up on one stretch of text.
    REACH = 512
    TRIES = 32
    # In a text's units: about how far apart the seams between its sections are.
    SECTION = 1 << 14

ctypedef struct Range:
    size_t start
    size_t end


@cython.final
cdef class SeamScratch:
    cdef Text text
    cdef Buffer nearby, left, right


@cython.final
cdef class Seams:
    cdef readonly bint are_possible
    cdef Cutter cutter
    cdef Chain steps
    cdef tuple separations
    cdef PyObject** separation_items

    cdef size_t section_count(self, size_t size) noexcept nogil
    cdef int find_section(
        self, SeamScratch scratch, Units text, size_t number, int matching, Range* section
    ) except -1 nogil
    cdef Py_ssize_t find(
        self, SeamScratch scratch, Units text, size_t at, int matching) except -1 nogil
    cdef bint is_seam(self, SeamScratch scratch, size_t place, int matching) except -1 nogil


cdef Py_ssize_t load_nearby(SeamScratch scratch, Units text, size_t at) except -2 nogil
cdef uint32_t last_char(Buffer side) noexcept nogil
cdef Range trusted_part(Separation separation, Buffer side, bint is_left) noexcept nogil
cdef bint pass_through(
    Step step, Separation separation, Text text, Buffer side, bint is_left) except -1 nogil
cdef bint keeps_seam(Step step, Separation separation, SeamScratch scratch) except -1 nogil
