"""Tells in which sections two pipelines can give different ids.

Sections are compared as written, once what has no bearing on ids is taken out. So no difference in
ids is missed, though two spellings of one rule count as different.
"""

from typing import Any

import tokenizers

from isotok.integrations.stock_stages import stock_stage
from isotok.spec import Pattern, Spec, models, normalizers, pre_tokenizers
from isotok.spec.sequences import steps_of

_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


def changed_sections(spec: Spec, built: Spec) -> list[str]:
    """Both take their vocabulary, merges and added tokens from the file."""
    is_same_kind = type(built.model) is type(spec.model)
    model = built.model.replace(vocab=spec.model.vocab) if is_same_kind else built.model
    built = built.replace(added_tokens=spec.added_tokens, model=model)
    views = {"normalizer": _normalizer, "pre_tokenizer": _pre_tokenizer, "model": _model}
    return [section for section, view in views.items() if view(spec) != view(built)]


def frames_differ(one: Any, other: Any) -> bool:
    """Whether two post-processors put different ids around a text or a pair."""
    return _frames(one) != _frames(other)


def _normalizer(spec: Spec) -> list[Any]:
    """Leaves out a last step whose work Metaspace does anyway, if no added token sees it."""
    chain = steps_of(spec.normalizer)
    first = next(iter(steps_of(spec.pre_tokenizer)), None)
    if not isinstance(first, pre_tokenizers.Metaspace):
        return chain
    spaces = {" ", first.replacement}
    is_seen = any(
        token.lstrip or token.rstrip or token.single_word or spaces & set(token.content)
        for token in spec.added_tokens
        if token.normalized
    )
    is_repeated = chain[-1:] == [normalizers.Replace(Pattern(" ", False), first.replacement)]
    return chain[:-1] if is_repeated and not is_seen else chain


def _pre_tokenizer(spec: Spec) -> list[Any]:
    return [
        step.replace(trim_offsets=True) if isinstance(step, pre_tokenizers.ByteLevel) else step
        for step in steps_of(spec.pre_tokenizer)
    ]


def _model(spec: Spec) -> Any:
    model = spec.model
    if not isinstance(model, models.BPE):
        return model
    options = {name: value for name, value in vars(model).items() if value and name != "merges"}
    if model.unk_token is None or _covers_all_bytes(spec, model):
        options.pop("unk_token", None)
        options.pop("fuse_unk", None)
    return options


def _covers_all_bytes(spec: Spec, model: models.BPE) -> bool:
    if model.continuing_subword_prefix or model.end_of_word_suffix:
        return False
    last = steps_of(spec.pre_tokenizer)[-1:]
    if last and isinstance(last[0], pre_tokenizers.ByteLevel):
        return all(char in model.vocab for char in tokenizers.pre_tokenizers.ByteLevel.alphabet())
    return model.byte_fallback and all(token in model.vocab for token in _BYTE_TOKENS)


def _frames(processor: Any) -> list[Any]:
    texts = [tokenizers.Encoding(), tokenizers.Encoding()]
    for index, text in enumerate(texts):
        text.pad(1, pad_id=2**32 - 1 - index, pad_type_id=index)
    bare = tokenizers.Tokenizer(tokenizers.models.BPE())
    bare.post_processor = stock_stage("post_processor", processor)
    results = bare.post_process(texts[0]), bare.post_process(texts[0], texts[1])
    return [(result.ids, result.type_ids) for result in results]
