cimport cython
from libc.stdint cimport uint32_t

from isotok.decoding.pieces cimport Cell
from isotok.native.buffers cimport Buffer, Table

@cython.final
cdef class PieceTable:
    cdef Table memory, first_cells
    cdef Cell* cells
    cdef Py_ssize_t size
    cdef Buffer spare
    cdef list tokens
    cdef list long_pieces
    cdef tuple head
    cdef tuple after_fallback
    cdef bint byte_level
    cdef bint byte_fallback
    cdef bint first_differs
    cdef bint last_differs
    cdef bint runs_are_apart

    cdef const Cell* cell(self, uint32_t token_id) noexcept nogil
    cdef bytes piece(self, uint32_t token_id)
    cdef bytes make_cell(self, Cell* cell, str token, bint first, bint last)
    cdef Py_ssize_t write_edge(
        self, Buffer buffer, Py_ssize_t run, uint32_t token_id, bint first, bint last
    ) except -1
    cdef str join(self, const uint32_t* ids, Py_ssize_t count, int silent, bint from_start)
    cdef str write(
        self, const uint32_t* ids, Py_ssize_t count, int silent, bint from_start, bint checks_runs
    )

cdef int silent_flags(bint skip_special_tokens) noexcept nogil
