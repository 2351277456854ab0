cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from isotok.engine.chars cimport CharTable
from isotok.engine.deferred cimport Resolver
from isotok.engine.kernel cimport WINDOW, CutRules, Kernel
from isotok.engine.memo cimport Key, Slot, inline_key, line_of
from isotok.engine.native cimport Bytes, prefetch
from isotok.engine.worker cimport Worker

cdef enum:
    # Chunks that are looked up in one go, and how many slots are asked for ahead of the first.
    BLOCK = 512
    LEAD = 24
    # A place says where a chunk's ids go among the block's, and whether it missed.
    PLACE_MASK = 0x7FFF
    MISSED = 0x8000

ctypedef struct Probe:
    Key key
    Slot* line

ctypedef struct Value:
    uint32_t words[4]

ctypedef Probe Probes[BLOCK]
ctypedef Value Values[BLOCK + 4]
ctypedef Value FourValues[4]
ctypedef uint16_t Places[BLOCK + 4]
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


cdef inline Probe start_probe(
    Slot* slots, int shift, const Key* masks, Bytes data, size_t size
) noexcept nogil:
    cdef Key key = inline_key(masks, data, size)
    cdef Slot* line = slots + line_of(key, shift)
    prefetch(line)
    return Probe(key, line)


cdef inline size_t end_probe(
    const Probe* probe, Value* found, uint16_t* place, size_t written
) noexcept nogil:
    """Returns how many ids there are with this chunk's."""
    cdef Key key = probe.key
    cdef Slot* slot = probe.line
    slot += slot.key.low ^ key.low | slot.key.high ^ key.high != 0
    cdef size_t is_miss = slot.key.low ^ key.low | slot.key.high ^ key.high != 0
    memcpy(found, slot.ids, sizeof(Value))
    place[0] = written + is_miss * MISSED
    return written + (slot.count & is_miss - 1)
