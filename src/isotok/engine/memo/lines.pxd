from libc.stdint cimport int64_t, uint8_t, uint32_t

from isotok.native.atomics cimport read_published

cdef extern from *:
    # Every byte of a free place is 0xFE, which neither UTF-8 nor a key's padding has.
    const int64_t FREE "(int64_t)0xFEFEFEFEFEFEFEFEULL"

cdef enum:
    LINE = 64
    MOST_LEVELS = 16
    # In bytes of the next level: so much is filled at least, and so much for each missed chunk.
    SMALLEST_STEP = 1 << 16
    STEP_PER_MISS = 1 << 11

# One size of a table. The top bits of a hash are the number of its line.
ctypedef struct Level:
    uint8_t* lines
    void* allocation
    size_t count
    int shift


cdef class LineTable:
    cdef Level levels[MOST_LEVELS]
    cdef int64_t level, top, is_crowded, growing_lock
    cdef size_t moved

    cdef void clear(self) noexcept nogil
    cdef void grow_some(self, size_t misses) noexcept nogil
    cdef int move_line(self, const uint8_t* line, Level target) except -1 nogil


cdef bint allocate(Level* level) noexcept nogil


cdef inline Level current_level(LineTable table) noexcept nogil:
    return table.levels[read_published(&table.level)]


cdef inline uint8_t* line_for(Level level, uint32_t hashed) noexcept nogil:
    return level.lines + LINE * <size_t>(hashed >> level.shift)


cdef inline bint is_full(LineTable table) noexcept nogil:
    return table.is_crowded and table.level == table.top
