cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from isotok.engine.chars cimport CharTable
from isotok.engine.deferred cimport Resolver
from isotok.engine.kernel cimport WINDOW, CutRules, Kernel
from isotok.engine.memo cimport Key, Slot
from isotok.engine.worker cimport Worker

cdef enum:
    # Chunks whose slots are fetched together.
    BLOCK = 128

ctypedef struct Probe:
    Key key
    Slot* line

ctypedef Probe Probes[BLOCK]
ctypedef uint32_t Misses[BLOCK + 1]
ctypedef uint16_t Cuts[WINDOW + 16]


@cython.final
cdef class ChunkEncoder:
    cdef readonly Resolver resolver
    cdef CharTable rule_table
    cdef CutRules rules
    cdef Kernel kernel
    cdef bint has_cuts
    cdef list idle_workers
    cdef object memo_bytes

    cdef Worker borrow(self)
    cdef int give_back(self, Worker worker) except -1
    cdef int encode(self, Worker worker, bint as_spans) except -1 nogil
    cdef int add_piece(self, Worker worker, size_t start, size_t end, bint as_spans) except -1 nogil


cdef int add_known(
    Worker worker, size_t start, size_t window, const uint16_t* ends, size_t count) except -1 nogil
