cimport cython
from cpython.object cimport PyObject

from isotok.api.state cimport State
from isotok.encoding.encoding cimport Encoding
from isotok.api.tokenizer cimport Tokenizer

cdef extern from "Python.h":
    PyObject* class_attribute "_PyType_Lookup"(type kind, object name)

@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Request:
    cdef object text, text_pair, padding, truncation, max_length, pad_to_multiple_of, padding_side
    cdef object return_tensors, verbose, add_special_tokens, split_special_tokens
    cdef object type_ids, attention_mask, special_tokens_mask, offsets
    cdef bint is_batch

    cdef bint read(self, tuple args, dict kwargs) except -1
    cdef bint is_plain(self) except -1

cdef bint inherits(tokenizer, methods) except -1
cdef object encode_call(tokenizer, steps, tuple args, dict kwargs, str only)
cdef bint only_holds(items, type kind) except -1
cdef object settings(tokenizer, Request request)
cdef State state_for(Tokenizer backend, truncation, padding, bint special)
cdef dict fields(tokenizer, Request request, list[Encoding] rows)
cdef object column(Request request, list[Encoding] rows, str name)
cdef object batch_encoding(dict data, list[Encoding] rows)
