from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

cdef extern from "Python.h":
    PyObject* new_int "PyLong_FromUnsignedLong"(unsigned long value) except NULL
    PyObject** list_items "PySequence_Fast_ITEMS"(object items)
    void set_tuple_item "PyTuple_SET_ITEM"(PyObject* items, Py_ssize_t index, PyObject* item)
    void add_reference "Py_INCREF"(PyObject* item)
    bint pause_collector "PyGC_Disable"()
    bint resume_collector "PyGC_Enable"()

cdef extern from "native.h":
    # A tuple for two ints, which cannot be part of a cycle and so is not tracked.
    PyObject* new_pair() except NULL

cdef enum:
    SHARED_INTS = 1 << 19

ctypedef PyObject* Four[4]

cdef PyObject** new_int_table() except NULL
cdef PyObject* shared_int(PyObject** table, uint32_t value) except NULL
cdef int adopt(
    PyObject** items, const uint32_t* ids, Py_ssize_t start, Py_ssize_t end, Py_ssize_t count
) except -1
cdef list id_list(const uint32_t* ids, Py_ssize_t count)
cdef list span_list(const uint32_t* edges, Py_ssize_t count)
cpdef list unpack_ids(bytes ids)
