"""The fields of a reply that describe one encoded text."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from isotok.api.inner import assembly_of
from isotok.api.tokenizer import Tokenizer
from isotok.encoding.encoding import Encoding
from isotok.engine.pipeline import MATCH_ALL
from isotok.server.errors import HttpError
from isotok.server.limits import MAX_STRETCH
from isotok.server.models import ServedModel
from isotok.server.protocol import TokenizeRequest, VocabEntry
from isotok.server.reply import Reply, slices

_MANY_TOKENS, _SAMPLE_SIZE = 500_000, 10_000


def describe(
    reply: Reply, model: ServedModel, request: TokenizeRequest, encoding: Encoding, text: str
) -> None:
    """Adds the fields of `protocol.Tokens`."""
    if request.return_offsets and not request.count_only:
        _check_stretches(model.tokenizer, text)
    reply.add("count", len(encoding))
    if not request.count_only:
        _describe_tokens(reply, model, request, encoding)
    if request.count_only or not request.return_token_strs:
        reply.add("token_strs", None)
    if request.return_prompt:
        reply.add_long("prompt", text)
    if request.return_dropped:
        dropped = []
        for char in _distinct(text):
            reply.on_progress()
            if _is_dropped(model.tokenizer, char):
                dropped.append(char)
        reply.add("dropped", dropped)


def _check_stretches(tokenizer: Tokenizer, text: str) -> None:
    """Looks for a seam at four places in every MAX_STRETCH characters."""
    pipeline, failures = assembly_of(tokenizer).pipeline, 0
    for at in range(0, len(text), MAX_STRETCH // 4):
        failures = 0 if pipeline.seam_near(text, at, MATCH_ALL) else failures + 1
        if failures > 4:
            limit = f"the limit of {MAX_STRETCH} characters with no place to divide them"
            raise HttpError(f"the text is over {limit}: ask for no offsets", "return_offsets", 413)


def _describe_tokens(
    reply: Reply, model: ServedModel, request: TokenizeRequest, encoding: Encoding
) -> None:
    tokenizer, ids, count = model.tokenizer, encoding.ids, len(encoding)
    converters: dict[str, Callable[[int], object]] = {}
    if request.return_token_strs:
        converters["token_strs"] = tokenizer.id_to_token
    if request.return_token_labels:
        converters["token_labels"] = tokenizer.token_label
    if request.return_token_bytes:
        converters["token_bytes"] = lambda token_id: list(_bytes(tokenizer, token_id))
    if count > _MANY_TOKENS and (converters or request.return_offsets):
        reply.reserve(_estimated_size(ids, converters.values(), request.return_offsets))

    reply.add_long("tokens", ids)
    for name, convert in converters.items():
        reply.add_long(name, ids, _for_each(convert))
    if request.return_offsets and count > _MANY_TOKENS:  # all at once take 100 bytes a token
        span = encoding.token_to_chars
        reply.add_long("offsets", range(count), lambda some: [span(i) or (0, 0) for i in some])
    elif request.return_offsets:
        reply.add_long("offsets", encoding.offsets)
    if request.return_vocab:
        reply.add_long("vocab", _distinct(ids), lambda some: {i: _entry(model, i) for i in some})


def _estimated_size(
    ids: list[int], converters: Iterable[Callable[[int], object]], has_offsets: bool
) -> int:
    """From a sample, and on the low side. It spares writing a reply that must be refused."""
    step = len(ids) // _SAMPLE_SIZE
    sample = ids[::step]
    columns: list[object] = [sample, *(list(map(convert, sample)) for convert in converters)]
    if has_offsets:
        columns.append([(index, index) for index in range(0, len(ids), step)])
    return len(msgspec.json.encode(columns)) * step * 9 // 10


def _for_each(convert: Callable[[int], object]) -> Callable[[list[int]], list[object]]:
    return lambda ids: list(map(convert, ids))


def _distinct(values: str | list[int]) -> list[Any]:
    seen: set[Any] = set()
    for part in slices(values):
        seen.update(part)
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
