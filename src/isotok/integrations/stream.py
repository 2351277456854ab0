# cython: binding=False, infer_types=True
"""A DecodeStream for a process that has both kinds of backend."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import cython
from cython.cimports.isotok.api.stream import DecodeStream as OwnStream
from cython.cimports.isotok.api.tokenizer import Tokenizer
from tokenizers.decoders import DecodeStream as StockStream

from isotok import pickles
from isotok.integrations.backend import unwrap

__all__ = ["DecodeStream", "StockStream"]


class DecodeStream:
    """Stands in for `tokenizers.decoders.DecodeStream`, whose `step` refuses isotok's backend.

    The kind of backend is known only at the first step, and may change: see `Backend.retire`. All
    that a stream knows is the ids of its last text, `context`, and the ids since, `held`. So one
    of the other kind that is seeded with the first and given the second goes on where it stands.
    """

    def __init__(
        self, ids: Sequence[int] | None = None, skip_special_tokens: bool | None = False
    ) -> None:
        self.own: OwnStream = OwnStream(ids, skip_special_tokens)
        self.served: Any = None  # a type of backend that `own` takes as it is
        self.stock: Any = None  # while this is set, it runs in place of `own`
        self.context: list[int] = []
        self.held: list[int] = []
        self.has_seed = True
        self.skips_special_tokens = bool(skip_special_tokens)

    def step(self, tokenizer: Any, id: Any) -> Any:
        if type(tokenizer) is not self.served:
            tokenizer = unwrap(tokenizer)
            if not isinstance(tokenizer, Tokenizer):
                return self.step_stock(tokenizer, id)
            if self.stock is not None:
                self.own, self.stock = self.resumed(OwnStream, tokenizer), None
            self.served = type(tokenizer)
        return self.own.step(cython.cast(Tokenizer, tokenizer), id)

    def step_stock(self, tokenizer: Any, id: Any) -> Any:
        if self.stock is None:
            ids, shown, _, self.skips_special_tokens = self.own.window.save()
            self.has_seed = not shown
            shown = shown or len(ids)  # until its first text, a stream takes all ids for its seed
            self.context, self.held = ids[:shown], ids[shown:]
            self.stock, self.served = self.resumed(StockStream, tokenizer), None
        text = self.stock.step(tokenizer, id)
        is_list = isinstance(id, Sequence) or getattr(id, "ndim", 0) > 0
        self.held += list(id) if is_list else [id]
        if text is not None:
            # A seed may end within a character, and is then part of the first text.
            self.context = self.context + self.held if self.has_seed else self.held
            self.held, self.has_seed = [], False
        return text

    def resumed(self, kind: Any, tokenizer: Any) -> Any:
        stream = kind(self.context, self.skips_special_tokens)
        if self.held:
            stream.step(tokenizer, self.held)
        return stream

    def __reduce__(self) -> tuple[Any, ...]:
        stream = self.own if self.stock is None else self.stock
        window = self.context, self.held, self.has_seed, self.skips_special_tokens
        return *pickles.reduced(type(self)), {"_stream": stream, "window": window}

    @classmethod
    def _restore(cls) -> DecodeStream:
        return cls()

    def __setstate__(self, state: dict[str, Any]) -> None:
        window = state.get("window", ([], [], True, False))
        self.context, self.held, self.has_seed, self.skips_special_tokens = window
        if isinstance(state["_stream"], OwnStream):
            self.own = state["_stream"]
        else:
            self.stock = state["_stream"]

    def __copy__(self) -> DecodeStream:
        return copy.deepcopy(self)
