cimport cython
from libc.stdint cimport uint64_t

from isotok.engine.batch cimport Batch
from isotok.engine.encoder cimport WorkerEncoder, Request
from isotok.engine.memo.pool cimport Pool
from isotok.engine.memo.worker cimport Worker
from isotok.engine.models.model cimport Model


@cython.final
cdef class Pipeline:
    cdef readonly object schedule
    cdef readonly Model model
    cdef WorkerEncoder encoder
    cdef Pool pool

    cdef Worker worker_with(self, object text, Py_ssize_t start, Py_ssize_t end, Request request)
    cdef Batch batch(self, Request request, bytes prefix, bytes suffix)
    cpdef bytes encode(self, object text, int matching, uint64_t seed)
    cpdef Py_ssize_t count(self, object text, int matching, uint64_t seed) except -1
    cpdef tuple details(self, object text, int matching, uint64_t seed, bint with_words)
    cpdef dict spellings(self, object text, int matching, uint64_t seed)
