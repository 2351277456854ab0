from libc.stdint cimport uint64_t

cdef uint64_t whole_number(str name, object value, int bits=*) except? 0
cdef bint is_on(str name, object value) except -1
