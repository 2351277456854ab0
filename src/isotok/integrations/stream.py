"""A DecodeStream for a process that has both kinds of backend."""

import copy
from collections.abc import Sequence
from typing import Any

from tokenizers.decoders import DecodeStream as StockStream

from isotok import decoders, pickles
from isotok.api.tokenizer import Tokenizer
from isotok.integrations.backend import unwrap

__all__ = ["DecodeStream", "StockStream"]


class DecodeStream:
    """Stands in for `tokenizers.decoders.DecodeStream`, whose `step` refuses isotok's backend.

    The kind of backend is known only at the first step, and may change: see `Backend.retire`.
    """

    def __init__(
        self, ids: Sequence[int] | None = None, skip_special_tokens: bool | None = False
    ) -> None:
        self._stream: Any = decoders.DecodeStream(ids, skip_special_tokens)
        self._start = None if ids is None else list(ids), skip_special_tokens
        self._steps: list[Any] = []
        self._served: type | None = None  # a type of backend that `_stream` takes as it is

    def step(self, tokenizer: Any, id: Any) -> Any:
        if type(tokenizer) is not self._served:
            tokenizer = unwrap(tokenizer)
            self._serve(tokenizer)
        text = self._stream.step(tokenizer, id)
        self._steps.append(id if type(id) is int else copy.copy(id))
        return text

    def _serve(self, tokenizer: Any) -> None:
        kind: Any = decoders.DecodeStream if isinstance(tokenizer, Tokenizer) else StockStream
        if type(self._stream) is not kind:
            stream = kind(*self._start)
            for ids in self._steps:
                stream.step(tokenizer, ids)
            self._stream = stream
        self._served = type(tokenizer)

    def __reduce__(self) -> tuple[Any, ...]:
        return *pickles.reduced(type(self)), vars(self) | {"_served": None}

    @classmethod
    def _restore(cls) -> "DecodeStream":
        return cls.__new__(cls)

    def __copy__(self) -> "DecodeStream":
        return copy.deepcopy(self)
