"""Values with arrays in them as bytes, each with its size and checksum. No pickle is stored."""

import struct
from collections.abc import Iterator
from typing import IO, Any, TypeVar

import msgspec
import numpy as np
from isal.isal_zlib import crc32

T = TypeVar("T")

_HEADER = struct.Struct("<QI")


def to_frame(value: object) -> bytes:
    data = msgspec.msgpack.encode(value, enc_hook=lambda array: (array.dtype.str, array.data))
    return _HEADER.pack(len(data), crc32(data)) + data


def read_frames(file: IO[bytes], kind: type[T]) -> Iterator[T]:
    """Raises ValueError for one that is damaged, as a power cut can leave it."""
    end = file.seek(0, 2)
    file.seek(0)
    while header := file.read(_HEADER.size):
        size, checksum = _HEADER.unpack(header.ljust(_HEADER.size, b"\xff"))
        if not 0 < size <= end or crc32(data := file.read(size)) != checksum:
            raise ValueError(f"{file.name} is damaged")
        yield msgspec.msgpack.decode(data, type=kind, dec_hook=_to_array)


def _to_array(kind: Any, stored: Any) -> Any:
    return np.frombuffer(stored[1], stored[0])
