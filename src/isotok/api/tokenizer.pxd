from isotok.api.state cimport State
from isotok.encoding.settings cimport CallSettings


cdef class Tokenizer:
    cdef State state
    cdef readonly dict _views
    cdef dict __dict__
    cdef object __weakref__

    cdef State current(self)
    cdef bint swap(self, State old, State new) noexcept
    cdef int update(self, str name, value) except -1
    cdef CallSettings settings(self, add, truncation, padding, special, int detail)
    cdef object stage(self, str section)
