from isotok.native.buffers cimport Table
from isotok.native.simd cimport Bytes
from isotok.engine.steps.charsmap cimport Charsmap
from isotok.engine.steps.rewriter cimport Edit, Rewriter
from isotok.native.strings cimport Slice
from isotok.engine.steps.text cimport Span, Text
from isotok.native.trie cimport Trie


cdef class SentencePieceNormalizer(Rewriter):
    cdef Charsmap rules
    cdef Trie user_pieces
    cdef Table may_start
    cdef bint has_rules, has_user_pieces, space_first, space_last, squeezes, escapes, marks_words

    cdef int rewrite(self, Text text, Edit edit, size_t start, size_t end) except -1 nogil
    cdef Py_ssize_t copy_plain(
        self, Text text, size_t at, size_t end, bint* after_space) except -1 nogil
    cdef Py_ssize_t plain_end(self, Text text, size_t at, size_t end) except -1 nogil
    cdef bint starts_unit(self, Text text, size_t at, size_t end) except -1 nogil
    cdef Py_ssize_t read_unit(
        self, Text text, size_t at, size_t end, Slice* output) except -1 nogil


cdef enum:
    PLAIN_STRETCH = 4096


cdef Span span_of(Text text, size_t start, size_t end) noexcept nogil
cdef Bytes space_mark() noexcept nogil
cdef int write_space(Text text, Span span) except -1 nogil
cdef int trim_end(Text text, Edit edit, size_t most) except -1 nogil
