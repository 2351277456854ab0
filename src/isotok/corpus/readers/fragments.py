"""Divides a long document at seams, so that it is never held whole."""

from collections.abc import Callable

from xxhash import xxh3_64

from isotok.corpus import records
from isotok.corpus.readers.streams import line_scanner
from isotok.corpus.records import Fragment, count_newlines, utf8_fault
from isotok.engine.cuts.seams import CONTEXT

SeamFinder = Callable[[str, int], int | None]

# How many bytes at the end of a block are searched for a seam.
_WINDOW = 2048
# A window may start or end inside a character, which leaves up to this many stray bytes.
_STRAY = 3


class Fragmenter:
    """The caller adds to `held`: the document so far, or what follows its last fragment."""

    def __init__(self, find_seam: SeamFinder, counts_lines: bool) -> None:
        """`counts_lines` says that the text's newlines are those of the file."""
        self.find_seam, self.counts_lines = find_seam, counts_lines
        self.held, self.context, self.hasher = bytearray(), b"", xxh3_64()

    def cut(self, spared: int = 0) -> Fragment | None:
        """A fragment, if enough is held and there is a seam before its last `spared` bytes."""
        if len(self.held) < records.BLOCK_BYTES:
            return None
        end = max(len(self.held) - spared, 0)
        start = max(end - _WINDOW, 0)
        window = self.held[start:end].decode(errors="surrogateescape")[:-_STRAY]
        if (seam := self.find_seam(window, CONTEXT + _STRAY)) is None:
            return None
        size = start + len(window[:seam].encode(errors="surrogateescape"))
        fragment = self._take(size, is_last=False)
        self.context = window[seam - CONTEXT : seam].encode(errors="surrogateescape")
        return fragment

    def finish(self) -> Fragment:
        fragment = self._take(len(self.held), is_last=True)
        self.context = b""
        self.hasher.reset()
        return fragment

    def _take(self, size: int, is_last: bool) -> Fragment:
        data = bytes(memoryview(self.held)[:size])
        del self.held[:size]
        self.hasher.update(data)
        lines = count_newlines(data) if self.counts_lines else int(is_last)
        fault = None if line_scanner.is_text(data) else utf8_fault(1, data, self.counts_lines)
        return Fragment(self.context, data, is_last, self.hasher.intdigest(), lines, fault)
