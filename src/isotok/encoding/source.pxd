cimport cython
from libc.stdint cimport uint32_t

from isotok.encoding.trimming cimport Margins

cdef extern from "stdint.h":
    const uint32_t NO_WORD "UINT32_MAX"


@cython.no_gc
cdef class Source:
    cdef object packed_ids, packed_spans, packed_words
    cdef const uint32_t* ids
    cdef Py_ssize_t size
    cdef list strings
    cdef bint repeats

    cdef int set_ids(self, object packed) except -1
    cdef int keep_details(self, object spans, object words) except -1
    cdef const uint32_t* spans(self) except NULL
    cdef const uint32_t* words(self) except NULL
    cdef int add_tokens(self, list[str] tokens, Py_ssize_t start, Py_ssize_t count) except -1
    cdef Margins margins(self, Py_ssize_t index) except *
    cdef Source whole(self)


@cython.final
@cython.no_gc
cdef class LazySource(Source):
    cdef object details


cdef bytes new_numbers(Py_ssize_t count)
cpdef bytes pack_numbers(object values)
cdef bytes pack_spans(object offsets)
cpdef Source source_from_lists(object ids, object tokens, object offsets, object word_ids)
cpdef Source special_source(object ids, object tokens)


cdef inline uint32_t* numbers(object packed) except NULL:
    """The content of a bytes or a bytearray."""
    return <uint32_t*><char*>packed
