from isotok.api.plan cimport Plan, State

cdef class Tokenizer:
    cdef State state
    cdef object bindings
    cdef dict __dict__
    cdef object __weakref__

    cdef inline State current(self):
        if self.state is None:
            raise TypeError("this Tokenizer has no model: its __init__ was not called")
        return self.state

    cdef object detokenizer(self)
    cdef bint replace(self, State old, State new) noexcept
    cdef int update(self, str name, value) except -1
    cdef object stage_bindings(self)
    cdef object stage(self, str section)
