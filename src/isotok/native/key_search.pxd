cimport cython
from libc.stdint cimport int64_t, uint32_t

from isotok.native.buffers cimport Buffer, Table
from isotok.native.kernel cimport ByteSet, Kernel
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Strings
from isotok.native.trie cimport Trie, Walk

cdef enum:
    MOST_TRIES = 4

ctypedef struct Match:
    uint32_t start
    uint32_t end
    uint32_t key

# What happens when a node's text cannot go on.
ctypedef struct Link:
    Walk rest  # the end of that text, where a key may still be under way
    uint32_t size  # of the text, in bytes
    uint32_t first  # the matches before `rest`, as a range of `settled`
    uint32_t end

ctypedef struct KeyCursor:
    Link link
    Walk walk
    uint32_t key


@cython.final
cdef class KeySearch:
    cdef Strings keys
    cdef int64_t is_indexed
    cdef size_t tries  # without the index
    cdef Trie trie
    cdef Kernel kernel
    cdef ByteSet first_bytes, second_bytes
    cdef bint has_single_byte
    cdef Table link_table
    cdef Link* links
    cdef Buffer settled

    cdef int index(self) except -1
    cdef int link_all(self, Strings keys) except -1
    cdef int advance(self, KeyCursor* cursor, Bytes key) except -1
    cdef int follow(self, Walk* walk, uint32_t code, size_t at, Buffer matches) except -1 nogil
    cdef bint is_false_start(self, Bytes data, size_t size) noexcept nogil
    cdef int find_all(self, Bytes data, size_t at, size_t end, Buffer matches) except -1 nogil


cdef int add_match(Buffer matches, Match match) except -1 nogil
