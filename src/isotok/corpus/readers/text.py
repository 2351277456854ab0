"""Plain text: one document, or as many as a separator makes. A long one comes in fragments."""

from collections.abc import Callable, Iterator
from typing import IO

import numpy as np

from isotok.corpus import records
from isotok.corpus.readers.streams import Separator, read_chunks
from isotok.corpus.records import Block, Column, Fault, Fragment, count_newlines, decoded
from isotok.corpus.shards import Span
from isotok.engine.cuts.seams import CONTEXT

SeamFinder = Callable[[str, int], int | None]

# How many bytes at the end of a block are searched for a seam.
_WINDOW = 2048
# A window may start or end inside a character, which leaves up to this many stray bytes.
_STRAY = 3


def read_text(
    file: IO[bytes], span: Span, separator_text: str | None, find_seam: SeamFinder
) -> Iterator[Block | Fragment]:
    separator = Separator(separator_text) if separator_text else None
    overlap = separator.longest if separator else 0
    held = bytearray()  # the document so far, or what follows its last fragment
    context = b""
    for chunk in read_chunks(file, span, separator):
        if separator:
            # A separator that ends in this chunk may have begun in the one before.
            kept = max(len(held) - overlap, 0)
            first, *pieces = separator.split(bytes(held[kept:]) + chunk)
            held[kept:] = first
            if pieces:
                ended = bytes(held)
                held = bytearray(pieces.pop())
                if context:
                    yield Fragment(context, ended, is_last=True)
                    context = ended = b""
                yield Pieces([ended, *pieces], separator.newlines, drops_blank=True)
        else:
            held += chunk
        # White space alone may yet turn out to be no document.
        is_long = len(held) >= records.BLOCK_BYTES and not held[-len(chunk) :].isspace()
        if is_long and (seam := _last_seam(held, len(held) - overlap, find_seam)):
            yield Fragment(context, bytes(memoryview(held)[: seam[0]]), is_last=False)
            del held[: seam[0]]
            context = seam[1]
    if context:
        yield Fragment(context, bytes(held), is_last=True)
    elif held or not separator:
        yield Pieces([bytes(held)], 0, drops_blank=separator is not None)


def _last_seam(data: bytearray, end: int, find_seam: SeamFinder) -> tuple[int, bytes] | None:
    """A seam shortly before `end`, and the characters before it on which it depends."""
    start = max(end - _WINDOW, 0)
    window = data[start : max(end, 0)].decode(errors="surrogateescape")[:-_STRAY]
    seam = find_seam(window, CONTEXT + _STRAY)
    if seam is None:
        return None
    before, context = window[:seam], window[seam - CONTEXT : seam]
    size = len(before.encode(errors="surrogateescape"))
    return start + size, context.encode(errors="surrogateescape")


class Pieces:
    """Texts, each followed in the file by a separator with `newlines` newlines."""

    def __init__(self, pieces: list[bytes], newlines: int, drops_blank: bool) -> None:
        self.pieces, self.newlines, self.drops_blank = pieces, newlines, drops_blank

    def count_lines(self) -> int:
        return count_newlines(b"".join(self.pieces)) + self.newlines * len(self.pieces)

    def column(self) -> Column:
        texts = list(filter(bytes.strip, self.pieces)) if self.drops_blank else self.pieces
        return Column(b"".join(texts), np.cumsum([0, *map(len, texts)], dtype=np.int64))

    def records(self) -> Iterator[tuple[int, str] | Fault]:
        line = 1
        for piece in self.pieces:
            if piece.strip() or not self.drops_blank:
                yield decoded(line, piece)
            line += piece.count(b"\n") + self.newlines
