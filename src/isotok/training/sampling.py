# cython: infer_types=True
"""Keeps some of a corpus out of training, to measure the result on.

Each text is taken as passages of equal size, and every n-th is held out. A hash of the text's start
says which, so most short texts are trained on whole and the others are held out whole, with all
their copies. The choice does not depend on a file's format or on how the corpus is divided.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer, View, append, reserve
from cython.cimports.isotok.native.hashing import combine, hash_bytes
from cython.cimports.isotok.native.simd import Bytes, load64
from cython.cimports.isotok.native.strings import UTF8, Units, to_str
from cython.cimports.isotok.native.utf8 import is_continuation
from cython.cimports.isotok.training.rounds import CONTINUED_TEXT, WHOLE_TEXT, Round
from cython.cimports.isotok.training.sampling import PASSAGE, REACH, SURE_PASSAGE


class Sampler:
    """For one shard. `sample` gets the first `room` bytes of what is held out."""

    def __init__(self, fraction: float, room: int, is_first_shard: bool) -> None:
        self.period = min(round(1 / fraction), 1 << 32) if fraction else 0
        self.room = room
        self.passages_seen = 0 if is_first_shard else SURE_PASSAGE
        self.sample: list[str] = []
        self.trained_size = self.phase = self.position = 0
        self.opening = Buffer()

    def add(self, texts: Round, data: object, offsets: object, continues: bool) -> None:
        """Rows of valid UTF-8 between int64 offsets. The first may continue a text from a seam."""
        text, edges = View(data), View(offsets)
        texts.sources.append(text)
        for row in range(1, edges.size // 8):
            start, end = load64(edges.data + 8 * row - 8), load64(edges.data + 8 * row)
            if not start <= end <= text.size:
                raise ValueError(f"the offsets of text {row - 1} are not within the data")
            kind = CONTINUED_TEXT if continues and row == 1 else WHOLE_TEXT
            if kind == WHOLE_TEXT:
                self.begin_text(text.data + start, end - start)
            self.add_row(texts, text.data + start, end - start, kind)

    def begin_text(self, data: Bytes, size: cython.size_t) -> cython.int:
        self.position = self.opening.size = 0
        reserve(self.opening, PASSAGE)
        append(self.opening, data, min(size, PASSAGE))  # a copy, as the hash reads past the end
        self.phase = combine(hash_bytes(self.opening.data, self.opening.size), 0) >> 32
        return 0

    def add_row(
        self, texts: Round, data: Bytes, size: cython.size_t, kind: cython.size_t
    ) -> cython.int:
        first: cython.size_t = self.position // PASSAGE
        end: cython.size_t = (self.position + size + PASSAGE - 1) // PASSAGE if self.period else 0
        done: cython.size_t = 0
        for passage in range(first, end):
            at: cython.Py_ssize_t = passage * PASSAGE - self.position
            self.passages_seen += at >= 0
            is_sure: cython.bint = at >= 0 and self.passages_seen == SURE_PASSAGE
            if (passage + self.phase) % self.period and not is_sure:
                continue
            start, stop = edge_near(data, size, at), edge_near(data, size, at + PASSAGE)
            texts.add_sections(Units(data + done, start - done, UTF8), kind)
            if self.room > 0:
                self.sample.append(to_str(data + start, stop - start))
                self.room -= stop - start
            self.trained_size += start - done
            done, kind = stop, WHOLE_TEXT
        self.position += size
        self.trained_size += size - done
        return texts.add_sections(Units(data + done, size - done, UTF8), kind)


def edge_near(data: Bytes, size: cython.size_t, at: cython.Py_ssize_t) -> cython.size_t:
    """The next space if one is near, and else the next character."""
    if at <= 0:
        return 0
    edge: cython.size_t = min(cython.cast(cython.size_t, at), size)
    for place in range(edge, min(edge + REACH, size)):
        if data[place] == 0x20:
            return place
    while edge < size and is_continuation(data[edge]):
        edge += 1
    return edge
