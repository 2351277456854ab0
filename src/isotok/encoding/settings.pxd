cimport cython
from libc.stdint cimport uint64_t

from isotok.encoding.frame cimport Frame
from isotok.encoding.runs cimport Run
from isotok.encoding.token_strings cimport TokenStrings
from isotok.engine.pipeline cimport Pipeline

cdef enum:
    # What an Encoding tells besides its ids. In the reference, `async_encode` counts offsets in
    # bytes, and `encode_batch_fast` leaves tokens, offsets and words blank.
    CHAR_OFFSETS
    BYTE_OFFSETS
    NO_DETAIL

cdef enum:
    # What the engine is asked for.
    IDS_ONLY
    WITH_SPANS
    WITH_SPANS_AND_WORDS

cdef enum:
    LONGEST_FIRST
    ONLY_FIRST
    ONLY_SECOND


@cython.final
cdef class CallSettings:
    cdef object encoder, truncation, padding
    cdef Pipeline pipeline
    cdef int matching, detail, strategy, expected
    cdef readonly bint is_random
    cdef bint add_special_tokens, from_end, pads_left
    cdef Py_ssize_t single_limit, pair_limit, stride, fixed_length, multiple
    cdef Run pad
    cdef Frame single, pair
    cdef TokenStrings strings

    cdef Py_ssize_t limit_for(self, bint is_pair) except -1
    cdef tuple type_ids(self, bint is_pair)
    cdef Frame frame(self, bint is_pair)
    cdef TokenStrings token_strings(self)
    cdef uint64_t new_seed(self) except? 0
    cdef tuple kept_lengths(self, Py_ssize_t first, Py_ssize_t second)
    cdef Py_ssize_t padded_length(self, Py_ssize_t longest) noexcept
