cdef class Rendering:
    cdef readonly str text
    cdef readonly list starts, origins
    cdef readonly Py_ssize_t message_count
