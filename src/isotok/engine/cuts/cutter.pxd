cimport cython
from libc.stdint cimport uint8_t, uint32_t

from isotok.engine.steps.chars cimport CharTable, value_of
from isotok.native.kernel cimport WINDOW, CutRules, Kernel
from isotok.native.simd cimport Bytes
from isotok.native.utf8 cimport is_continuation, previous_char

ctypedef struct Window:
    size_t chunk_count
    size_t next_start  # the piece's end, if this window was its last


@cython.final
cdef class Cutter:
    cdef readonly bint has_cuts
    cdef CharTable table
    cdef CutRules rules
    cdef Kernel kernel


cdef inline bint has_cut(Cutter cutter, uint32_t before, uint32_t after) noexcept nogil:
    """Whether there is a cut between two characters, whatever follows."""
    if not cutter.has_cuts:
        return False
    cdef uint32_t rules = value_of(cutter.table, before) & (value_of(cutter.table, after) >> 8)
    return (rules & cutter.rules.for_pairs) != 0


cdef inline Window cut_window(
    Cutter cutter, Bytes data, size_t start, size_t end, uint32_t* ends, uint8_t* marks
) noexcept nogil:
    """Lists the ends of the chunks in one window of a piece: at most WINDOW, and SPARE_PLACES.

    `marks` has a byte for each of the text's, and slack.
    """
    cdef size_t count = 0, stop = end
    if cutter.has_cuts:
        stop = min(end, start + WINDOW)
        while stop < end and is_continuation(data[stop]):
            stop -= 1
        count = cutter.kernel.find_cuts(&cutter.rules, data, start, stop, ends, marks)
    if stop < end:  # windows share a character, so that no place is left out
        return Window(count, previous_char(data, stop))
    ends[count] = end
    return Window(count + 1, end)
