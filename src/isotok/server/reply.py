"""Writes a reply's JSON piece by piece, up to a limit.

So a long reply is never held twice, and other requests do not wait while one call holds the GIL.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from isotok.server.errors import HttpError
from isotok.server.limits import Allowance

Items = TypeVar("Items", bound=Sequence[Any])

_SLICE = 1 << 12


def slices(items: Items) -> Iterator[Items]:
    """At least one, which may be empty."""
    for start in range(0, len(items) or 1, _SLICE):
        yield items[start : start + _SLICE]  # type: ignore[misc]


class Reply:
    """A JSON object. Each value is followed by a comma, which a closing bracket overwrites."""

    def __init__(self, allowance: Allowance, on_progress: Callable[[], None]) -> None:
        self.allowance = allowance
        self.on_progress = on_progress
        self.json = bytearray(b"{")

    def add(self, name: str, value: object) -> None:
        self.json += b'"%b":%b,' % (name.encode(), msgspec.json.encode(value))

    def add_long(
        self, name: str, items: Items, convert: Callable[[Items], Any] | None = None
    ) -> None:
        """`convert` makes a slice of the items into part of a list, a dict or a string."""
        json = self.json
        json += b'"%b":' % name.encode()
        for index, part in enumerate(slices(items)):
            written = msgspec.json.encode(part if convert is None else convert(part))
            if index == 0:
                json += written
            else:  # joined in place of a closing and an opening mark
                json[-1:] = b"" if written.startswith(b'"') else b","
                json += memoryview(written)[1:]
            self.reserve(0)
            self.on_progress()
        json += b","

    def add_objects(self, name: str, items: Iterable[Any], write: Callable[[Any], None]) -> None:
        """A list of one object for each item, whose fields `write` adds."""
        self.json += b'"%b":[' % name.encode()
        for item in items:
            self.json += b"{"
            write(item)
            self._close(b"},")
            self.on_progress()
        self._close(b"],")

    def reserve(self, size: int) -> None:
        """Refuses the request if `size` more bytes would not fit."""
        if len(self.json) + size > (limit := self.allowance.reply_bytes):
            message = f"the reply would be larger than the limit of {limit} bytes"
            raise HttpError(f"{message}: ask for fewer fields, or send less", None, 413)

    def finish(self) -> memoryview:
        self._close(b"}")
        return memoryview(self.json)

    def _close(self, bracket: bytes) -> None:
        if self.json.endswith(b","):
            del self.json[-1]
        self.json += bracket
        self.reserve(0)
