# Built once for each instruction set.
from isotok.engine.memo.misses cimport MOST_MISSES, Misses
from isotok.engine.memo.spilled cimport IndexLine
from isotok.engine.memo.table cimport Memo
from isotok.native.simd cimport Bytes

ctypedef const IndexLine* MissLines[MOST_MISSES]


cdef void hash_misses(Memo memo, Bytes data, Misses* misses) noexcept nogil
cdef void find_entries(Memo memo, Misses* misses) noexcept nogil
cdef void look_up_spilled(Memo memo, Bytes data, Misses* misses) noexcept nogil
