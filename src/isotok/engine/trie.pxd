cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.engine.buffers cimport Table
from isotok.engine.hashing cimport place_in, scatter
from isotok.engine.native cimport Bytes
from isotok.engine.strings cimport Strings
from isotok.engine.utf8 cimport Char, read_char

cdef enum:
    # The low bits of an edge.
    IS_KEY = 1
    HAS_CHILDREN = 2
    ROOT = 0x7FFFFFFF

ctypedef struct Node:
    uint64_t edge  # parent + 1 (32 bits), character (30), flags (2); zero in a free slot
    double score

ctypedef struct Walk:
    uint64_t hashed
    uint64_t slot

ctypedef struct Found:
    size_t end  # where the search began, if no key matched
    uint32_t value


@cython.final
cdef class Trie:
    cdef Table table
    cdef Node* nodes
    cdef uint32_t* values
    cdef uint32_t capacity

    cdef bint fill(self, Strings keys, const uint32_t* values, const double* scores) noexcept
    cdef int build(self, Strings keys, const uint32_t* values, const double* scores) except -1


cdef inline Walk from_root() noexcept nogil:
    return Walk(0, ROOT)


cdef inline uint64_t edge_to(uint64_t parent, uint32_t code) noexcept nogil:
    return parent + 1 << 32 | code << 2


cdef inline uint64_t hash_step(uint64_t hashed, uint32_t code) noexcept nogil:
    return scatter(hashed + code + 1)


cdef inline Node* descend(Trie trie, Walk* walk, uint32_t code) noexcept nogil:
    """The child for a character, or the free slot where it would go."""
    cdef uint64_t wanted = edge_to(walk.slot, code)
    walk.hashed = hash_step(walk.hashed, code)
    cdef size_t slot = place_in(walk.hashed, trie.capacity)
    while trie.nodes[slot].edge ^ wanted > 3 and trie.nodes[slot].edge:
        slot = slot + 1 if slot + 1 < trie.capacity else 0
    walk.slot = slot
    return trie.nodes + slot


cdef inline Found longest_key(
    Trie trie, Walk walk, Bytes data, size_t at, size_t end
) noexcept nogil:
    cdef size_t key_end = at, key_slot = 0
    cdef uint64_t edge = HAS_CHILDREN
    cdef Char char_
    while at < end and edge & HAS_CHILDREN:
        char_ = read_char(data + at)
        edge = descend(trie, &walk, char_.code).edge
        at += char_.width
        if edge & IS_KEY:
            key_end, key_slot = at, walk.slot
    return Found(key_end, trie.values[key_slot])
