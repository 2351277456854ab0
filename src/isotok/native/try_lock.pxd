from libc.stdint cimport int64_t

cdef bint try_lock(int64_t* lock, size_t tries) noexcept nogil
cdef void unlock(int64_t* lock) noexcept nogil
