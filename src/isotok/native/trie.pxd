cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Table
from isotok.native.hashing cimport place_in, scatter
from isotok.native.simd cimport Bytes, prefetch
from isotok.native.strings cimport Strings
from isotok.native.utf8 cimport Char, read_char

cdef enum:
    # The low bits of an edge.
    IS_KEY = 1
    CHILDREN = 0x1FE  # a mark for the character of each
    FLAGS = 0x1FF
    ROOT = 0x7FFFFFFF

ctypedef struct Node:
    uint64_t edge  # parent + 1 (32 bits), character (23), flags (9); zero in a free slot
    double score  # or the value, in a trie without scores

ctypedef struct Walk:
    uint64_t hashed
    uint64_t slot

# The hashes of a text's last characters, by how many they are.
ctypedef struct Recent:
    uint64_t one
    uint64_t two
    uint64_t three
    uint64_t four

ctypedef struct Found:
    size_t end  # where the search began, if no key matched
    uint32_t value
    uint32_t slot


@cython.final
cdef class Trie:
    cdef Table table
    cdef Node* nodes
    cdef uint32_t* values  # NULL in a trie without scores
    cdef uint32_t capacity

    cdef bint fill(self, Strings keys, const uint32_t* values, const double* scores) noexcept
    cdef int build(self, Strings keys, const uint32_t* values, const double* scores) except -1


cdef inline Walk from_root() noexcept nogil:
    return Walk(0, ROOT)


cdef inline uint64_t edge_to(uint64_t parent, uint32_t code) noexcept nogil:
    return ((parent + 1) << 32) | (code << 9)


cdef inline uint64_t child_mark(uint32_t code) noexcept nogil:
    return 2 << ((code ^ (code >> 3)) & 7)


cdef inline uint64_t hash_step(uint64_t hashed, uint32_t code) noexcept nogil:
    return scatter(hashed + code + 1)


cdef inline Node* descend(Trie trie, Walk* walk, uint32_t code) noexcept nogil:
    """The child for a character, or the free slot where it would go."""
    cdef uint64_t wanted = edge_to(walk.slot, code)
    walk.hashed = hash_step(walk.hashed, code)
    cdef size_t slot = place_in(walk.hashed, trie.capacity)
    while (trie.nodes[slot].edge ^ wanted) > FLAGS and trie.nodes[slot].edge:
        slot = slot + 1 if slot + 1 < trie.capacity else 0
    walk.slot = slot
    return trie.nodes + slot


cdef inline uint32_t value_in(Trie trie, size_t slot) noexcept nogil:
    return trie.values[slot] if trie.values else <uint32_t>trie.nodes[slot].score


cdef inline void fetch_node(Trie trie, uint64_t hashed) noexcept nogil:
    prefetch(trie.nodes + place_in(hashed, trie.capacity))


cdef inline void expect(Trie trie, Recent* recent, Char char_) noexcept nogil:
    """Starts to fetch the nodes that end in the next character. Shorter ones tend to be cached,
    and longer ones not to exist."""
    cdef uint64_t five = hash_step(recent.four, char_.code)
    recent.four = hash_step(recent.three, char_.code)
    recent.three = hash_step(recent.two, char_.code)
    recent.two = hash_step(recent.one, char_.code)
    recent.one = hash_step(0, char_.code)
    fetch_node(trie, recent.two)
    if char_.width < 3:
        fetch_node(trie, recent.three)
        fetch_node(trie, recent.four)
        fetch_node(trie, five)
    else:
        fetch_node(trie, recent.one)


cdef inline void expect_walk(Trie trie, Walk walk, Bytes data, size_t at, size_t end) noexcept nogil:
    """Starts to fetch the first nodes of a walk. Keys outside ASCII tend to be short."""
    cdef Char char_
    end = min(end, at + 8)
    while at < end:
        char_ = read_char(data + at)
        walk.hashed = hash_step(walk.hashed, char_.code)
        fetch_node(trie, walk.hashed)
        at = at + 1 if char_.width == 1 else end


cdef inline Found longest_key(
    Trie trie, Walk walk, Bytes data, size_t at, size_t end
) noexcept nogil:
    cdef size_t key_end = at, key_slot = 0
    cdef uint64_t edge = CHILDREN
    cdef Char char_
    while at < end:
        char_ = read_char(data + at)
        if not edge & child_mark(char_.code):
            break
        edge = descend(trie, &walk, char_.code).edge
        at += char_.width
        if edge & IS_KEY:
            key_end, key_slot = at, walk.slot
    return Found(key_end, value_in(trie, key_slot), key_slot)
