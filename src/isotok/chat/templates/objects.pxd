cdef class GrowingText:
    cdef readonly tuple chain
    cdef readonly Py_ssize_t length

cdef class Namespace:
    cdef dict values

    cdef object get(self, object name)
    cdef dict settled(self)

cdef class Loop:
    cdef object items, last_changed
    cdef Py_ssize_t position, count

    cdef object field(self, str name)
