# Built once for each instruction set.
from libc.stdint cimport int16_t, uint16_t, uint32_t, uint64_t

from isotok.engine.memo.pool cimport ChunkEncoder
from isotok.native.kernel cimport WINDOW
from isotok.engine.memo.table cimport Key, Memo, Slot
from isotok.native.simd cimport Bytes, Sixteen
from isotok.engine.steps.text cimport Piece
from isotok.engine.memo.worker cimport Worker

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
    size_t window  # where that starts in the text
    const Piece* tokens  # the first of the added tokens that stand right before the block, if any
    const Piece* piece

# What the scan of a window found.
ctypedef struct Scan:
    int16_t edges[WINDOW + BLOCK + 16]
    uint64_t doubts[(WINDOW >> 6) + 2]

# Two of each take turns, since the block that has been asked for still needs its own.
ctypedef struct Relay:
    Scan scans[2]
    Probes blocks[2]
    size_t turn  # of the scans
    Probes* asked
    const Piece* tokens  # the first piece that no block has passed

ctypedef Sixteen FourValues[4]
ctypedef size_t FourCounts[4]
ctypedef uint64_t SpanTable[256]
ctypedef uint16_t Offsets[BLOCK]
ctypedef size_t Places[BLOCK + 4]


cdef class Prober(ChunkEncoder):
    cdef int encode(self, Worker worker, bint with_spans) except -1 nogil
    cdef int add_piece(
        self, Worker worker, Relay* relay, const Piece* piece, bint with_spans) except -1 nogil


cdef void fill_tables() noexcept
cdef void ask(Probes* probes, Memo memo, Bytes data) noexcept nogil
cdef uint64_t compare(Probes* probes, Memo memo) noexcept nogil
cdef size_t copy_ids(const Probes* probes, uint32_t* out, size_t* places) noexcept nogil
cdef void copy_spans(const Probes* probes, size_t window, uint64_t* out) noexcept nogil
cdef uint64_t first_places(Bytes doubts, size_t at, size_t count) noexcept nogil
cdef uint32_t doubt_about(Bytes doubts, Py_ssize_t start, Py_ssize_t end) noexcept nogil
cdef int answer(Probes* probes, Worker worker, bint with_spans) except -1 nogil
cdef int add_tokens(
    Worker worker, const Piece* piece, const Piece* end, bint with_spans) except -1 nogil
