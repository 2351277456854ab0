"""What an output's files are, for each format and set of options."""

import sys
from typing import NamedTuple

import numpy as np

from isotok.corpus.writing.files import GrowingFile
from isotok.corpus.writing.flat import FlatWriter
from isotok.corpus.writing.parquet import ParquetWriter, Unfinished

Writer = FlatWriter | ParquetWriter

INT32_MAX = (1 << 31) - 1
MASK, PACKED_LENGTHS, VALIDATION = ".assistant_masks.npy", ".seq_lengths.npy", ".validation"
SUFFIXES = {"megatron": (".bin", ".idx"), "npy": (".npy", ".starts.npy"), "parquet": (".parquet",)}


class OutputShape(NamedTuple):
    format: str
    chat: bool = False
    pack: int | None = None
    keep: tuple[str, ...] = ()
    # Of an id. It is chosen once the tokenizer is known.
    dtype: str = ""

    @property
    def suffixes(self) -> tuple[str, ...]:
        beside = (MASK,) * self.chat + (PACKED_LENGTHS,) * bool(self.pack)
        return SUFFIXES[self.format] + (() if self.format == "parquet" else beside)

    @property
    def most_tokens(self) -> int:
        """In one document."""
        return sys.maxsize if self.format == "npy" or self.pack else INT32_MAX

    def for_vocabulary(self, vocab_size: int, largest_id: int) -> "OutputShape":
        """Megatron has its own rule, which holds unless holes in the vocabulary make it unsafe."""
        if self.format != "megatron":
            return self._replace(dtype=np.min_scalar_type(largest_id).newbyteorder("<").str)
        if largest_id > INT32_MAX:
            raise ValueError(f"Megatron's format cannot hold the id {largest_id}: use --format npy")
        return self._replace(dtype="<u2" if vocab_size < 65_500 and largest_id < 1 << 16 else "<i4")

    def open_writer(
        self, files: list[GrowingFile], unfinished: Unfinished | None, threads: int
    ) -> Writer:
        if self.format != "parquet":
            return FlatWriter(files, self.dtype, self.format == "megatron", self.chat)
        lists = {"input_ids": self.dtype}
        lists |= {"assistant_masks": "u1"} if self.chat else {}
        lists |= {"seq_lengths": "<i4"} if self.pack else {}
        return ParquetWriter(files[0], lists, self.keep, unfinished, threads)
