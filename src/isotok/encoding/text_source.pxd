cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from isotok.encoding.settings cimport CallSettings
from isotok.encoding.source cimport Source
from isotok.encoding.trimming cimport Margins


@cython.no_gc
cdef class TextSource(Source):
    cdef CallSettings settings
    cdef object text
    cdef uint64_t seed
    cdef Py_ssize_t cut
    cdef dict spellings

    cdef int need(self, int details) except -1
    cdef int trace(self, int details) except -1
    cdef str traced_text(self)
    cdef str spelling(self, Py_ssize_t index)
    cdef dict spellings_in(self, Py_ssize_t number)
    cdef str text_number(self, Py_ssize_t number)


@cython.final
@cython.no_gc
cdef class BatchSource(TextSource):
    cdef object packed_starts
    cdef const int64_t* starts
    cdef Py_ssize_t count

    cdef int set_starts(self, object packed) except -1
    cdef Py_ssize_t start(self, Py_ssize_t number) noexcept
    cdef bytes text_numbers(self)


cdef TextSource text_source(CallSettings settings, object text, uint64_t seed)
cdef BatchSource batch_source(CallSettings settings, object texts, uint64_t seed)
cdef bytes in_bytes(object spans, str text)
