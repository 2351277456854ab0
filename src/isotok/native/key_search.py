# cython: infer_types=True
"""Finds many keys in a text, the leftmost and then the longest first, reading each character once.

When a walk down the trie fails, the text that it has read is its node's text. So the matches in
it, and the walk that is under way at its end, are worked out beforehand for every node.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.atomics import publish, read_published
from cython.cimports.isotok.native.buffers import Buffer, Table, extend, reserve
from cython.cimports.isotok.native.kernel import ByteSet, add_byte, kernel
from cython.cimports.isotok.native.key_search import MOST_TRIES, KeyCursor, Link, Match
from cython.cimports.isotok.native.simd import Bytes, store32
from cython.cimports.isotok.native.strings import Strings, string_at
from cython.cimports.isotok.native.trie import (
    IS_KEY,
    ROOT,
    Trie,
    Walk,
    descend,
    from_root,
    value_in,
)
from cython.cimports.isotok.native.utf8 import NO_CHAR, read_char
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcmp


def add_match(matches: Buffer, match: Match) -> cython.int:
    cython.cast(cython.pointer[Match], extend(matches, cython.sizeof(Match)))[0] = match
    return 0


class KeySearch:
    def __init__(self, keys: Strings) -> None:
        """No key is empty. Of equal ones the last counts."""
        self.keys, self.kernel, self.is_indexed = keys, kernel(), 0
        self.tries: cython.size_t = 0
        self.first_bytes: ByteSet
        self.second_bytes: ByteSet
        self.has_single_byte: cython.bint = False
        for number in range(keys.count):
            key = string_at(keys, number)
            add_byte(cython.address(self.first_bytes), key.data[0])
            add_byte(cython.address(self.second_bytes), key.data[min(1, key.size - 1)])
            self.has_single_byte |= key.size == 1

    def index(self) -> cython.int:
        """Builds the trie and its links, unless that is done. A search does so when it needs to."""
        keys, numbers = self.keys, Buffer()
        for number in range(keys.count):
            store32(extend(numbers, 4), number)
        trie, link_table, settled = Trie(), Table(), Buffer()
        trie.build(keys, cython.cast(cython.pointer[uint32_t], numbers.data), cython.NULL)
        link_table.allocate(trie.capacity * cython.sizeof(Link))
        with cython.critical_section(self):
            if not self.is_indexed:
                self.trie, self.link_table, self.settled = trie, link_table, settled
                self.links = cython.cast(cython.pointer[Link], link_table.data)
                self.link_all(keys)
                publish(cython.address(self.is_indexed), True)
        return 0

    def link_all(self, keys: Strings) -> cython.int:
        """All keys advance a character a round, since a link rests on those of shorter texts."""
        table = Table()
        table.allocate(keys.count * cython.sizeof(KeyCursor))
        cursors = cython.cast(cython.pointer[KeyCursor], table.data)
        count: cython.size_t = keys.count
        room: cython.size_t = 0
        for i in range(count):  # each character of a key adds at most one match
            cursors[i] = KeyCursor(Link(from_root(), 0, room, room), from_root(), i)
            room += string_at(keys, i).size
        reserve(self.settled, room * cython.sizeof(Match))
        while count:
            unfinished: cython.size_t = 0
            for i in range(count):
                key = string_at(keys, cursors[i].key)
                self.advance(cursors + i, key.data)
                cursors[unfinished] = cursors[i]
                unfinished += cursors[i].link.size < key.size
            count = unfinished
        return 0

    def advance(self, cursor: cython.pointer[KeyCursor], key: Bytes) -> cython.int:
        link = cython.address(cursor.link)
        char = read_char(key + link.size)
        self.settled.size = link.end * cython.sizeof(Match)
        if descend(self.trie, cython.address(cursor.walk), char.code).edge & IS_KEY:
            link.rest, link.first = from_root(), link.end
            number = value_in(self.trie, cursor.walk.slot)
            add_match(self.settled, Match(0, link.size + char.width, number))
        elif link.size:
            self.follow(cython.address(link.rest), char.code, link.size, self.settled)
        link.size += char.width
        link.end = self.settled.size // cython.sizeof(Match)
        self.links[cursor.walk.slot] = link[0]
        return 0

    def follow(
        self, walk: cython.pointer[Walk], code: uint32_t, at: cython.size_t, matches: Buffer
    ) -> cython.int:
        """Reads the character at `at`, and adds the matches that it settles."""
        while True:
            child = walk[0]
            if descend(self.trie, cython.address(child), code).edge:
                walk[0] = child
                return 0
            if walk.slot == ROOT:
                return 0
            link = self.links + walk.slot
            start = at - link.size
            for i in range(link.first, link.end):
                match = cython.cast(cython.pointer[Match], self.settled.data)[i]
                add_match(matches, Match(start + match.start, start + match.end, match.key))
            walk[0] = link.rest

    def is_false_start(self, data: Bytes, size: cython.size_t) -> cython.bint:
        """Tries each key. A few times, that costs less than the index."""
        self.tries += 1  # threads may miss each other's, which changes no result
        if self.tries > MOST_TRIES:
            return False
        for number in range(self.keys.count):
            key = string_at(self.keys, number)
            if key.size <= size and not memcmp(key.data, data, key.size):
                return False
        return True

    def find_all(
        self, data: Bytes, at: cython.size_t, end: cython.size_t, matches: Buffer
    ) -> cython.int:
        second_bytes: cython.pointer[ByteSet] = cython.NULL
        if not self.has_single_byte:
            second_bytes = cython.address(self.second_bytes)
        walk = from_root()
        while True:
            if walk.slot == ROOT:
                at = self.kernel.find(cython.address(self.first_bytes), second_bytes, data, at, end)
                if at == end:
                    return 0
                if not read_published(cython.address(self.is_indexed)):
                    if self.is_false_start(data + at, end - at):
                        at += 1
                        continue
                    with cython.gil:
                        self.index()
            elif at == end:
                return self.follow(cython.address(walk), NO_CHAR, at, matches)
            char = read_char(data + at)
            self.follow(cython.address(walk), char.code, at, matches)
            at += char.width
