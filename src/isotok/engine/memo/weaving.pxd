# Built once for each instruction set.
from libc.stdint cimport uint32_t

from isotok.engine.memo.worker cimport Worker


cdef void copy_words(uint32_t* out, const uint32_t* words, size_t count) noexcept nogil
cdef int weave_ids(Worker worker) except -1 nogil
cdef int weave_spans(Worker worker) except -1 nogil
