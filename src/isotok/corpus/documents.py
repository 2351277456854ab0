"""Encodes blocks of documents: as `encode` does, whole, and with one EOS at the end of each."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from isotok.api.tokenizer import Tokenizer
from isotok.corpus.encoded import Encoded, EncoderOptions, hashes_of, kept_values, narrowed
from isotok.corpus.framing import Framing
from isotok.corpus.records import Block, Fault, Fragment, Texts
from isotok.corpus.rows import Rows
from isotok.corpus.special_ids import TextEncoder
from isotok.engine.pipeline import MATCH_NON_SPECIAL


class DocumentEncoder:
    def __init__(self, tokenizer: Tokenizer, framing: Framing, options: EncoderOptions) -> None:
        self.tokenizer, self.framing, self.options = Tokenizer(tokenizer), framing, options
        self.text_encoder = TextEncoder(self.tokenizer)
        self.prefix = np.array(framing.prefix_ids, np.uint32).tobytes()
        self.suffix = np.array(framing.suffix_ids, np.uint32).tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return DocumentEncoder, (self.tokenizer, self.framing, self.options)

    def find_seam(self, text: str, at: int) -> int | None:
        return self.text_encoder.pipeline.seam_near(text, at, MATCH_NON_SPECIAL)

    def encode(self, block: Block | Fragment, seed: int) -> Encoded:
        if isinstance(block, Fragment):
            encoded = self._encode_fragment(block)
        else:
            encoded = self._encode_block(block, seed)
        rows = encoded.rows if encoded.rows.is_open else self._with_single_eos(encoded.rows)
        return encoded._replace(rows=rows._replace(ids=narrowed(rows.ids, self.options.dtype)))

    def _encode_block(self, block: Block, seed: int) -> Encoded:
        reading = self.options.reading
        texts = block.texts(reading.field)
        if reading.keep:
            kept, causes = _kept_by_line(block, reading.keep)
            texts = texts.without(causes)
        try:
            rows = self._rows(texts, seed)
        except ValueError:  # the model refuses one of them
            texts = texts.without(dict(self._refusals(texts)))
            rows = self._rows(texts, seed)
        if reading.keep:
            rows = rows._replace(extras=[kept[line] for line in texts.lines])
        hashes = hashes_of(texts.each()) if self.options.needs_hashes else None
        size = int(texts.offsets[-1] - texts.offsets[0])
        return Encoded(rows, size, texts.line_count, texts.faults, hashes)

    def _refusals(self, texts: Texts) -> Iterator[Fault]:
        for line, text in zip(texts.lines, texts.each(), strict=True):
            try:
                self._ids(text, b"", b"")
            except ValueError as error:
                yield _refusal(line, error)

    def _rows(self, texts: Texts, seed: int) -> Rows:
        frame = self.prefix, self.suffix
        return Rows(*self.text_encoder.encode(texts.data, texts.offsets, seed, *frame))

    def _ids(self, text: Any, prefix: bytes, suffix: bytes) -> Any:
        offsets = np.array([0, len(text)], np.int64)
        return self.text_encoder.encode(text, offsets, 0, prefix, suffix)[0]

    def _encode_fragment(self, fragment: Fragment) -> Encoded:
        """A seam depends only on the characters around it, so it is one after the context too.

        The tokens of context and data together are thus the context's, then the ones wanted.
        """
        context, data, is_last, digest, lines, fault, _ = fragment
        prefix, suffix = b"" if context else self.prefix, self.suffix if is_last else b""
        ids = np.empty(0, np.uint32)
        try:
            if not fault:
                extra = len(self._ids(context, b"", b"")) if context else 0
                ids = self._ids(context + data, prefix, suffix)[extra:]
        except ValueError as error:
            fault = _refusal(1, error)
        rows = Rows(ids, np.array([len(ids)], np.int64), is_open=not is_last)
        hashes = np.array([digest], np.uint64) if is_last and self.options.needs_hashes else None
        return Encoded(rows, len(data), lines, [fault] if fault else [], hashes, is_fragment=True)

    def _with_single_eos(self, rows: Rows) -> Rows:
        """A text can end in an EOS of its own if that is an ordinary token, such as a newline."""
        if self.framing.suffix_ids != [self.framing.eos_id]:
            return rows
        ends = rows.lengths.cumsum()
        (doubled,) = (rows.lengths > 1).nonzero()
        doubled = doubled[rows.ids[ends[doubled] - 2] == self.framing.eos_id]
        if not len(doubled):
            return rows
        rows.lengths[doubled] -= 1
        return rows._replace(ids=np.delete(rows.ids, ends[doubled] - 1))


def _kept_by_line(block: Block, names: tuple[str, ...]) -> tuple[dict[int, Any], dict[int, str]]:
    """The values, and for the other lines why there are none."""
    kept, causes = {}, {}
    for item in block.records():
        line, record = item
        if isinstance(item, Fault):
            causes[line] = item.cause
            continue
        try:
            kept[line] = kept_values(record, names)
        except ValueError as error:
            causes[line] = str(error)
    return kept, causes


def _refusal(line: int, error: ValueError) -> Fault:
    """Without the text's number in the batch."""
    return Fault(line, getattr(error, "cause", None) or str(error))
