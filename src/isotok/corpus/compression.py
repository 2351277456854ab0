"""Unpacks a file of one or more streams. Every byte must belong to a whole stream or to padding.

The libraries' own file objects will not do: some take a damaged stream for the end of the file.
"""

import importlib
import io
import sys
from collections.abc import Callable
from typing import IO, Any, NamedTuple

from isotok.corpus.records import FileError

_PACKED_BYTES = 1 << 17
# As `zstd --long=31`. Memory is taken only for the window that a file asks for.
_LARGEST_WINDOW_LOG = 31


def _gzip() -> Any:
    from isal import igzip_lib

    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)


def import_zstd() -> Any:
    return importlib.import_module(
        "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    )


def _zstd() -> Any:
    zstd = import_zstd()
    limit = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={limit: _LARGEST_WINDOW_LOG})


def _bzip2() -> Any:
    import bz2

    return bz2.BZ2Decompressor()


def _xz() -> Any:
    import lzma

    return lzma.LZMADecompressor()


class Compression(NamedTuple):
    new_decompressor: Callable[[], Any]
    magic: bytes
    # Zero bytes may follow a stream in multiples of this, if it is not 0.
    padding: int


COMPRESSIONS = {
    "gzip": Compression(_gzip, b"\x1f\x8b", 1),
    "zstd": Compression(_zstd, b"\x28\xb5\x2f\xfd", 0),
    "bzip2": Compression(_bzip2, b"BZh91AY&SY", 0),
    "xz": Compression(_xz, b"\xfd7zXZ\0", 4),
}


def compression_of(head: bytes) -> str | None:
    return next((name for name, kind in COMPRESSIONS.items() if head.startswith(kind.magic)), None)


class Unpacked(io.BufferedIOBase):
    """`read` gives all that it is asked for until the end, so blocks are the same in every run."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.file, self.kind, self.compression = file, name, COMPRESSIONS[name]
        self.decompressor = self.compression.new_decompressor()
        self.is_at_end = False

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        """The place in the packed file."""
        return self.file.tell()

    def read(self, size: int | None = -1) -> bytes:
        missing = sys.maxsize if size is None or size < 0 else size
        pieces = []
        while missing and not self.is_at_end:
            pieces.append(self._step(missing))
            missing -= len(pieces[-1])
        return b"".join(pieces)

    def _step(self, limit: int) -> bytes:
        packed, is_starved = b"", False
        if self.decompressor.eof:
            packed = self._after_padding(self.decompressor.unused_data)
            if not packed:
                self.is_at_end = True
                return b""
            self.decompressor = self.compression.new_decompressor()
        elif self.decompressor.needs_input:
            packed = self.file.read(_PACKED_BYTES)
            is_starved = not packed
        try:
            data: bytes = self.decompressor.decompress(packed, limit)
        except MemoryError:
            raise
        except Exception as error:  # each library has errors of its own
            raise self._damage(str(error)) from None
        if is_starved and not data and not self.decompressor.eof:
            raise self._damage("the file is cut off")
        return data

    def _after_padding(self, rest: bytes) -> bytes:
        """The start of the next stream, or nothing at the end of the file."""
        unit, zeros = self.compression.padding, 0
        while rest := rest or self.file.read(_PACKED_BYTES):
            zeros += len(rest)
            rest = rest.lstrip(b"\0") if unit else rest
            zeros -= len(rest)
            if rest:
                break
        if unit and zeros % unit:
            raise self._damage(f"{zeros} zero bytes follow a stream")
        return rest

    def _damage(self, problem: str) -> FileError:
        return FileError(f"cannot be unpacked as {self.kind}: {problem}")
