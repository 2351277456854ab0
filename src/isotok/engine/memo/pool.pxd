from isotok.engine.steps.chars cimport CharTable
from isotok.engine.memo.misses cimport Resolver
from isotok.native.kernel cimport CutRules, Kernel
from isotok.engine.memo.worker cimport Worker


cdef class ChunkEncoder:
    cdef readonly Resolver resolver
    cdef CharTable rule_table
    cdef CutRules rules
    cdef Kernel kernel
    cdef bint has_cuts
    cdef Worker idle_worker
    cdef list idle_workers
    cdef object memo_bytes

    cdef Worker borrow(self)
    cdef int give_back(self, Worker worker) except -1
    cdef int encode(self, Worker worker, bint with_spans) except -1 nogil
