cimport cython

from isotok.encoding.frame cimport Frame
from isotok.encoding.layout cimport Layout
from isotok.encoding.lookups cimport Lookups
from isotok.encoding.runs cimport Runs
from isotok.encoding.settings cimport CallSettings
from isotok.encoding.source cimport Source


@cython.final
@cython.no_gc
cdef class Encoding(Runs):
    cdef CallSettings settings
    cdef Frame frame
    cdef Py_ssize_t unpadded, padded_length
    cdef Layout built

    cdef int fit(self, Py_ssize_t first, Py_ssize_t second) except -1
    cdef void pad_to(self, Py_ssize_t length) noexcept
    cdef Runs current(self)
    cdef Layout layout(self)
    cdef int become(self, Layout layout) except -1


cdef Encoding start_encoding(CallSettings settings, Source first, Source second)
cdef int fit_alone(Encoding encoding) except -1
cpdef Encoding from_source(CallSettings settings, Source source)
cpdef Encoding from_layout(Layout layout)
cpdef Layout layout_of(object encoding)
