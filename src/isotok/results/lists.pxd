from cpython.object cimport PyObject
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer

cdef extern from "Python.h":
    void set_size "Py_SET_SIZE"(object sized, Py_ssize_t size)
    PyObject** list_items "PySequence_Fast_ITEMS"(object items)
    void add_reference "Py_INCREF"(PyObject* item)
    void release "Py_XDECREF"(PyObject* item)
    Py_ssize_t reference_count "Py_REFCNT"(PyObject* item)
    bint pause_collector "PyGC_Disable"()
    bint resume_collector "PyGC_Enable"()

cdef extern from "isotok/native/simd.h":
    object list_with_room(size_t count)
    # A tuple for two ints, which cannot be part of a cycle and so is not tracked.
    PyObject* new_pair() except NULL
    PyObject** tuple_items(PyObject* pair)
    void forget_bytes_hash(bytes packed)
    void forget_hash(PyObject* pair)

cdef enum:
    KEPT_PAIRS = 1 << 16
    # The middling sizes, in bytes.
    SMALLEST_KEPT = 1 << 9
    LARGEST_KEPT = 1 << 18

cdef PyObject** new_table(size_t count) except NULL
cdef int add_pair(list pairs, Py_ssize_t count, const uint32_t* edges) except -1
cdef bint is_free(PyObject* item) noexcept
cdef bytes packed(Buffer ids)
cdef list id_list(const uint32_t* ids, Py_ssize_t count)
cdef list span_list(const uint32_t* edges, Py_ssize_t count)
cpdef list unpack_ids(bytes ids)
cdef list unpack_spans(bytes spans)
