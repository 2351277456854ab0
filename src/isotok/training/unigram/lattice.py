# cython: infer_types=True
"""How often each piece is expected in the corpus, over all ways to cut each word.

A pass from a word's end sums the probability of the rest of it, at each place. A pass from its
start then lets the word's count flow along the pieces, each taking its share of that sum. Neither
takes a logarithm: a sum that gets tiny is scaled up, with those that later sums will read.

Expected counts are added up as integers, so they do not depend on the order of words or threads.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.isotok.native.atomics import take_ticket
from cython.cimports.isotok.native.buffers import Buffer, Table, View, extend
from cython.cimports.isotok.native.simd import prefetch
from cython.cimports.isotok.native.threads import Job, run_together
from cython.cimports.isotok.training.unigram.lattice import TASK_SIZE, Edge, ScoredPiece, Sums
from cython.cimports.isotok.training.unigram.substrings import LONGEST_STRETCH, Stretch, Substrings
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t

from isotok.engine.settings import get_threads

TINY = cython.declare(cython.double, 2.0**-300)
HUGE = cython.declare(cython.double, 2.0**600)


class Lattice(Job):
    """`pieces` is always an array of the struct Piece. Each character must be one."""

    def __init__(self, substrings: Substrings) -> None:
        self.longest, self.stretches = substrings.longest, substrings.stretches
        self.size, self.longest_piece = substrings.chars.size // 4, substrings.length
        self.unit = 2.0**62 / max(substrings.total, 1)  # a count of one
        self.threads = get_threads()
        self.sums, self.edges, self.expected = Table(), Table(), Table()
        self.sums.allocate(self.threads * cython.sizeof(Sums))
        self.edges.allocate(
            self.threads * LONGEST_STRETCH * self.longest_piece * cython.sizeof(Edge)
        )
        self.pieces: cython.pointer[cython.const[ScoredPiece]] = cython.NULL
        self.piece_count = self.next_ticket = 0

    def renumber(self, new_numbers: Any) -> None:
        """Takes, as uint32, each piece's new number or that of its longest ancestor that stays."""
        view = View(new_numbers)
        numbers = cython.cast(cython.pointer[uint32_t], view.data)
        longest = cython.cast(cython.pointer[uint32_t], self.longest.data)
        with cython.nogil:
            for at in range(self.size):
                longest[at] = numbers[longest[at]]

    def expected_counts(self, pieces: Any) -> bytes:
        """As doubles."""
        view, result = View(pieces), Buffer()
        self.pieces = cython.cast(cython.pointer[ScoredPiece], view.data)
        count = self.piece_count = view.size // cython.sizeof(ScoredPiece)
        self.expected.allocate(8 * count * self.threads)
        self.next_ticket = 0
        run_together(self, self.threads)
        by_thread = cython.cast(cython.pointer[uint64_t], self.expected.data)
        counts = cython.cast(cython.pointer[cython.double], extend(result, 8 * count))
        for piece in range(count):
            total: uint64_t = 0
            for thread in range(self.threads):
                total += by_thread[thread * count + piece]
            counts[piece] = total / self.unit
        return result.to_bytes()

    def run(self, thread: cython.size_t) -> cython.int:
        sums = cython.cast(cython.pointer[Sums], self.sums.data) + thread
        edges = cython.cast(cython.pointer[Edge], self.edges.data)
        edges += thread * LONGEST_STRETCH * self.longest_piece
        expected = cython.cast(cython.pointer[uint64_t], self.expected.data)
        expected += thread * self.piece_count
        stretches = cython.cast(cython.pointer[Stretch], self.stretches.data)
        count = self.stretches.size // cython.sizeof(Stretch)
        first: cython.size_t = TASK_SIZE * take_ticket(cython.address(self.next_ticket))
        while first < count:
            for i in range(first, min(first + TASK_SIZE, count)):
                edge_count = self.sum_backward(stretches[i], sums, edges)
                sums.arrivals[0] = stretches[i].count * self.unit
                flow_forward(sums, edges, edge_count, expected)
            first = TASK_SIZE * take_ticket(cython.address(self.next_ticket))
        return 0

    def sum_backward(
        self, stretch: Stretch, sums: cython.pointer[Sums], edges: cython.pointer[Edge]
    ) -> cython.size_t:
        """Lists the edges, those of the last place first, and returns their number."""
        longest = cython.cast(cython.pointer[uint32_t], self.longest.data) + stretch.start
        size: cython.size_t = stretch.end - stretch.start
        count: cython.size_t = 0
        for at in range(size):
            prefetch(self.pieces + longest[at])
            sums.arrivals[at] = 0
        sums.onward[size], sums.arrivals[size] = 1, 0
        for at in reversed(range(size)):
            total: cython.double = 0
            number = longest[at]
            while number:
                piece = self.pieces[number]
                weight = piece.probability * sums.onward[at + piece.length]
                edges[count] = Edge(weight, number, at, at + piece.length)
                total += weight
                count += 1
                number = piece.parent
            sums.onward[at], sums.inverse[at] = total, 1 / total
            if total < TINY:
                # The cap matters only to a piece that outweighs all others by far even so.
                for later in range(at, min(at + self.longest_piece, size + 1)):
                    sums.onward[later] = min(sums.onward[later] / TINY, HUGE)
        return count

    def best_splits(self, pieces: Any, places: Any) -> bytes:
        """For each piece, the probability of its best cut into other pieces, as a double.

        `places` says, as uint32, where each occurs.
        """
        view, place_view, result = View(pieces), View(places), Buffer()
        self.pieces = cython.cast(cython.pointer[ScoredPiece], view.data)
        count = view.size // cython.sizeof(ScoredPiece)
        out = cython.cast(cython.pointer[cython.double], extend(result, 8 * count))
        place = cython.cast(cython.pointer[uint32_t], place_view.data)
        best = cython.cast(cython.pointer[Sums], self.sums.data).onward
        with cython.nogil:
            for i in range(count):
                prefetch(
                    self.longest.data + 4 * cython.cast(cython.size_t, place[min(i + 8, count - 1)])
                )
                out[i] = self.best_split(place[i], self.pieces[i].length, best)
        return result.to_bytes()

    def best_split(
        self, place: cython.size_t, length: cython.size_t, best: cython.pointer[cython.double]
    ) -> cython.double:
        longest = cython.cast(cython.pointer[uint32_t], self.longest.data) + place
        best[length] = 1
        for at in reversed(range(length)):
            best[at], number = 0, longest[at]
            while number:
                piece = self.pieces[number]
                if at + piece.length <= length and piece.length < length:
                    best[at] = max(best[at], piece.probability * best[at + piece.length])
                number = piece.parent
        return best[0]


def flow_forward(
    sums: cython.pointer[Sums],
    edges: cython.pointer[cython.const[Edge]],
    count: cython.size_t,
    expected: cython.pointer[uint64_t],
) -> None:
    for i in reversed(range(count)):
        edge = edges[i]
        flow = sums.arrivals[edge.start] * (edge.weight * sums.inverse[edge.start])
        sums.arrivals[edge.end] += flow
        expected[edge.piece] += cython.cast(int64_t, flow)
