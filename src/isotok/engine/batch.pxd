cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from isotok.native.buffers cimport Buffer
from isotok.engine.memo.worker cimport Worker
from isotok.native.simd cimport Bytes
from isotok.engine.pipeline cimport Pipeline
from isotok.native.strings cimport Units
from isotok.native.threads cimport Job

cdef extern from "Python.h":
    int resize_bytearray "PyByteArray_Resize"(object array, Py_ssize_t size) except -1

cdef enum:
    # In characters: what a thread takes at a time, what pays for starting one, and how much each
    # encodes between two looks at Ctrl-C.
    TASK = 1 << 14
    THREAD_WORTH = 1 << 15
    ROUND = 1 << 22
    # Texts shorter than this are encoded together, so that their misses overlap.
    SHORT = 2048
    # What a text costs beyond its length.
    TEXT_COST = 16

# A text, or the part of one between two seams.
ctypedef struct Part:
    Units units
    size_t row
    bint continues, is_last, needs_check
    size_t ids_size

# The tasks that one thread starts on, in a cache line of their own.
ctypedef struct Share:
    int64_t next
    int64_t end
    int64_t padding[14]

ctypedef struct Task:
    size_t end  # of its parts, which follow the last task's
    size_t thread
    size_t ids_start  # in that thread's buffer
    const void* source
    void* target
    size_t size


cdef class Batch(Job):
    cdef Pipeline pipeline
    cdef int matching
    cdef uint64_t seed
    cdef Buffer prefix, suffix, parts, tasks, shares
    cdef list workers, sources
    cdef PyObject** worker_items
    cdef bytearray ids, starts
    cdef bint keeps_ids, is_copying
    cdef size_t threads, rows, ids_size, task_cost, round_cost
    cdef Py_ssize_t bad_row

    cdef int add_text(self, object text) except -1
    cdef int add_part(self, Units units, bint continues, bint is_last, bint needs_check) except -1
    cdef int end_task(self) except -1
    cdef int run_round(self) except -1
    cdef int share_out(self, bint is_copying) except -1
    cdef int run(self, size_t thread) except -1 nogil
    cdef int run_task(self, Worker worker, size_t thread, size_t number) except -1 nogil
    cdef bint is_short(self, const Part* part) noexcept nogil
    cdef int encode_alone(self, Worker worker, Part* part) except -1 nogil
    cdef int encode_together(self, Worker worker, Part* parts, size_t count) except -1 nogil
    cdef int collect(self) except -1


@cython.final
cdef class View:
    cdef Py_buffer buffer
    cdef Bytes data
    cdef size_t size


cdef bint is_valid(const Part* part) noexcept nogil
