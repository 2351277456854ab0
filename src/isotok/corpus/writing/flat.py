"""Megatron's files and NumPy's: the ids back to back, and beside them where each row is."""

import io
import struct
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isotok.corpus.rows import Rows
from isotok.corpus.writing.files import GrowingFile

_ROWS_AT_ONCE = 1 << 18
_MEGATRON_CODES = {"<u2": 8, "<i4": 4}
_MEGATRON_HEADER = struct.Struct("<9sQBQQ")
_NPY_HEADER_BYTES = 128


class _Array:
    """Values of one type, after room for a header."""

    def __init__(self, file: GrowingFile, dtype: str, header_bytes: int) -> None:
        self.file, self.dtype, self.header_bytes = file, np.dtype(dtype), header_bytes
        if not file.size:
            file.append(bytes(header_bytes))

    def __len__(self) -> int:
        return (self.file.size - self.header_bytes) // self.dtype.itemsize

    def append(self, values: NDArray[Any]) -> None:
        self.file.append(values.astype(self.dtype, copy=False))

    def finish(self) -> None:
        self.file.finish()


class _NpyArray(_Array):
    def __init__(self, file: GrowingFile, dtype: str) -> None:
        super().__init__(file, dtype, _NPY_HEADER_BYTES)

    def finish(self) -> None:
        """NumPy pads the header so that it keeps its size whatever the count."""
        header = io.BytesIO()
        fields = {"descr": self.dtype.str, "fortran_order": False, "shape": (len(self),)}
        np.lib.format.write_array_header_1_0(header, fields)  # type: ignore[no-untyped-call, unused-ignore]
        if header.tell() != _NPY_HEADER_BYTES:
            raise RuntimeError(f"NumPy {np.__version__} makes a header of {header.tell()} bytes")
        self.file.finish(header.getvalue())


class _Starts(_NpyArray):
    def __init__(self, file: GrowingFile) -> None:
        super().__init__(file, "<i8")
        if not len(self):
            self.append(np.zeros(1))

    def add_rows(self, start: int, ends: NDArray[np.int64]) -> None:
        self.append(ends)


class _MegatronIndex(_Array):
    """The lengths come first in the file, and all the rest follows from them."""

    def __init__(self, file: GrowingFile, id_dtype: str) -> None:
        super().__init__(file, "<i4", _MEGATRON_HEADER.size)
        self.id_dtype = id_dtype

    def add_rows(self, start: int, ends: NDArray[np.int64]) -> None:
        self.append(np.diff(ends, prepend=start))

    def finish(self) -> None:
        self.file.flush()
        count, width, tokens = len(self), np.dtype(self.id_dtype).itemsize, 0
        for first in range(0, count, _ROWS_AT_ONCE):
            some, offset = min(count - first, _ROWS_AT_ONCE), self.header_bytes + 4 * first
            lengths = np.fromfile(self.file.path, self.dtype, some, offset=offset)
            ends = tokens + np.cumsum(lengths, dtype=np.int64)
            self.file.append(((ends - lengths) * width).astype("<i8"))
            tokens = ends[-1]
        for first in range(0, count + 1, _ROWS_AT_ONCE):
            self.file.append(np.arange(first, min(first + _ROWS_AT_ONCE, count + 1), dtype="<i8"))
        code = _MEGATRON_CODES[self.id_dtype]
        self.file.finish(_MEGATRON_HEADER.pack(b"MMIDIDX", 1, code, count, count + 1))


class FlatWriter:
    def __init__(
        self, files: list[GrowingFile], dtype: str, is_megatron: bool, has_mask: bool
    ) -> None:
        """The files are for the ids, the rows, then the mask and the packed lengths, if any."""
        ids, index, *others = files
        self.ids = _Array(ids, dtype, 0) if is_megatron else _NpyArray(ids, dtype)
        self.index: _Starts | _MegatronIndex
        self.index = _MegatronIndex(index, dtype) if is_megatron else _Starts(index)
        self.mask = _NpyArray(others.pop(0), "u1") if has_mask else None
        self.packed_lengths = _NpyArray(others.pop(), "<i4") if others else None
        self.row_start = len(self.ids)

    def add(self, rows: Rows) -> None:
        if rows.ended:
            ends = len(self.ids) + np.cumsum(rows.lengths[: rows.ended])
            self.index.add_rows(self.row_start, ends)
            self.row_start = int(ends[-1])
        self.ids.append(rows.ids)
        if self.mask is not None and rows.mask is not None:
            self.mask.append(rows.mask)
        if self.packed_lengths is not None and rows.extras:
            self.packed_lengths.append(np.fromiter(chain.from_iterable(rows.extras), np.int32))

    def pause(self) -> None:
        pass

    def finish(self) -> None:
        for array in (self.ids, self.index, self.mask, self.packed_lengths):
            if array is not None:
                array.finish()

    def close(self) -> None:
        pass
