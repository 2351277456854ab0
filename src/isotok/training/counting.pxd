cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint32_t, uint64_t

from isotok.engine.cuts.cutter cimport Cutter
from isotok.engine.cuts.seams cimport Seams, SeamScratch
from isotok.engine.steps.step cimport Chain
from isotok.engine.steps.text cimport Text
from isotok.engine.tasks cimport Section
from isotok.native.buffers cimport Buffer
from isotok.native.kernel cimport WINDOW
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Units
from isotok.native.threads cimport Job
from isotok.training.rounds cimport Round
from isotok.training.words cimport Words, WordTable

cdef enum:
    # How many words ahead a table's slot is fetched.
    AHEAD = 8
    # `cut_window` writes a little past a window's places.
    PLACES = WINDOW + 128

ctypedef struct FoundWord:
    Bytes text
    uint64_t hashed
    uint64_t count
    uint32_t size
    uint32_t shard

ctypedef struct HashedWindow:
    uint32_t ends[PLACES]
    uint64_t hashes[PLACES]


@cython.final
cdef class Reader:
    cdef Text text
    cdef WordTable chunks, added
    cdef Buffer chunk_counts, found, marks
    cdef SeamScratch seam_scratch
    cdef HashedWindow window

    cdef int count_chunks(self, Cutter cutter, Bytes data, size_t size) except -1 nogil
    cdef int find_words(self, Chain steps, uint32_t shard_count) except -1 nogil
    cdef int add_found(
        self, Bytes text, size_t size, uint64_t count, uint32_t shard_count) except -1 nogil


cdef class WordCounter(Job):
    cdef Seams seams
    cdef readonly size_t threads, counted
    cdef Chain first_steps, chunk_steps
    cdef Cutter cutter
    cdef bint tracks, counts_added, is_merging
    cdef list readers, shards
    cdef PyObject** reader_items
    cdef PyObject** shard_items
    cdef Round round
    cdef int64_t next_ticket

    cdef int share_out(self, bint is_merging, size_t threads) except -1
    cdef int run(self, size_t thread) except -1 nogil
    cdef int read_tasks(self, Reader reader, size_t thread) except -1 nogil
    cdef int read_section(self, Reader reader, Section section) except -1 nogil
    cdef int read_lines(self, Reader reader, Units units) except -1 nogil
    cdef int read(self, Reader reader, Units units, bint continues) except -1 nogil
    cdef int merge_shard(self, size_t shard) except -1 nogil


cdef int merge_found(WordTable table, size_t shard, Buffer words) except -1 nogil
