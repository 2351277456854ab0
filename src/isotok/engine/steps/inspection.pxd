from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.engine.steps.text cimport Piece, Span, Text

cdef int index_chars(Text text, Buffer char_at) except -1 nogil
cdef Span in_chars(Buffer char_at, Span span) noexcept nogil
cdef str text_of(Text text, size_t start, size_t end)
