# Built once for each instruction set.
from libc.stdint cimport uint32_t, uint64_t

from isotok.engine.memo.entries cimport Key, Value
from isotok.engine.memo.lines cimport Level
from isotok.native.simd cimport Bytes, Sixteen

cdef enum:
    BLOCK = 64

# Up to BLOCK chunks on their way through the inline table.
ctypedef struct Lookups:
    size_t count
    const uint32_t* edges  # where each chunk starts, and where the last one ends
    Key keys[BLOCK]
    uint32_t lines[BLOCK]  # in bytes from the table's start
    const Value* values[BLOCK + 4]
    uint32_t places[BLOCK + 4]  # of each chunk's first id, among those of the block

# By which halves of a line's two keys match: how the line's address becomes that of the value to
# copy, and whether the chunk is missed.
ctypedef struct Outcomes:
    size_t mask[16]
    size_t offset[16]
    uint64_t is_miss[16]

ctypedef Sixteen FourValues[4]
ctypedef size_t FourCounts[4]
ctypedef uint64_t SpanTable[256]
ctypedef uint32_t BlockWords[BLOCK]


cdef void fill_tables() noexcept
cdef void prefetch_lines(Lookups* block, Level table, Bytes data) noexcept nogil
cdef uint64_t compare_keys(Lookups* block, Level table) noexcept nogil
cdef size_t copy_ids(Lookups* block, uint32_t* out) noexcept nogil
cdef void copy_spans(const Lookups* block, uint64_t* out) noexcept nogil
