cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer, extend
from isotok.native.ids cimport NO_TOKEN
from isotok.native.kernel cimport Kernel
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Units
from isotok.native.utf8 cimport char_width, is_continuation

cdef extern from *:
    # The id of the marker that stands before each of several texts that are encoded as one.
    const uint32_t NEXT_TEXT "0x80000000u"
    # In the start of a token's span, which is below 2 GiB: it is the first of its word.
    const uint32_t STARTS_WORD "0x80000000u"

ctypedef struct Span:
    uint32_t start
    uint32_t end

ctypedef struct Piece:
    uint32_t start
    uint32_t end
    uint32_t token  # an added token's id, or NO_TOKEN
    uint32_t chunk  # the number of the piece that it came from, when there were several at first
    Span origin


@cython.final
cdef class Text:
    cdef Bytes data
    cdef size_t size
    cdef Buffer bytes, spans, pieces
    cdef Buffer new_bytes, new_spans, new_pieces
    cdef Buffer scratch
    cdef Kernel kernel
    cdef bint tracking, aligned, continues, is_writable
    cdef int matching

    cdef Piece* piece  # the one that a step is at

    cdef bint load(self, Units units, bint tracking) except -1 nogil
    cdef bint join(self, Units units) except -1 nogil
    cdef int load_str(self, object text, bint tracking) except -1
    cdef int view(self, Bytes data, size_t size, bint tracking) except -1 nogil


cdef int check_size(size_t size) except -1 nogil


cdef inline Piece* pieces_of(Text text) noexcept nogil:
    return <Piece*>text.pieces.data


cdef inline size_t piece_count(Text text) noexcept nogil:
    return text.pieces.size // sizeof(Piece)


cdef inline Span span_at(Text text, size_t at) noexcept nogil:
    """The bytes of the input that the byte at `at` came from."""
    if text.aligned:
        return (<Span*>text.spans.data)[at]
    while is_continuation(text.data[at]):
        at -= 1
    return Span(at, at + char_width(text.data[at]))


cdef inline Span origin_of(Text text, size_t start, size_t end) noexcept nogil:
    if text.aligned:
        return Span(span_at(text, start).start, span_at(text, end - 1).end)
    return Span(start, end)


cdef inline int add_piece(Text text, size_t start, size_t end, uint32_t token) except -1 nogil:
    cdef Piece* piece
    if start < end:
        piece = <Piece*>extend(text.new_pieces, sizeof(Piece))
        piece[0] = Piece(start, end, token, text.piece.chunk, origin_of(text, start, end))
    return 0
