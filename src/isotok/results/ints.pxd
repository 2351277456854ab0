from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

cdef extern from "Python.h":
    PyObject* new_int "PyLong_FromLongLong"(long long value) except NULL
    void add_reference "Py_INCREF"(PyObject* item)

cdef extern from "isotok/results/objects.h":
    enum: INT_SIZE
    void write_immortal_int(PyObject* place, PyObject* small, PyObject* usual, uint32_t value)

cdef enum:
    MOST_SHARED = 1 << 19
    BLOCK = 512

ctypedef uint32_t BlockWords[BLOCK + 16]


cdef PyObject* in_row(size_t value) noexcept
cdef int share_ints_below(size_t limit) except -1
cdef object shared_int(uint32_t value)
cdef int fill_with_ints(PyObject** items, const uint32_t* values, size_t count) except -1
cdef bint point_into_row(PyObject** items, const uint32_t* values, size_t count) except -1
