"""The bytes of Parquet's pages and footer. The numbers are those of its parquet.thrift."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from isotok import __version__
from isotok.corpus.compression import import_zstd
from isotok.corpus.writing.thrift import Long, struct, varint

MAGIC = b"PAR1"
_BOOLEAN, _INT32, _INT64, _DOUBLE, _BYTE_ARRAY = 0, 1, 2, 5, 6
_UTF8, _LIST, _UINT8, _UINT16, _UINT32, _UINT64 = 0, 3, 11, 12, 13, 14
_OPTIONAL, _REPEATED = 1, 2
_PLAIN, _RLE, _ZSTD, _DATA_PAGE = 0, 3, 6, 0
# The definition levels of a list that is empty, and of an element.
_EMPTY, _PRESENT = 1, 3
# The physical and the converted type, by NumPy's or Python's name.
_TYPES = {
    "uint8": (_INT32, _UINT8),
    "uint16": (_INT32, _UINT16),
    "uint32": (_INT32, _UINT32),
    "int32": (_INT32, None),
    "int": (_INT64, None),
    "uint64": (_INT64, _UINT64),
    "str": (_BYTE_ARRAY, _UTF8),
    "bytes": (_BYTE_ARRAY, None),
    "float": (_DOUBLE, None),
    "bool": (_BOOLEAN, None),
}


class Column(NamedTuple):
    name: str
    type: str
    is_list: bool


class Page(NamedTuple):
    data: bytes
    levels: int
    unpacked_size: int


class ColumnChunk(msgspec.Struct, array_like=True):
    """The pages of one column in one row group."""

    offset: int = 0
    levels: int = 0
    unpacked_size: int = 0
    size: int = 0


class RowGroup(NamedTuple):
    rows: int
    chunks: list[ColumnChunk]


def list_page(values: NDArray[Any], lengths: NDArray[np.int64], continues: bool) -> Page:
    """Lists of integers. If it `continues`, its first list began in the page before."""
    slots = np.maximum(lengths, 1)  # an empty list takes a level too
    firsts, count = np.cumsum(slots) - slots, int(slots.sum())
    repeats = np.ones(count, bool)
    repeats[firsts] = continues
    if count == len(values):
        definitions = _with_size(varint(count << 1) + bytes([_PRESENT]))
    else:
        bits = np.ones((count, 2), bool)
        bits[firsts[lengths == 0]] = _EMPTY & 1, _EMPTY >> 1
        definitions = _bit_packed(bits)
    plain = values.astype("<u4", copy=False).data
    return _page(b"".join([_bit_packed(repeats), definitions, plain]), count)


def scalar_page(values: Sequence[Any]) -> Page:
    """Values of one Python type, or None."""
    present = [value for value in values if value is not None]
    kind: Any = type(present[0]) if present else bytes
    if kind in (str, bytes):
        plain = b"".join(map(_with_size, map(str.encode, present) if kind is str else present))
    elif kind is int:
        plain = np.array([value % (1 << 64) for value in present], "<u8").tobytes()
    elif kind is float:
        plain = np.array(present, "<f8").tobytes()
    else:
        plain = np.packbits(present, bitorder="little").tobytes()
    definitions = _bit_packed(np.array([value is not None for value in values]))
    return _page(definitions + plain, len(values))


def _bit_packed(bits: NDArray[np.bool_]) -> bytes:
    """Levels as one run of groups of eight. Each level is a row of `bits`, lowest bit first."""
    groups, width = -(-len(bits) // 8), bits.size // len(bits)
    packed = np.packbits(bits, bitorder="little").tobytes().ljust(groups * width, b"\0")
    return _with_size(varint(groups << 1 | 1) + packed)


def _with_size(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def _page(body: bytes, levels: int) -> Page:
    packed = import_zstd().compress(body, 1)
    details = {1: levels, 2: _PLAIN, 3: _RLE, 4: _RLE}
    header = struct({1: _DATA_PAGE, 2: len(body), 3: len(packed), 5: details})
    return Page(header + packed, levels, len(header) + len(body))


def footer(columns: list[Column], groups: list[RowGroup]) -> bytes:
    schema = [{4: "schema", 5: len(columns)}]
    for name, kind, is_list in columns:
        physical, converted = _TYPES[kind]
        if is_list:
            schema += {3: _OPTIONAL, 4: name, 5: 1, 6: _LIST}, {3: _REPEATED, 4: "list", 5: 1}
        schema.append({1: physical, 3: _OPTIONAL, 4: "element" if is_list else name, 6: converted})
    described = [
        {
            1: list(map(_describe_chunk, columns, chunks)),
            2: Long(sum(chunk.unpacked_size for chunk in chunks)),
            3: Long(rows),
        }
        for rows, chunks in groups
    ]
    total = Long(sum(group.rows for group in groups))
    data = struct({1: 1, 2: schema, 3: total, 4: described, 6: f"isotok version {__version__}"})
    return data + len(data).to_bytes(4, "little") + MAGIC


def _describe_chunk(column: Column, chunk: ColumnChunk) -> dict[int, Any]:
    details = {
        1: _TYPES[column.type][0],
        2: [_PLAIN, _RLE],
        3: [column.name, "list", "element"] if column.is_list else [column.name],
        4: _ZSTD,
        5: Long(chunk.levels),
        6: Long(chunk.unpacked_size),
        7: Long(chunk.size),
        9: Long(chunk.offset),
    }
    return {2: Long(0), 3: details}
