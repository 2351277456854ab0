cimport cython
from libc.stdint cimport int64_t, uint32_t

from isotok.encoding.source cimport Source

cdef enum:
    # A run's role. The first three are the placeholders of a frame.
    FIRST
    SECOND
    PADDING
    FIXED

cdef enum:
    # The fields that have one value in a whole run.
    TYPE_IDS
    SPECIAL_TOKENS_MASK
    ATTENTION_MASK


@cython.final
@cython.no_gc
cdef class Trim:
    cdef Py_ssize_t first
    cdef bint add_prefix_space


@cython.final
@cython.no_gc
cdef class Run:
    cdef Source source
    cdef Py_ssize_t start, count
    cdef int role
    cdef uint32_t values[3]
    cdef tuple edits

    cdef Run over(self, Source source, Py_ssize_t start, Py_ssize_t count)
    cdef Run copy(self)


@cython.no_gc
cdef class Runs:
    cdef tuple runs
    cdef Py_ssize_t length
    cdef Source first, second
    cdef Py_ssize_t starts[3]
    cdef Py_ssize_t counts[3]

    cdef inline Source source_of(self, Run run)
    cdef inline Py_ssize_t start_of(self, Run run) noexcept
    cdef inline Py_ssize_t count_of(self, Run run) noexcept
    cdef int write_ids(self, uint32_t* target) except -1
    cdef int write_words(self, uint32_t* target) except -1
    cdef int write_spans(self, uint32_t* target) except -1
    cdef int write_values(self, int field, int64_t* target) except -1
    cdef bytes packed_ids(self)
    cdef bytes packed_words(self)
    cdef bytes packed_spans(self)
    cdef list list_ids(self)
    cdef list list_words(self)
    cdef list list_spans(self)
    cdef list list_tokens(self)
    cdef list list_values(self, int field)


cpdef Run new_run(Source source, Py_ssize_t count, uint32_t type_id, bint is_special)
cpdef Run special_run(object ids, object tokens, uint32_t type_id)
cpdef Run pad_run(uint32_t pad_id, str pad_token, uint32_t type_id)
cdef void copy_column(
    uint32_t* target, const uint32_t* column, Py_ssize_t width, Py_ssize_t count, bint repeats
) noexcept
cdef int edit_spans(
    Run run, Source source, Py_ssize_t start, Py_ssize_t count, uint32_t* spans
) except -1
