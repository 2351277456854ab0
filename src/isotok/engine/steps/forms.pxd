from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.engine.steps.chars cimport CharTable
from isotok.engine.steps.rewriter cimport Edit, Rewriter
from isotok.native.strings cimport Strings
from isotok.engine.steps.text cimport Text

cdef enum:
    # The bits of a character's entry in `active`.
    CLASS_BITS = 0xFF
    CHANGES = 0x100
    COMBINES = 0x200
    # Hangul syllables are computed from their leading, vowel and trailing letters.
    SYLLABLES = 0xAC00
    SYLLABLE_COUNT = 11172
    LEADS = 0x1100
    LEAD_COUNT = 19
    VOWELS = 0x1161
    VOWEL_COUNT = 21
    TAILS = 0x11A7
    TAIL_COUNT = 28

ctypedef struct Component:
    uint32_t combining_class
    uint32_t code
    int change

ctypedef uint32_t ClassStarts[CLASS_BITS + 2]


cdef class UnicodeForm(Rewriter):
    cdef bint composes
    cdef CharTable active, decomposition_numbers
    cdef Strings decompositions
    cdef Buffer pairs

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
    cdef int normalize_run(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
    cdef int decompose(self, Buffer components, uint32_t code) except -1 nogil
    cdef int add_component(self, Buffer components, uint32_t code, int change) except -1 nogil
    cdef size_t recompose(self, Component* components, size_t count) noexcept nogil
    cdef uint32_t composite(self, uint32_t first, uint32_t second) noexcept nogil


cdef void sort_marks(Component* marks, size_t count, Component* room) noexcept nogil
cdef int reorder(Buffer scratch) except -1 nogil
