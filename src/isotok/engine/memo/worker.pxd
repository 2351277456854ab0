cimport cython

from isotok.engine.cuts.seams cimport SeamScratch
from isotok.engine.memo.misses cimport Misses
from isotok.engine.memo.table cimport Memo
from isotok.engine.models.model cimport Scratch
from isotok.engine.steps.text cimport Text
from isotok.native.buffers cimport Buffer, Table, swap


@cython.final
cdef class Columns:
    cdef Buffer ids, spans, words


@cython.final
cdef class Worker:
    cdef Memo memo
    cdef Text text, new_chunks
    cdef Scratch scratch
    cdef SeamScratch seam_scratch
    cdef Columns result, hits, joined
    cdef Buffer marks, plain_words, char_at, places
    cdef Table miss_table
    cdef Misses* misses
    cdef size_t longest_text
    cdef bint has_empty_word

    cdef bint is_bloated(self) noexcept


cdef inline size_t id_count(Columns columns) noexcept nogil:
    return columns.ids.size // 4


cdef inline void keep_first(Columns columns, size_t count) noexcept nogil:
    columns.ids.size = 4 * count
    columns.spans.size = min(columns.spans.size, 8 * count)
    columns.words.size = min(columns.words.size, 4 * count)


cdef inline void swap_columns(Columns first, Columns second) noexcept nogil:
    swap(first.ids, second.ids)
    swap(first.spans, second.spans)
    swap(first.words, second.words)
