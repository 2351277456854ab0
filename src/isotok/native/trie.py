# cython: infer_types=True
"""A trie over characters whose nodes lie in one hash table.

A node's place comes from the hash of its whole prefix, so the loads of one walk do not wait for
each other, and building needs no sorting. Its parent and character are compared, so a match is
exact. Marks for its children spare most failing steps their read.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Table, refuse
from cython.cimports.isotok.native.hashing import place_in
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import prefetch
from cython.cimports.isotok.native.strings import Strings, string_at
from cython.cimports.isotok.native.trie import (
    IS_KEY,
    ROOT,
    Node,
    child_mark,
    descend,
    edge_to,
    fetch_node,
    from_root,
    hash_step,
)
from cython.cimports.isotok.native.utf8 import read_char
from cython.cimports.libc.stdint import uint32_t, uint64_t


class Trie:
    def build(
        self,
        keys: Strings,
        values: cython.pointer[cython.const[uint32_t]],
        scores: cython.pointer[cython.const[cython.double]],
    ) -> cython.int:
        """Of equal keys the last counts. Those that are empty, or whose value is NO_TOKEN, are left
        out. `scores` may be NULL."""
        self.table = Table()
        capacity: cython.size_t = 5 * keys.count + 64
        while True:
            if capacity >= ROOT:
                refuse(b"the tokens are too many or too long to index")
            self.capacity = capacity
            self.table.allocate(capacity * (cython.sizeof(Node) + (4 if scores else 0)))
            self.nodes = cython.cast(cython.pointer[Node], self.table.data)
            if scores:
                self.values = cython.cast(cython.pointer[uint32_t], self.nodes + capacity)
            if self.fill(keys, values, scores):
                return 0
            capacity *= 2

    def fill(
        self,
        keys: Strings,
        values: cython.pointer[cython.const[uint32_t]],
        scores: cython.pointer[cython.const[cython.double]],
    ) -> cython.bint:
        """Returns False if the table gets too full."""
        room: cython.size_t = self.capacity // 5 * 3
        for index in range(keys.count):
            ahead = string_at(keys, min(index + 4, keys.count - 1))
            hashed: uint64_t = 0
            at: cython.size_t = 0
            while at < ahead.size:
                char = read_char(ahead.data + at)
                at += char.width
                hashed = hash_step(hashed, char.code)
                fetch_node(self, hashed)
            if scores:
                prefetch(self.values + place_in(hashed, self.capacity))
            if values[index] == NO_TOKEN:
                continue
            key = string_at(keys, index)
            walk = from_root()
            at = 0
            while at < key.size:
                char = read_char(key.data + at)
                at += char.width
                edge = edge_to(walk.slot, char.code)
                node = descend(self, cython.address(walk), char.code)
                room -= not node.edge
                if not room:
                    return False
                if at < key.size:
                    node.edge |= edge | child_mark(read_char(key.data + at).code)
                else:
                    node.edge |= edge | IS_KEY
                    node.score = scores[index] if scores else values[index]
                    if scores:
                        self.values[walk.slot] = values[index]
        return True
