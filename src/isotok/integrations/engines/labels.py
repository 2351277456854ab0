"""The strings, bytes and text offsets of logprobs."""

import codecs
from collections.abc import Iterable
from typing import Any

from isotok.api.inner import assembly_of
from isotok.integrations.backend import Backend

_Utf8Decoder = codecs.getincrementaldecoder("utf-8")


class LabelCache(dict[int, str]):
    """Each id's label, kept once it has been asked for."""

    def __init__(self, backend: Backend) -> None:
        self.backend, self.assembly = backend, assembly_of(backend)
        self.other_bytes: dict[str, bytes] = {}
        """For the labels given out whose UTF-8 is not their token's bytes."""

    def __missing__(self, token_id: int) -> str:
        label, piece = self.backend.token_label(token_id), self.backend.token_bytes(token_id)
        if piece != label.encode():
            self.other_bytes[label] = piece
        self[token_id] = label
        return label

    def of(self, token_ids: Iterable[int]) -> list[str]:
        return list(map(self.__getitem__, token_ids))

    def bytes_of(self, token_id: int) -> list[int]:
        return list(self.backend.token_bytes(token_id))

    def mend_bytes(self, entries: Iterable[Any]) -> None:
        """For entries whose `bytes` an engine has taken from their `token`, a label."""
        other_bytes = self.other_bytes
        for entry in entries:
            if entry.token in other_bytes:
                entry.bytes = list(other_bytes[entry.token])


def labels_of(tokenizer: Any) -> LabelCache | None:
    """None for a tokenizer that does not run on isotok."""
    backend = getattr(tokenizer, "_tokenizer", None)
    if type(backend) is not Backend:
        return None
    labels: LabelCache | None = vars(backend).get("_labels")
    if labels is None or labels.assembly is not assembly_of(backend):
        labels = vars(backend)["_labels"] = LabelCache(backend)
    return labels


class _End(int):
    """The number of characters that a stream's chunks have begun, and the bytes of an open one."""

    open_bytes = b""


class _LastOffset(int):
    """vLLM starts a stream's next chunk at its last offset plus the length of its last token.

    A label's length is not that of its text, so this gives the chunk's true end for that sum.
    """

    end: _End

    def __add__(self, label_length: int) -> _End:
        return self.end


def text_offsets(pieces: Iterable[bytes], start: int) -> list[int]:
    """For each piece, the character of the text that holds its first byte."""
    decoder = _Utf8Decoder("replace")
    decoder.buffer = getattr(start, "open_bytes", b"")
    finished = start - bool(decoder.buffer)
    offsets: list[int] = []
    for piece in pieces:
        first = decoder.decode(piece[:1])
        # Text that the first byte brings out lies before it, but for a character that it ends.
        ends_one = bool(piece) and not decoder.buffer
        offsets.append(finished + len(first) - ends_one)
        finished += len(first) + len(decoder.decode(piece[1:]))
    if offsets:
        last = offsets[-1] = _LastOffset(offsets[-1])
        last.end = _End(finished + bool(decoder.buffer))
        last.end.open_bytes = decoder.buffer
    return offsets
