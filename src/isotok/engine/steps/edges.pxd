from isotok.native.buffers cimport Buffer
from isotok.engine.steps.chars cimport CharTable
from isotok.engine.steps.rewriter cimport Edit, Rewriter
from isotok.engine.steps.text cimport Text


cdef class Prepend(Rewriter):
    cdef Buffer prefix
    cdef readonly str unless
    cdef readonly bint only_first, is_empty
    cdef Py_UCS4 unless_one, unless_other

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil


cdef class Strip(Rewriter):
    cdef CharTable spaces
    cdef bint left, right

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil


cdef size_t skip_forward(CharTable chars, Text text, size_t at, size_t end) noexcept nogil
cdef size_t skip_backward(CharTable chars, Text text, size_t start, size_t at) noexcept nogil
cdef bint is_continued(Text text) noexcept nogil
