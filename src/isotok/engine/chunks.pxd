cimport cython
from libc.stdint cimport uint16_t, uint32_t

from isotok.engine.buffers cimport Buffer, reserve
from isotok.engine.chars cimport CharTable
from isotok.engine.kernel cimport WINDOW, CutRules, Kernel
from isotok.engine.memo cimport Key, Memo, Slot
from isotok.engine.models.model cimport Model, Scratch
from isotok.engine.native cimport Bytes
from isotok.engine.steps.step cimport Chain
from isotok.engine.text cimport Text

cdef enum:
    # Chunks whose slots are fetched together.
    BLOCK = 64

ctypedef struct Probe:
    Key key
    Slot* line

ctypedef Probe Probes[BLOCK]
ctypedef uint16_t Cuts[WINDOW + 16]


@cython.final
cdef class Worker:
    cdef Text text, chunk
    cdef Scratch scratch
    cdef Memo memo
    cdef Buffer ids, char_at

    cdef void shrink(self) noexcept nogil


@cython.final
cdef class ChunkEncoder:
    cdef readonly Chain steps
    cdef readonly Model model
    cdef CharTable rule_table
    cdef CutRules rules
    cdef Kernel kernel
    cdef bint has_cuts, tracks
    cdef list idle_workers
    cdef object memo_bytes

    cdef Worker borrow(self)
    cdef int give_back(self, Worker worker) except -1
    cdef int encode(
        self, Worker worker, size_t start, size_t end, bint with_spans) except -1 nogil
    cdef int add_ids(
        self, Worker worker, Bytes data, Py_ssize_t start, const uint16_t* ends, size_t count
    ) except -1 nogil
    cdef int add_ids_slowly(self, Worker worker, Key key, Bytes data, size_t size) except -1 nogil
    cdef int add_tokens(self, Worker worker, size_t start, size_t end) except -1 nogil
    cdef int look_up(self, Worker worker, Key key, Bytes data, size_t size) except -1 nogil
    cdef int work_out(self, Worker worker, Key key, Bytes data, size_t size) except -1 nogil
    cdef int run_steps(self, Worker worker, Bytes data, size_t size) except -1 nogil


cdef inline uint32_t* room_for_ids(Worker worker, size_t count) except NULL nogil:
    return <uint32_t*>reserve(worker.ids, 4 * count)
