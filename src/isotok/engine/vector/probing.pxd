from libc.stdint cimport int16_t, uint16_t, uint32_t, uint64_t

from isotok.engine.chunks cimport ChunkEncoder
from isotok.engine.kernel cimport WINDOW
from isotok.engine.memo cimport Key, Memo, Slot
from isotok.engine.native cimport Bytes, Sixteen
from isotok.engine.worker cimport Worker

cdef enum:
    # Chunks that are looked up in one go.
    BLOCK = 64

# By which halves of a line's two keys match: how the line's address becomes that of the slot to
# copy, and whether the chunk is missed.
ctypedef struct Outcomes:
    size_t mask[16]
    size_t offset[16]
    uint64_t is_miss[16]

# A block of chunks on its way through the memo.
ctypedef struct Probes:
    uint32_t keys[4 * BLOCK]
    uint32_t lines[BLOCK]  # in bytes from the first slot
    const Slot* slots[BLOCK + 4]
    # From the start of the window. The item before the first end is the start, or -16 at least.
    const int16_t* ends
    Py_ssize_t start
    Bytes doubts  # a bit for each place in the window
    size_t count

ctypedef Sixteen FourValues[4]
ctypedef size_t FourCounts[4]
ctypedef uint64_t SpanTable[256]
ctypedef Probes TwoProbes[2]
ctypedef uint16_t Offsets[BLOCK]
ctypedef size_t Places[BLOCK + 4]
ctypedef uint64_t Doubts[(WINDOW >> 6) + 2]
ctypedef int16_t Cuts[WINDOW + BLOCK + 16]


cdef class Prober(ChunkEncoder):
    cdef int add_piece(self, Worker worker, size_t start, size_t end, bint with_spans) except -1 nogil


cdef void fill_tables() noexcept
cdef void ask(Probes* probes, Memo memo, Bytes data) noexcept nogil
cdef uint64_t compare(Probes* probes, Memo memo) noexcept nogil
cdef size_t copy_ids(const Probes* probes, uint32_t* out, size_t* places) noexcept nogil
cdef void copy_spans(const Probes* probes, size_t window, uint64_t* out) noexcept nogil
cdef uint64_t first_places(Bytes doubts, size_t at, size_t count) noexcept nogil
cdef uint32_t doubt_about(Bytes doubts, Py_ssize_t start, Py_ssize_t end) noexcept nogil
cdef int answer(Probes* probes, Worker worker, size_t window, bint with_spans) except -1 nogil
