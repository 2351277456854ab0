cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer, Table, reserve
from isotok.engine.memo.table cimport Memo
from isotok.engine.models.model cimport Scratch
from isotok.engine.steps.text cimport Text


@cython.final
cdef class Worker:
    cdef Text text, unknown_chunks
    cdef Scratch scratch
    cdef Memo memo
    cdef Buffer known_ids, known_spans, deferred, numbers, plain_words, ids, spans, joined_ids, char_at
    cdef Table recent
    cdef size_t handled  # bytes since the reset

    cdef void reset(self) noexcept nogil
    cdef void shrink(self) noexcept nogil


cdef inline uint32_t* room_for_ids(Buffer buffer, size_t count) except NULL nogil:
    return <uint32_t*>reserve(buffer, 4 * count)
