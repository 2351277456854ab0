cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.native.kernel cimport Kernel
from isotok.native.simd cimport Bytes

cdef extern from "Python.h":
    void* units_of "PyUnicode_DATA"(object text)
    int kind_of "PyUnicode_KIND"(object text)
    Py_ssize_t length_of "PyUnicode_GET_LENGTH"(object text)
    bint is_ascii "PyUnicode_IS_ASCII"(object text)
    str decode_utf8 "PyUnicode_DecodeUTF8"(const char* data, Py_ssize_t size, const char* errors)

cdef enum:
    UTF8 = 0

# A str's own storage, readable without the GIL while the str lives.
ctypedef struct Units:
    const void* data
    size_t count
    int kind  # bytes a code point, or UTF8

ctypedef struct Slice:
    Bytes data
    size_t size


@cython.final
cdef class Strings:
    cdef Buffer bytes
    cdef Buffer ends
    cdef Kernel kernel
    cdef size_t count

    cdef int add(self, object text, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int close(self) except -1
    cdef str text(self, size_t index)


cdef Units units_in(object text, Py_ssize_t start, Py_ssize_t end) except *
cdef bint append_utf8(Kernel kernel, Buffer buffer, Units units) except -1 nogil
cdef bint has_surrogate(Units units) noexcept nogil
cdef int refuse_surrogate(object text) except -1
cdef Buffer utf8_buffer(str text)
cdef str to_str(Bytes data, size_t size)


cdef inline Units units_between(Units units, size_t start, size_t end) noexcept nogil:
    return Units(<Bytes>units.data + start * max(units.kind, 1), end - start, units.kind)


cdef inline Slice string_at(Strings strings, size_t index) noexcept nogil:
    cdef uint32_t* ends = <uint32_t*>strings.ends.data
    return Slice(strings.bytes.data + ends[index], ends[index + 1] - ends[index])
