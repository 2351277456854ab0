from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint32_t

cdef extern from "Python.h":
    PyObject* new_int "PyLong_FromLongLong"(long long value) except NULL
    enum: INT_SIZE "sizeof(PyLongObject)"

cdef extern from "isotok/native/simd.h":
    void make_immortal(PyObject* item)
    # The model and the value are positive, and of one digit.
    void copy_int(PyObject* out, PyObject* model, uint32_t value)

cdef enum:
    MOST_SHARED = 1 << 19

# Where zero would be in CPython's own row of small ints and in ours, and where each row ends.
ctypedef struct Rows:
    size_t small
    size_t ours
    uint32_t small_count
    uint32_t count


cdef int find_rows() except -1
cdef Rows ints_below(size_t limit) noexcept
cdef PyObject* any_int(uint32_t value) except NULL


cdef inline PyObject* shared_int(Rows rows, uint32_t value) noexcept:
    """An int only if the value is below the count."""
    cdef size_t is_small = value < rows.small_count
    return <PyObject*>((rows.ours ^ (rows.ours ^ rows.small) & -is_small) + <size_t>value * INT_SIZE)
