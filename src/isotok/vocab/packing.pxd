from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Strings

cdef tuple string_buffers(Strings strings)
cdef Strings strings_from(bytes text, bytes ends)
cdef bint are_utf8(Strings strings) noexcept
cdef Buffer buffer_from(bytes data)
