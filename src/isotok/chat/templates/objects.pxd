cdef class Namespace:
    cdef readonly dict _values

cdef class Loop:
    cdef object items, last_changed
    cdef Py_ssize_t position, count

    cdef object field(self, str name)
