"""Plain text: one document, or as many as a separator makes. A long one comes in fragments."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any

from xxhash import xxh3_64

from isotok.corpus import records
from isotok.corpus.readers.streams import Separator, line_scanner, read_chunks
from isotok.corpus.records import (
    BINARY,
    Block,
    Fault,
    Fragment,
    Objects,
    Texts,
    count_newlines,
    utf8_fault,
)
from isotok.corpus.shards import Span
from isotok.engine.cuts.seams import CONTEXT

SeamFinder = Callable[[str, int], int | None]

# How many bytes at the end of a block are searched for a seam.
_WINDOW = 2048
# A window may start or end inside a character, which leaves up to this many stray bytes.
_STRAY = 3
# As for git, a file is binary if it has a zero byte among so many at its start.
_BINARY_TEST_BYTES = 8000


def read_text(
    file: IO[bytes], span: Span, separator_text: str | None, find_seam: SeamFinder
) -> Iterator[Block | Fragment]:
    separator = Separator(separator_text) if separator_text else None
    overlap = separator.longest if separator else 0
    held = bytearray()  # the document so far, or what follows its last fragment
    context, hasher = b"", xxh3_64()

    def fragment(data: bytes, is_last: bool) -> Fragment:
        if not context:
            hasher.reset()
        hasher.update(data)
        return Fragment(context, data, is_last, hasher.intdigest())

    chunks = read_chunks(file, span, separator)
    head = next(chunks, b"")
    if span.source.may_be_binary and head.find(b"\0", 0, _BINARY_TEST_BYTES) >= 0:
        yield Objects([Fault(1, BINARY)], 0, "line")
        return
    for chunk in chain([head], chunks):
        if separator:
            # A separator that ends in this chunk may have begun in the one before.
            kept = max(len(held) - overlap, 0)
            first, *pieces = separator.split(bytes(held[kept:]) + chunk)
            held[kept:] = first
            if pieces:
                ended = bytes(held)
                held = bytearray(pieces.pop())
                if context:
                    yield fragment(ended, is_last=True)
                    context = ended = b""
                yield Pieces([ended, *pieces], separator.newlines, drops_blank=True)
        else:
            held += chunk
        # White space alone may yet turn out to be no document.
        is_long = len(held) >= records.BLOCK_BYTES and not held[-len(chunk) :].isspace()
        if is_long and (seam := _last_seam(held, len(held) - overlap, find_seam)):
            yield fragment(bytes(memoryview(held)[: seam[0]]), is_last=False)
            del held[: seam[0]]
            context = seam[1]
    if context:
        yield fragment(bytes(held), is_last=True)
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

    unit = "line"

    def __init__(self, pieces: list[bytes], newlines: int, drops_blank: bool) -> None:
        self.pieces, self.newlines, self.drops_blank = pieces, newlines, drops_blank

    def count_lines(self) -> int:
        return count_newlines(b"".join(self.pieces)) + self.newlines * len(self.pieces)

    def texts(self, field: str) -> Texts:
        is_valid = line_scanner.is_text(b"\n".join(self.pieces))
        items = self.records()
        if not is_valid:
            items = (utf8_fault(*item) or item for item in items)
        return Texts.of(items, self.count_lines())

    def records(self) -> Iterator[Any]:
        line = 1
        for piece in self.pieces:
            if not self.drops_blank or piece.strip():
                yield line, piece
            line += piece.count(b"\n") + self.newlines
