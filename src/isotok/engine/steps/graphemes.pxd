from isotok.engine.steps.chars cimport CharTable
from isotok.native.simd cimport Bytes

# The values of the "grapheme" table.
cdef enum:
    OTHER, CR, LF, CONTROL, EXTEND, ZWJ, REGIONAL, PREPEND, SPACING_MARK, L, V, T, LV, LVT
    PICTOGRAPH, CONSONANT, LINKER, NON_JOINING_EXTEND

cdef bint is_extend(int kind) noexcept nogil
cdef bint may_join(int kind) noexcept nogil
cdef bint always_joins(int before, int after) noexcept nogil
cdef size_t grapheme_end(CharTable kinds, Bytes data, size_t at, size_t end) noexcept nogil
