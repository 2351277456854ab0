"""The bytes of a span of a text file: without a byte-order mark, in whole records."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

from isotok.corpus import records
from isotok.corpus.compression import compression_of
from isotok.corpus.records import FileError
from isotok.corpus.shards import Span
from isotok.native.kernel import build_of

line_scanner = build_of("isotok.corpus.readers.line_scanner")

_SEARCH_BYTES = 1 << 16
_SIGNATURE_BYTES = 10


class Separator:
    """What stands between two records. A newline in it also matches CRLF."""

    def __init__(self, text: str) -> None:
        self.literal = text.replace("\r\n", "\n").encode()
        self.pattern = re.compile(b"\r?\n".join(map(re.escape, self.literal.split(b"\n"))))
        # Its matches end in the same places, and a search skips quickly to its first byte.
        self._ending = re.compile(self.pattern.pattern.removeprefix(b"\r?"))
        self.newlines = self.literal.count(b"\n")
        self.longest = len(self.literal) + self.newlines
        # A newline always ends a line. Any other separator can overlap itself, or a CR before it.
        own = re.escape(self.literal + b"\r")
        self._outsider = re.compile(b"" if self.literal == b"\n" else b"[^%s]" % own)

    def split(self, data: bytes) -> list[bytes]:
        if self.newlines and b"\r" in data:
            return self.pattern.split(data)
        return data.split(self.literal)

    def boundary(self, file: IO[bytes], start: int, limit: int | None) -> int | None:
        """The end of a separator soon after `start`. None if none follows, or if the search
        from `limit` is sure to find the same one.

        The search begins at a byte that no separator holds. No match straddles such a byte, so
        the matches after it are those of a search from the start of the file.
        """
        file.seek(start)
        window, is_in_step = b"", False
        while more := file.read(_SEARCH_BYTES):
            window += more
            at = 0
            if not is_in_step and (outsider := self._outsider.search(window)):
                at, is_in_step = outsider.start(), True
            if is_in_step and (match := self._ending.search(window, at)):
                return start + match.end()
            passed = max(len(window) - self.longest, at)
            beyond = passed if limit is None else max(limit - start, 0)
            if beyond < passed and self._outsider.search(window, beyond, passed):
                return None
            start, window = start + passed, window[passed:]
        return None


def read_chunks(
    file: IO[bytes], span: Span, separator: Separator | None, first_size: int = 0
) -> Iterator[bytes]:
    """The span starts and ends between records. The chunks on the way are cut anywhere."""
    start, end = _edges(file, span, separator) if separator else (0, None)
    if start is None:
        return
    at, size = start, first_size or max(records.BLOCK_BYTES, _SIGNATURE_BYTES)
    while chunk := file.read(size if end is None else max(min(size, end - at), 0)):
        if not at and not span.source.may_be_binary:
            _check_start(chunk)
        yield chunk if at else chunk.removeprefix(codecs.BOM_UTF8)
        at, size = at + len(chunk), records.BLOCK_BYTES


def _check_start(chunk: bytes) -> None:
    if chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise FileError("the file is UTF-16: save it as UTF-8")
    if compression := compression_of(chunk):
        raise FileError(f"it is packed with {compression}, which its name does not say: unpack it")


def _edges(file: IO[bytes], span: Span, separator: Separator) -> tuple[int | None, int | None]:
    if span.is_whole:
        return 0, None
    start = separator.boundary(file, span.start, span.end) if span.start else 0
    if start is None:
        return None, None
    end = None if span.end is None else separator.boundary(file, span.end, None)
    file.seek(start)
    return start, end
