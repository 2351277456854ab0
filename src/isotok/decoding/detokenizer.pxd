cimport cython
from libc.stdint cimport uint32_t

from isotok.decoding.ids cimport IdArray
from isotok.decoding.table cimport PieceTable

@cython.final
cdef class Detokenizer:
    cdef PieceTable table
    cdef readonly object shortcuts
    cdef tuple steps
    cdef tuple rest
    cdef tuple inner
    cdef bint folded
    cdef bint own_edges
    cdef bint appends
    cdef bint shows_broken_end
    cdef bint start_matters
    cdef bint drops_repeats
    cdef frozenset added_ids
    cdef object last_touch
    cdef object labels
    cdef list ready
    cdef IdArray spare

    cpdef str decode(self, object ids, bint skip_special_tokens)
    cdef str text(self, const uint32_t* ids, Py_ssize_t count, int silent)
    cdef str text_by_steps(self, const uint32_t* ids, Py_ssize_t count, int silent)
    cdef list ready_texts(self, int silent)
    cdef object ready_text(self, uint32_t token_id, int silent)
    cdef bytes middle_bytes(self, uint32_t token_id)
    cdef object make_labels(self)

cdef bint ends_broken(str text) except -1
cdef bytes rewrite_middle(object steps, bytes piece)
