from isotok.api.configurable cimport Configurable

cdef class Tokenizer(Configurable):
    cdef dict __dict__
    cdef object __weakref__

    cdef object detokenizer(self)
