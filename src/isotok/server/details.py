"""The fields of a reply that describe one encoded text."""

from collections.abc import Callable
from typing import Any

import msgspec

from isotok.api.tokenizer import Tokenizer
from isotok.encoding.encoding import Encoding
from isotok.server.models import ServedModel
from isotok.server.protocol import Object, TokenizeRequest, VocabEntry

_SLICE = 1 << 14


def describe(model: ServedModel, request: TokenizeRequest, encoding: Encoding, text: str) -> Object:
    """The keywords of `protocol.Tokens`."""
    tokenizer = model.tokenizer
    fields: Object = {"count": len(encoding)}
    if request.return_prompt:
        fields["prompt"] = text
    if request.return_dropped:
        fields["dropped"] = [char for char in _distinct(text) if _is_dropped(tokenizer, char)]
    if request.count_only:
        return fields
    ids = encoding.ids
    fields["tokens"] = _array(ids)
    if request.return_token_strs:
        fields["token_strs"] = _array(ids, tokenizer.id_to_token)
    if request.return_token_labels:
        fields["token_labels"] = _array(ids, tokenizer.token_label)
    if request.return_token_bytes:
        fields["token_bytes"] = _array(ids, lambda token_id: list(_bytes(tokenizer, token_id)))
    if request.return_offsets:
        fields["offsets"] = _array(encoding.offsets)
    if request.return_vocab:
        fields["vocab"] = {token_id: _entry(model, token_id) for token_id in _distinct(ids)}
    return fields


def _array(values: list[Any], convert: Callable[[Any], Any] | None = None) -> Any:
    """A long list is written in slices, since other requests wait while one call holds the GIL."""
    if len(values) <= _SLICE:
        return values if convert is None else list(map(convert, values))
    written = bytearray()
    for start in range(0, len(values), _SLICE):
        # Each slice's opening bracket overwrites the last one's closing bracket.
        at = max(len(written) - 1, 0)
        msgspec.json.Encoder().encode_into(
            _array(values[start : start + _SLICE], convert), written, at
        )
        written[at] = ord("," if at else "[")
    return msgspec.Raw(written)


def _distinct(values: str | list[int]) -> list[Any]:
    seen: set[Any] = set()
    for start in range(0, len(values), _SLICE):
        seen.update(values[start : start + _SLICE])
    return sorted(seen)


def _bytes(tokenizer: Tokenizer, token_id: int) -> bytes:
    return tokenizer.token_bytes(token_id) or b""


def _entry(model: ServedModel, token_id: int) -> VocabEntry:
    tokenizer = model.tokenizer
    return VocabEntry(
        token_str=tokenizer.id_to_token(token_id) or "",
        label=tokenizer.token_label(token_id) or "",
        bytes=list(_bytes(tokenizer, token_id)),
        special=token_id in model.special_ids,
    )


def _is_dropped(tokenizer: Tokenizer, char: str) -> bool:
    """Offsets cannot tell: the reference lets a dropped byte's neighbours take its place.

    Alone, the character must give at most a prefix space, and between letters nothing at all.
    """

    def spelled(text: str) -> bytes:
        return b"".join(_bytes(tokenizer, i) for i in tokenizer.encode_ordinary(text))

    try:
        return not spelled(char).strip(b" ") and spelled(f"a{char}a") == spelled("aa")
    except ValueError:  # a model without an unknown token refuses what it lacks
        return False
