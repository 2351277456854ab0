from libc.stdint cimport int64_t, uint8_t, uint32_t

from isotok.engine.memo.entries cimport InlineLine, Key, Value
from isotok.engine.memo.lines cimport FREE, Level, LineTable, line_for

cdef enum:
    # In lines. From this size on, the next level costs more than many lookups among the spilled.
    LARGE = 1 << 17


cdef class InlineTable(LineTable):
    cdef size_t overflows
    cdef int64_t counted_level

    cdef bint store(self, Key key, uint32_t hashed, Value value) noexcept nogil
    cdef void count_overflows(self, size_t count) noexcept nogil
    cdef int move_line(self, const uint8_t* line, Level target) except -1 nogil


cdef bint put(Level level, Key key, uint32_t hashed, Value value) noexcept nogil


cdef inline bint has_free_way(Level level, uint32_t hashed) noexcept nogil:
    return <int64_t>(<InlineLine*>line_for(level, hashed)).keys[1].low == FREE
