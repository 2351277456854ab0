cdef class Copier:
    cdef readonly Py_ssize_t size
    cdef readonly bint has_plain_messages

    cdef object copy(self, object value, int depth)
    cdef dict message(self, dict given, dict roles)
