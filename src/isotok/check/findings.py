"""What a model's own files show: lost characters, colliding ids, and a config that does not fit."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from isotok.api.tokenizer import Tokenizer
from isotok.loading.families.family import is_byte_level, model_kind
from isotok.loading.families.names import family_of
from isotok.loading.families.table import FAMILIES
from isotok.loading.loader import Checkpoint
from isotok.native.alphabet import STAND_INS
from isotok.spec import models

# Together they use every byte of UTF-8.
_CHARACTERS = "".join(
    map(chr, [*range(0x100), *range(0x100, 0x800, 0x40), 0x905, *range(0x1000, 0x10000, 0x1000)])
) + "".join(map(chr, (0x200B, 0x200D, 0x4E2D, 0xFEFF, 0x1F600, *range(0x40000, 0x110000, 0x40000))))


class Finding(NamedTuple):
    kind: str
    message: str
    examples: list[dict[str, Any]]
    """Each has a `text` and its `ids`."""


def _some(items: list[str], limit: int = 8) -> str:
    return ", ".join(items[:limit]) + f" and {len(items) - limit} more" * (len(items) > limit)


def _example(tokenizer: Tokenizer, text: str) -> dict[str, Any]:
    return {"text": text, "ids": tokenizer.encode(text, add_special_tokens=False).ids}


def own_findings(checkpoint: Checkpoint) -> Iterator[Finding]:
    yield from _lost_characters(checkpoint.tokenizer)
    yield from _collisions(checkpoint.tokenizer)
    yield from _class_conflict(checkpoint)
    yield from _config_tokens(checkpoint)
    yield from _left_settings(checkpoint)


def _lost_characters(tokenizer: Tokenizer) -> Iterator[Finding]:
    model = tokenizer.to_spec().model
    missing: set[int] = set()
    has_no_fallback = isinstance(model, models.BPE) and not (model.unk_token or model.byte_fallback)
    if has_no_fallback and is_byte_level(tokenizer.to_spec()):
        missing = {b for b in set(_CHARACTERS.encode()) if STAND_INS[b] not in model.vocab}
    if missing:
        char = next(char for char in _CHARACTERS if missing.intersection(char.encode()))
        listed = _some([f"0x{byte:02X}" for byte in sorted(missing)], 32)
        message = f"bytes with no token are dropped, and their neighbours merge: {listed}"
        yield Finding("dropped-bytes", message, [_example(tokenizer, f"!{char}!")])

    unknown_token = getattr(model, "unk_token", None)
    unknown = getattr(model, "unk_id", unknown_token and tokenizer.token_to_id(unknown_token))
    without = tokenizer.encode_ordinary("ab")
    lost: dict[str, list[str]] = {"dropped-characters": [], "unknown-characters": []}
    for char in _CHARACTERS:
        ids = tokenizer.encode(f"a{char}b", add_special_tokens=False).ids
        if ids == without and missing.isdisjoint(char.encode()):
            lost["dropped-characters"].append(char)
        elif unknown in ids:
            lost["unknown-characters"].append(char)
    fates = ("leave no trace", "become the unknown token")
    for (kind, chars), fate in zip(lost.items(), fates, strict=True):
        if chars:
            listed = _some([f"U+{ord(char):04X}" for char in chars])
            message = f"{len(chars)} of {len(_CHARACTERS)} sample characters {fate}: {listed}"
            yield Finding(kind, message, [_example(tokenizer, f"a{chars[0]}b")])


def _collisions(tokenizer: Tokenizer) -> Iterator[Finding]:
    ids = sorted(set(tokenizer.get_vocab().values()))
    texts = tokenizer.decode_batch([[token_id] for token_id in ids], skip_special_tokens=False)
    owners = defaultdict(list)
    for token_id, text in zip(ids, texts, strict=True):
        owners[text].append(token_id)
    shared = {text: group for text, group in owners.items() if len(group) > 1}
    if shared:
        text = next((text for text in shared if len(text) > 2 and text.isalpha()), min(shared))
        message = (
            f"{sum(map(len, shared.values())):,} ids share {len(shared):,} texts when each is"
            " decoded alone, so they overwrite each other as keys of logprobs; token_label"
            " tells them apart"
        )
        yield Finding("colliding-ids", message, [{"text": text, "ids": shared[text][:8]}])


def _class_conflict(checkpoint: Checkpoint) -> Iterator[Finding]:
    tokenizer, name = checkpoint.tokenizer, checkpoint.config.class_name or ""
    family = family_of(name, None, has_code=False)
    expected = FAMILIES[family].model if family else None
    actual = model_kind(tokenizer.to_spec())
    if expected not in (None, actual):
        message = (
            f"the config names {name}, which builds {expected}, but the file has {actual};"
            " a loader that trusts the class will not give the file's ids"
        )
        yield Finding("class-conflict", message, [_example(tokenizer, "Hello world")])


def _config_tokens(checkpoint: Checkpoint) -> Iterator[Finding]:
    config, tokenizer = checkpoint.config, checkpoint.tokenizer
    in_file = Tokenizer(checkpoint.contents.spec).get_vocab()
    # Beside other vocabularies, the config is the only place for added tokens.
    declared = {token.content for token in config.numbered.values()}
    appended = {
        text: token_id
        for token_id, token in tokenizer.get_added_tokens_decoder().items()
        if (text := token.content) not in in_file
        and (checkpoint.contents.format == "tokenizer.json" or text not in declared)
    }
    if appended:
        size = config.model_settings.get("vocab_size")
        is_past = isinstance(size, int) and max(appended.values()) >= size
        message = (
            "the config names tokens that the vocabulary lacks, so they get new ids"
            + f", past the model's {size} embeddings" * is_past
            + f": {_some(list(map(repr, appended)))}"
        )
        yield Finding("missing-tokens", message, [_example(tokenizer, next(iter(appended)))])
    moved = {
        token.content: token_id
        for token_id, token in config.numbered.items()
        if token.content and tokenizer.token_to_id(token.content) != token_id
    }
    if moved:
        listed = _some([f"{text!r} is not {token_id}" for text, token_id in moved.items()])
        message = f"the config gives ids that its tokens do not get: {listed}"
        yield Finding("moved-tokens", message, [_example(tokenizer, next(iter(moved)))])


def _left_settings(checkpoint: Checkpoint) -> Iterator[Finding]:
    spec = checkpoint.contents.spec
    obeyed = "from_file obeys it, here and in `tokenizers`; isotok.load and transformers do not"
    if spec.truncation:
        limit = spec.truncation.max_length
        message = f'the file cuts every text, such as "word " * {limit + 1}, to {limit} tokens: '
        yield Finding("truncation", message + obeyed, [])
    if spec.padding:
        length = spec.padding.strategy
        target = f'every text, such as "a", to {length} tokens' if length else "every batch"
        yield Finding("padding", f"the file pads {target}: {obeyed}", [])
