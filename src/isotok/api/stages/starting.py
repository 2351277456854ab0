"""What `Tokenizer(source)` does with a model, or with a tokenizer of the reference."""

from __future__ import annotations

from typing import Any

from isotok.api.stages.bindings import hold, to_record
from isotok.api.stages.classes import Model
from isotok.api.stages.stage import BASES
from isotok.spec import AddedToken, Spec


def spec_of(source: Any) -> Spec:
    if not _is_reference(source):
        return Spec(to_record("model", source))
    added = source.get_added_tokens_decoder()
    tokens = tuple(token_record(added[token_id]) for token_id in sorted(added))
    return bare_spec(source).replace(added_tokens=tokens)


def take_over(tokenizer: Any, source: Any) -> None:
    """The rest, once the tokenizer runs `spec_of(source)`."""
    if isinstance(source, Model):
        hold(tokenizer, "model", source)
    if not _is_reference(source):
        return
    if tokenizer.get_added_tokens_decoder() != source.get_added_tokens_decoder():
        raise ValueError("its added tokens have ids that a tokenizer.json cannot give them")
    if source.truncation is not None:
        tokenizer.enable_truncation(**source.truncation)
    if source.padding is not None:
        tokenizer.enable_padding(**source.padding)
    tokenizer.encode_special_tokens = source.encode_special_tokens


def bare_spec(tokenizer: Any) -> Spec:
    """The five stages of either library's tokenizer."""
    return Spec(
        **{section: stage_record(section, getattr(tokenizer, section)) for section in BASES}
    )


def stage_record(section: str, stage: Any) -> Any:
    return None if stage is None else to_record(section, stage)


def token_record(token: Any) -> AddedToken:
    return AddedToken(**token.__getstate__())


def _is_reference(source: object) -> bool:
    kinds = {(kind.__module__, kind.__name__) for kind in type(source).__mro__}
    return ("tokenizers", "Tokenizer") in kinds
