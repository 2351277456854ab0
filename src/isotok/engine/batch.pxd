from cpython.object cimport PyObject
from libc.stdint cimport uint8_t

from isotok.engine.encoder cimport WorkerEncoder, Request
from isotok.engine.memo.worker cimport Worker
from isotok.engine.task_encoder cimport TaskEncoder
from isotok.engine.tasks cimport Task, Tasks
from isotok.native.strings cimport Units
from isotok.native.threads cimport Job

cdef extern from "Python.h":
    int resize_bytearray "PyByteArray_Resize"(object array, Py_ssize_t size) except -1
    uint8_t* bytes_in "(uint8_t*)PyByteArray_AS_STRING"(object array)

cdef enum:
    # In characters: the longest text that is not divided, what pays for a thread, and how much
    # each thread encodes between two looks at Ctrl-C.
    LONG = 1 << 16
    THREAD_WORTH = 1 << 15
    ROUND = 1 << 22

ctypedef struct Targets:
    uint8_t* ids
    uint8_t* starts
    uint8_t* spans
    uint8_t* words


cdef class Batch(Job):
    cdef object schedule
    cdef TaskEncoder task_encoder
    cdef Tasks tasks
    cdef list workers
    cdef PyObject** worker_items
    cdef bytearray ids, starts, spans, words
    cdef Targets targets
    cdef bint keeps_tokens, is_copying
    cdef size_t threads, row_count, id_count

    cdef int add_texts(self, list texts) except -1
    cdef int add_utf8(self, object data, object offsets) except -1
    cdef int add_text(self, Units text) except -1
    cdef int run_round(self) except -1
    cdef int run_tasks(self, bint is_copying) except -1
    cdef int run(self, size_t thread) except -1 nogil
    cdef int check_texts(self) except -1
    cdef int place_tasks(self) except -1
    cdef void copy_task(self, const Task* task, Worker worker) noexcept nogil


cdef Batch new_batch(object schedule, WorkerEncoder encoder, Request request, bytes prefix, bytes suffix)
