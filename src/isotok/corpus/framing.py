"""The ids that go around each document: the post-processor's, with exactly one EOS at the end."""

from typing import NamedTuple

from isotok.api.tokenizer import Tokenizer
from isotok.spec import Processor, Spec, models


class Framing(NamedTuple):
    eos_token: str | None
    eos_id: int | None
    prefix_ids: list[int]
    suffix_ids: list[int]

    @property
    def ids(self) -> list[int]:
        return self.prefix_ids + self.suffix_ids


def choose_framing(tokenizer: Tokenizer, eos: str | bool) -> Framing:
    """`eos` is a token, True for the model's own, or False for none."""
    own: str | None = getattr(tokenizer, "eos_token", None)
    if eos is True and own is None:
        special = [token.content for token in tokenizer.to_spec().added_tokens if token.special]
        choices = f" (special tokens: {', '.join(map(repr, special[:8]))})" if special else ""
        raise ValueError(f"the model names no EOS token: pass --eos TOKEN or --no-eos{choices}")
    token = own if eos is True else None if eos is False else eos
    eos_id, own_id = (None if t is None else tokenizer.token_to_id(t) for t in (token, own))
    if token is not None and eos_id is None:
        raise ValueError(f"the EOS token {token!r} is not in the vocabulary")
    prefix, suffix = _affixes(tokenizer.to_spec().post_processor)
    while suffix and suffix[-1] in (eos_id, own_id):
        suffix.pop()
    return Framing(token, eos_id, prefix, suffix if eos_id is None else [*suffix, eos_id])


def _affixes(processor: Processor | None) -> tuple[list[int], list[int]]:
    """The ids that a post-processor puts before and after a text. It never looks at the text."""
    probe = Tokenizer(Spec(models.WordLevel({"a": 0, "b": 1}), post_processor=processor))
    first, second = probe.encode("a").ids, probe.encode("b").ids
    places = [i for i in range(len(first)) if first[i] != second[i]]
    if len(places) != 1:
        raise ValueError(f"the post-processor puts a text {len(places)} times in its result")
    return first[: places[0]], first[places[0] + 1 :]
