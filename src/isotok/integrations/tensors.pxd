from libc.stdint cimport int64_t, uint32_t

from isotok.api.plan cimport Slot
from isotok.encoding.encoding cimport Encoding

cdef object matrix(list[Encoding] rows, str field)
cdef void fill(int64_t* target, Py_ssize_t count, int64_t value) noexcept
cdef int write_type_ids(Encoding row, int64_t* target) except -1
