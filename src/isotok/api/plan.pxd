cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.engine.pipeline cimport Pipeline

@cython.final
cdef class Slot:
    cdef int sequence
    cdef object part
    cdef bytes ids
    cdef object type_id
    cdef object special
    cdef tuple trims

@cython.final
cdef class Frame:
    cdef tuple slots
    cdef Py_ssize_t literals, first_uses, second_uses, n_sequences

@cython.final
cdef class Plan:
    cdef readonly object assembly, truncation, padding
    cdef readonly Pipeline pipeline
    cdef readonly int matching, detail
    cdef readonly bint add_special_tokens, from_end
    cdef bint is_random, pads_left
    cdef Py_ssize_t single_limit, pair_limit, stride, fixed_length, multiple
    cdef int strategy
    cdef uint32_t pad_id
    cdef Frame single, pair
    cdef bint expects_offsets

    cdef Frame frame(self, bint is_pair)
    cdef uint64_t new_seed(self) except? 0
    cpdef object kept_lengths(self, Py_ssize_t first, Py_ssize_t second)
    cpdef Py_ssize_t padded_length(self, Py_ssize_t longest) noexcept

cdef object key_of(option)

@cython.final
cdef class State:
    cdef readonly object assembly, truncation, padding
    cdef readonly bint encode_special_tokens
    cdef object detokenizer
    cdef Plan framed, bare
    cdef dict plans

    cpdef Plan plan(self, bint add_special_tokens, truncation, padding, encode_special_tokens, int detail)
    cdef Plan new_plan(self, bint add_special_tokens, truncation, padding, encode_special_tokens, int detail)
