cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from isotok.engine.chars cimport CharTable
from isotok.engine.deferred cimport Resolver
from isotok.engine.kernel cimport WINDOW, CutRules, Kernel
from isotok.engine.memo cimport Key, Memo, Slot
from isotok.engine.native cimport Bytes
from isotok.engine.worker cimport Worker

cdef enum:
    # Chunks that are looked up in one go.
    BLOCK = 64

ctypedef struct Value:
    uint32_t words[4]

ctypedef Value FourValues[4]
ctypedef size_t FourCounts[4]
ctypedef uint64_t SpanTable[256]

# A block of chunks on its way through the memo.
ctypedef struct Probes:
    Key keys[BLOCK]
    const Slot* slots[BLOCK + 4]
    const uint16_t* ends  # from the start of the window
    Py_ssize_t start
    size_t count

ctypedef Probes TwoProbes[2]
ctypedef uint16_t Places[BLOCK + 4]
ctypedef uint16_t Cuts[WINDOW + 16]


@cython.final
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
    cdef int encode(self, Worker worker, bint as_spans) except -1 nogil
    cdef int add_piece(self, Worker worker, size_t start, size_t end, bint as_spans) except -1 nogil


cdef void fill_spans() noexcept
cdef void ask(Probes* probes, Memo memo, Bytes data) noexcept nogil
cdef uint64_t compare(Probes* probes) noexcept nogil
cdef size_t copy_ids(const Probes* probes, uint32_t* out, uint16_t* places) noexcept nogil
cdef size_t copy_spans(
    const Probes* probes, size_t window, uint32_t* out, uint16_t* places) noexcept nogil
cdef int answer(Probes* probes, Worker worker, size_t window, bint as_spans) except -1 nogil
