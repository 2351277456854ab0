cimport cython
from libc.stdint cimport uint64_t

from isotok.engine.memo.pool cimport ChunkEncoder
from isotok.engine.models.model cimport Model
from isotok.engine.steps.step cimport Chain
from isotok.native.strings cimport Units
from isotok.engine.memo.worker cimport Worker

cdef enum:
    # In characters. Below the first, releasing the GIL costs more than it gives; above the second,
    # a text is encoded in parts, on all cores.
    BRIEF = 2048
    LONG = 1 << 17


@cython.final
cdef class Pipeline:
    cdef readonly object plan
    cdef readonly Model model
    cdef Chain first_steps, all_steps
    cdef ChunkEncoder chunks
    cdef bint needs_tracking, can_join

    cdef bint add_ids(
        self, Worker worker, Units units, int matching, uint64_t seed, bint continues,
        bint with_spans
    ) except -1 nogil
    cdef int add_loaded(self, Worker worker, int matching, bint with_spans) except -1 nogil
    cdef Worker worker_with_ids(
        self, object text, Py_ssize_t start, Py_ssize_t end, int matching, uint64_t seed,
        bint with_spans)
    cdef tuple encode_with_spans(self, object text, int matching, uint64_t seed)
    cpdef bytes encode(self, object text, int matching, uint64_t seed)


cdef int to_input_chars(Worker worker, bint is_ascii) except -1 nogil
