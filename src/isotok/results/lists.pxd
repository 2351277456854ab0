from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

cdef extern from "Python.h":
    object new_list "PyList_New"(Py_ssize_t count)
    PyObject** list_items "PySequence_Fast_ITEMS"(object items)
    void set_size "Py_SET_SIZE"(object sized, Py_ssize_t size)
    void track "PyObject_GC_Track"(void* item)
    void untrack "PyObject_GC_UnTrack"(void* item)


cdef list list_to_fill(Py_ssize_t count)
cdef list id_list(const uint32_t* ids, Py_ssize_t count)
cdef list span_list(const uint32_t* edges, Py_ssize_t count)
cpdef list unpack_ids(bytes ids)
cpdef list unpack_spans(bytes spans)
