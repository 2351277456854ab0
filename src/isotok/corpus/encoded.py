"""What becomes of a block, and what texts and conversations share on the way."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from isotok.corpus.records import Block, Fault, Fragment, Reading, required_field, type_name
from isotok.corpus.rows import Rows


class Encoded(NamedTuple):
    """The tokens of a block's good records, or of a fragment."""

    rows: Rows
    text_bytes: int
    lines: int
    faults: list[Fault]
    # With a validation set, a hash of each ended row's content.
    hashes: NDArray[np.uint64] | None = None
    is_fragment: bool = False


class EncoderOptions(NamedTuple):
    """The options that a block's result depends on."""

    reading: Reading
    dtype: str
    needs_hashes: bool
    pack: int | None


class BlockEncoder(Protocol):
    """Immutable, shared by threads, and pickled for other processes."""

    options: EncoderOptions

    def find_seam(self, text: str, at: int) -> int | None: ...

    def encode(self, block: Block | Fragment, seed: int) -> Encoded:
        """`seed` matters only to BPE dropout."""


def hashes_of(contents: Iterable[Any]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, contents), np.uint64)


def narrowed(ids: NDArray[np.uint32], dtype: str) -> NDArray[Any]:
    return ids.view(dtype) if np.dtype(dtype).itemsize == ids.itemsize else ids.astype(dtype)


def kept_values(record: Any, names: tuple[str, ...]) -> list[Any]:
    """Raises ValueError unless Parquet can hold each."""
    return [_kept_value(required_field(record, name, "--keep"), name) for name in names]


def _kept_value(value: Any, name: str) -> Any:
    kind = type(value)
    if kind is int:
        if not -(1 << 63) <= value < 1 << 64:
            raise ValueError(f"the field {name!r} is an integer of more than 64 bits")
    elif kind is str:
        value.encode()  # which refuses a lone surrogate
    elif isinstance(value, np.generic):
        return _kept_value(value.item(), name)
    elif value is not None and kind not in (bytes, float, bool):
        raise ValueError(f"the field {name!r} is {type_name(value)}, not a string or a number")
    return value
