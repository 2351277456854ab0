from isotok.native.bits cimport round_up
from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport highest_bit

cdef extern from "Python.h":
    bytes new_bytes "PyBytes_FromStringAndSize"(const char* data, Py_ssize_t size)
    void set_size "Py_SET_SIZE"(object sized, Py_ssize_t size)


cdef bytes packed(Buffer column)


cdef inline size_t room_for(size_t count) noexcept:
    """A middling count is rounded up to one of four for each doubling.

    In a heap that has been used for a while, malloc takes microseconds to place an odd size.
    """
    return round_up(count, 1 << highest_bit(count // 4)) if 64 < count < 1 << 15 else count
