from libc.stdint cimport uint8_t, uint32_t

from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Slice

cdef enum:
    SIZE_BITS = 0x0F
    LONG = 0x10
    FALLBACK = 0x20
    SPECIAL = 0x40
    ABSENT = 0x80
    CELL_SIZE = 16
    BLOCK_SIZE = 128

cdef struct Cell:
    uint8_t data[15]
    uint8_t tag

ctypedef Cell Block[BLOCK_SIZE]

cdef struct Ending:
    uint32_t state
    uint32_t recent
    bint in_run
    bint spoiled

cdef bint fill_cell(Cell* cell, bytes piece) except -1
cdef Slice cell_bytes(const Cell* cell) noexcept nogil
cdef void follow(Ending* ending, const Cell* cell, bint whole_runs) noexcept nogil
cdef bint is_broken(const Ending* ending) noexcept nogil
cdef bint is_valid(const uint8_t* data, Py_ssize_t size) noexcept nogil
cdef void close_run(Buffer buffer, Py_ssize_t run) noexcept nogil
cdef uint8_t* copy_cell(uint8_t* target, const Cell* cell, uint8_t tag) noexcept nogil
cdef Py_ssize_t write_piece(Buffer buffer, Py_ssize_t run, const Cell* cell) except -1 nogil
cdef Py_ssize_t write_pieces(
    Buffer buffer,
    Py_ssize_t run,
    const Cell* cells,
    size_t limit,
    const uint32_t* ids,
    Py_ssize_t count,
    int silent,
    bint checks_runs,
) except -1 nogil
cdef str written_text(Buffer buffer, Py_ssize_t run)
