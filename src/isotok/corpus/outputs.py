"""The output formats. Each makes its files of two: all the ids, and each document's length."""

import io
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 1 << 18
_NPY_HEADER_BYTES = 128
_MEGATRON_CODES = {"<u2": 8, "<i4": 4}
_ROW_GROUP_TOKENS = 1 << 22
# A row is one page, which Parquet limits to 2 GiB.
_LONGEST_ROW = 1 << 28
_INT32_MAX = (1 << 31) - 1


class Joined(NamedTuple):
    """`ids` starts with room for the format's header."""

    ids: Path
    lengths: Path
    dtype: str
    documents: int
    tokens: int

    def read_lengths(self) -> Iterator[NDArray[np.int64]]:
        with self.lengths.open("rb") as file:
            while chunk := file.read(8 * _ROWS_AT_ONCE):
                yield np.frombuffer(chunk, "<i8")

    def read_ends(self) -> Iterator[NDArray[np.int64]]:
        total = 0
        for lengths in self.read_lengths():
            ends = total + np.cumsum(lengths)
            total = ends[-1]
            yield ends


class Format(NamedTuple):
    """`write` makes the file `written`. If there is an `ids_suffix`, the ids become that file."""

    ids_suffix: str | None
    written: str
    write: Callable[[Joined, IO[bytes]], None]
    # From the size of the vocabulary and the largest id.
    choose_dtype: Callable[[int, int], str]
    # In one document.
    most_tokens: int
    header_bytes: int = 0

    @property
    def suffixes(self) -> tuple[str, ...]:
        return (self.ids_suffix, self.written) if self.ids_suffix else (self.written,)


def _narrowest(vocab_size: int, largest_id: int) -> str:
    return np.min_scalar_type(largest_id).newbyteorder("<").str


def _megatron_dtype(vocab_size: int, largest_id: int) -> str:
    """Megatron's rule, unless holes in the vocabulary make it unsafe."""
    if largest_id > _INT32_MAX:
        raise ValueError(f"Megatron's format cannot hold the id {largest_id}: use --format npy")
    return "<u2" if vocab_size < 65_500 and largest_id < 1 << 16 else "<i4"


def _write_megatron_index(joined: Joined, file: IO[bytes]) -> None:
    count, width = joined.documents, np.dtype(joined.dtype).itemsize
    code = _MEGATRON_CODES[joined.dtype]
    file.write(struct.pack("<9sQBQQ", b"MMIDIDX", 1, code, count, count + 1))
    for lengths in joined.read_lengths():
        file.write(lengths.astype("<i4").data)
    for lengths, ends in zip(joined.read_lengths(), joined.read_ends(), strict=True):
        file.write(((ends - lengths) * width).astype("<i8").data)
    for first in range(0, count + 1, _ROWS_AT_ONCE):
        file.write(np.arange(first, min(first + _ROWS_AT_ONCE, count + 1), dtype="<i8").data)


def _write_npy_starts(joined: Joined, file: IO[bytes]) -> None:
    with joined.ids.open("r+b") as ids:
        ids.write(_npy_header(joined.dtype, joined.tokens))
    file.write(_npy_header("<i8", joined.documents + 1) + bytes(8))
    for ends in joined.read_ends():
        file.write(ends.astype("<i8").data)


def _npy_header(dtype: str, count: int) -> bytes:
    """NumPy pads the header so that it keeps its size whatever the count."""
    header = io.BytesIO()
    fields = {"descr": dtype, "fortran_order": False, "shape": (count,)}
    np.lib.format.write_array_header_1_0(header, fields)  # type: ignore[no-untyped-call, unused-ignore]
    if header.tell() != _NPY_HEADER_BYTES:
        raise RuntimeError(f"NumPy {np.__version__} makes a header of {header.tell()} bytes")
    return header.getvalue()


def _write_parquet(joined: Joined, file: IO[bytes]) -> None:
    import pyarrow
    import pyarrow.parquet

    dtype = np.dtype(joined.dtype)
    kind = pyarrow.list_(pyarrow.from_numpy_dtype(dtype))
    schema = pyarrow.schema([("input_ids", kind)])
    with (
        joined.ids.open("rb") as source,
        pyarrow.parquet.ParquetWriter(
            file, schema, use_dictionary=False, compression="zstd", write_statistics=False
        ) as writer,
    ):
        for starts in _row_groups(joined):
            count = int(starts[-1])
            data = pyarrow.py_buffer(source.read(count * dtype.itemsize))
            ids = pyarrow.Array.from_buffers(kind.value_type, count, [None, data])
            buffers = [None, pyarrow.py_buffer(starts.astype(np.int32))]
            rows = pyarrow.Array.from_buffers(kind, len(starts) - 1, buffers, children=[ids])
            writer.write_table(pyarrow.Table.from_arrays([rows], schema=schema))


def _row_groups(joined: Joined) -> Iterator[NDArray[np.int64]]:
    """The row starts of each group, from 0."""
    for lengths in joined.read_lengths():
        starts = np.concatenate(([0], np.cumsum(lengths)))
        while len(starts) > 1:
            rows = max(int(np.searchsorted(starts, starts[0] + _ROW_GROUP_TOKENS, "right")) - 1, 1)
            yield starts[: rows + 1] - starts[0]
            starts = starts[rows:]


FORMATS = {
    "megatron": Format(".bin", ".idx", _write_megatron_index, _megatron_dtype, _INT32_MAX),
    "npy": Format(
        ".npy", ".starts.npy", _write_npy_starts, _narrowest, sys.maxsize, _NPY_HEADER_BYTES
    ),
    "parquet": Format(None, ".parquet", _write_parquet, _narrowest, _LONGEST_ROW),
}
