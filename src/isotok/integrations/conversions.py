# cython: infer_types=True
"""Short ways between ids, tokens and text, which transformers walks one Python call at a time.

Like those of `calls`, each hands whatever it does not know to the stock method.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.isotok.api.state import State
from cython.cimports.isotok.api.tokenizer import Tokenizer
from cython.cimports.isotok.integrations.calls import inherits, only_holds

from isotok.decoding.chain import decode_tokens
from isotok.integrations.backend import Backend


def state_of(tokenizer: Any) -> State | None:
    """None unless the backend is isotok's, with its own methods."""
    backend = tokenizer._tokenizer
    if type(backend) is not Backend:
        return None
    if "token_to_id" in backend.__dict__ or "id_to_token" in backend.__dict__:
        return None
    return cython.cast(Tokenizer, backend).current()


def conversion_methods(base: Any) -> dict[str, Any]:
    """Replacements for methods of `base`, which must still have its own."""
    stock_to_tokens, stock_to_ids = base.convert_ids_to_tokens, base.convert_tokens_to_ids
    stock_to_string = base.convert_tokens_to_string
    lookup_steps, decoder_steps = (
        [(name, getattr(base, name, None))]
        for name in ("_convert_token_to_id_with_added_voc", "backend_tokenizer")
    )

    def to_tokens(self: Any, ids: Any, skip_special_tokens: Any = False) -> Any:
        state = state_of(self)
        if state is None or not only_holds(ids, int):
            return stock_to_tokens(self, ids, skip_special_tokens)
        if skip_special_tokens:
            skipped = set(self.all_special_ids)
            ids = [token_id for token_id in ids if token_id not in skipped]
        return [state.id_to_token(token_id) for token_id in ids]

    def to_ids(self: Any, tokens: Any) -> Any:
        state = state_of(self)
        if state is None or not inherits(self, lookup_steps):
            return stock_to_ids(self, tokens)
        if type(tokens) is str:
            found = state.token_to_id(tokens)
            return self.unk_token_id if found is None else found
        if not only_holds(tokens, str):
            return stock_to_ids(self, tokens)
        ids = []
        for token in tokens:
            found = state.token_to_id(token)
            ids.append(self.unk_token_id if found is None else found)
        return ids

    def to_string(self: Any, tokens: Any) -> Any:
        state = state_of(self)
        if state is None or not (only_holds(tokens, str) and inherits(self, decoder_steps)):
            return stock_to_string(self, tokens)
        return decode_tokens(state.stages.decoder, tokens)

    return {
        "convert_ids_to_tokens": to_tokens,
        "convert_tokens_to_ids": to_ids,
        "convert_tokens_to_string": to_string,
    }
