"""Encodes blocks of documents: as `encode` does, whole, and with one EOS at the end of each."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isotok.api.tokenizer import Tokenizer
from isotok.corpus.framing import Framing
from isotok.corpus.records import Block, Fault, Fragment, count_newlines, decoded
from isotok.engine.cuts.seams import seam_near
from isotok.engine.models import compile_model
from isotok.engine.pipeline import MATCH_NON_SPECIAL, Pipeline
from isotok.spec import models

_FALLBACK_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


class Encoded(NamedTuple):
    """The tokens of a block's good records, or of a fragment. `size` is the bytes of their text."""

    ids: NDArray[Any]
    lengths: NDArray[np.int64]
    size: int
    lines: int
    faults: list[Fault]
    # Whether the next fragment goes on with this document.
    is_open: bool = False


class DocumentEncoder:
    """Immutable, shared by threads, and pickled for a cluster."""

    def __init__(self, tokenizer: Tokenizer, framing: Framing) -> None:
        self.tokenizer, self.framing = Tokenizer(tokenizer), framing
        self.pipeline = _pipeline_for_text(tokenizer)
        self.prefix = np.array(framing.prefix_ids, np.uint32).tobytes()
        self.suffix = np.array(framing.suffix_ids, np.uint32).tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return DocumentEncoder, (self.tokenizer, self.framing)

    def largest_id(self) -> int:
        assembly = self.tokenizer._state.assembly
        return max(assembly.model.id_limit() - 1, 0, *assembly.added.tokens, *self.framing.ids)

    def find_seam(self, text: str, at: int) -> int | None:
        return seam_near(self.pipeline.plan, text, at)

    def encode(self, block: Block | Fragment, seed: int, dtype: str) -> Encoded:
        """`seed` matters only to BPE dropout."""
        if isinstance(block, Fragment):
            encoded = self._encode_fragment(block)
        else:
            encoded = self._encode_column(block, seed) or self._encode_records(block, seed)
        ids, lengths = encoded.ids, encoded.lengths
        # A text can end in an EOS of its own if that is an ordinary token, such as a newline.
        if self.framing.suffix_ids == [self.framing.eos_id] and not encoded.is_open:
            ends = np.cumsum(lengths)
            doubled = np.flatnonzero(lengths > 1)
            doubled = doubled[ids[ends[doubled] - 2] == self.framing.eos_id]
            if len(doubled):
                ids = np.delete(ids, ends[doubled] - 1)
                lengths[doubled] -= 1
        is_as_wide = np.dtype(dtype).itemsize == ids.itemsize
        return encoded._replace(ids=ids.view(dtype) if is_as_wide else ids.astype(dtype))

    def _encode_column(self, block: Block, seed: int) -> Encoded | None:
        if (column := block.column()) is None:
            return None
        try:
            ids, starts = self.pipeline.encode_utf8_batch(
                *column, MATCH_NON_SPECIAL, seed, self.prefix, self.suffix
            )
        except ValueError:
            return None
        size = int(column.offsets[-1] - column.offsets[0])
        lengths = np.diff(np.frombuffer(starts, np.int64))
        return Encoded(np.frombuffer(ids, np.uint32), lengths, size, block.count_lines(), [])

    def _encode_records(self, block: Block, seed: int) -> Encoded:
        rows: list[bytes] = []
        faults, size = [], 0
        for record in block.records():
            if isinstance(record, Fault):
                faults.append(record)
                continue
            line, text = record
            try:
                ids = self.pipeline.encode(text, MATCH_NON_SPECIAL, seed + len(rows))
            except ValueError as error:
                faults.append(Fault(line, str(error)))
            else:
                rows.append(self.prefix + ids + self.suffix)
                size += len(text.encode())
        lengths = np.array([len(row) // 4 for row in rows], np.int64)
        flat = np.frombuffer(b"".join(rows), np.uint32)
        return Encoded(flat, lengths, size, block.count_lines(), faults)

    def _encode_fragment(self, fragment: Fragment) -> Encoded:
        """A seam depends only on the characters around it, so it is one after the context too.

        The tokens of context and data together are thus the context's, then the ones wanted.
        """
        context, data, is_last = fragment
        lines = count_newlines(data)
        prefix, suffix = b"" if context else self.prefix, self.suffix if is_last else b""
        offsets = np.array([0, len(context) + len(data)], np.int64)
        try:
            packed, _ = self.pipeline.encode_utf8_batch(
                context + data, offsets, MATCH_NON_SPECIAL, 0, prefix, suffix
            )
            extra = len(self.pipeline.encode(context.decode(), MATCH_NON_SPECIAL, 0)) // 4
        except ValueError as error:
            record = decoded(1, data)
            fault = record if isinstance(record, Fault) else Fault(1, str(error))
            nothing = np.empty(0, np.uint32)
            return Encoded(nothing, np.zeros(1, np.int64), 0, lines, [fault], not is_last)
        ids = np.frombuffer(packed, np.uint32)[extra if context else 0 :]
        return Encoded(ids, np.array([len(ids)], np.int64), len(data), lines, [], not is_last)


def _pipeline_for_text(tokenizer: Tokenizer) -> Pipeline:
    """A Unigram model finds `</s>` in a text by itself, unless that piece is blanked out."""
    assembly = tokenizer._state.assembly
    model = assembly.spec.model
    if not isinstance(model, models.Unigram):
        return assembly.pipeline
    vocab = list(model.vocab)
    for token in assembly.added.special:
        token_id = assembly.model.token_to_id(token)
        if token_id is not None and len(token) > 1 and not _FALLBACK_BYTE.fullmatch(token):
            vocab[token_id] = ["", vocab[token_id][1]]  # the lowest score sets that of unknowns
    blanked = compile_model(model.replace(vocab=vocab))
    return Pipeline(blanked, assembly.stages, assembly.added.patterns())
