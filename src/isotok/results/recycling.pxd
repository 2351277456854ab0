from cpython.object cimport PyObject

cdef extern from "isotok/native/simd.h":
    Py_ssize_t room_in(PyObject* items)

cdef enum:
    # In items. Lists come in four sizes for each doubling, up to this one.
    LONGEST_RECYCLED = 1 << 15
    SIZE_COUNT = 57
    # A queue holds lists with room for about this many items in all, but 4 to 256 of them.
    QUEUE_ITEMS = 1 << 14
    QUEUE_LENGTH = 256

# The lists of one size that have been handed out, the oldest first.
ctypedef struct Queue:
    size_t first
    size_t count
    PyObject* lists[QUEUE_LENGTH]

ctypedef Queue Queues[SIZE_COUNT]


cdef Py_ssize_t room_for(Py_ssize_t count) noexcept
cdef int step_bits(Py_ssize_t count) noexcept
cdef object take_oldest(Queue* queue)
cdef list list_for_ints(Py_ssize_t count)
