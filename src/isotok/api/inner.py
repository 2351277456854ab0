"""What isotok's own higher layers may ask of a Tokenizer, beyond its public methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from isotok.encoding.encoding import from_source
from isotok.encoding.source import LazySource

if TYPE_CHECKING:
    from collections.abc import Callable

    from isotok.api.assembly import Assembly
    from isotok.api.tokenizer import Tokenizer
    from isotok.encoding.encoding import Encoding
    from isotok.encoding.source import Details


def assembly_of(tokenizer: Tokenizer) -> Assembly:
    """The compiled stages and added tokens. After a change to those it is another object."""
    return tokenizer._state.assembly


def change_assembly(tokenizer: Tokenizer, change: Callable[[Assembly], Assembly]) -> Assembly:
    """One atomic step. `change` runs again if another thread changes the tokenizer meanwhile."""
    return tokenizer._change(change)


def encoding_from(
    tokenizer: Tokenizer,
    ids: bytes,
    details: Details,
    add_special_tokens: bool,
    truncation: Any,
    padding: Any,
) -> Encoding:
    """Truncates, post-processes and pads the packed ids of one text, as `encode` would.

    `details` is called for a field only if that is read: see LazySource.
    """
    settings = tokenizer._settings(add_special_tokens, truncation=truncation, padding=padding)
    return from_source(settings, LazySource(ids, details))
