"""Plain text: one document, or as many as a separator makes. A long one comes in fragments."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from isotok.corpus.readers.fragments import Fragmenter, SeamFinder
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

# As for git, a file is binary if it has a zero byte among so many at its start.
_BINARY_TEST_BYTES = 8000


def read_text(
    file: IO[bytes], span: Span, separator_text: str | None, find_seam: SeamFinder
) -> Iterator[Block | Fragment]:
    separator = Separator(separator_text) if separator_text else None
    overlap = separator.longest if separator else 0
    document = Fragmenter(find_seam, counts_lines=True)
    held, chunks = document.held, read_chunks(file, span, separator)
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
                if document.context:
                    yield document.finish()
                yield SeparatedTexts(
                    [bytes(held), *pieces[:-1]], separator.newlines, drops_blank=True
                )
                held[:] = pieces[-1]
        else:
            held += chunk
        # White space alone may yet turn out to be no document.
        if not held[-len(chunk) :].isspace() and (fragment := document.cut(overlap)):
            yield fragment
    if document.context:
        yield document.finish()
    elif held or not separator:
        yield SeparatedTexts([bytes(held)], 0, drops_blank=separator is not None)


class SeparatedTexts:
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
