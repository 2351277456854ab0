from isotok.api.plan cimport State

cdef class Configurable:
    cdef State state
    cdef object bindings

    cdef State current(self)
    cdef bint replace(self, State old, State new) noexcept
    cdef int update(self, str name, value) except -1
    cdef object stage_bindings(self)
    cdef object stage(self, str section)
