"""The vocabulary, merges and first added tokens that tokenizer classes keep beside their backend.

A class only reads them after `__init__`, so copies of a tokenizer can share them. Copying them
would take a hundred times as long as all the rest.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Self

from isotok.spec import Model, models
from isotok.vocab.merges import Merges

_TABLE_NAMES = ("_vocab", "_vocab_scores", "_merges", "added_tokens_decoder")


class Shared:
    def __deepcopy__(self, memo: object) -> Self:
        return self


class SharedDict(Shared, dict[Any, Any]):
    pass


class SharedList(Shared, list[Any]):
    pass


class LazyMerges(Shared, Sequence[Any]):
    """The pairs of a compiled model, which only `save_vocabulary` is likely to ask for."""

    def __init__(self, merges: Merges) -> None:
        self.merges = merges

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        return list(self.merges)

    def __getitem__(self, index: Any) -> Any:
        return self.pairs[index]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self.merges)

    def __len__(self) -> int:
        return len(self.merges)

    def __eq__(self, other: object) -> bool:
        return self.pairs == other


def share_tables(tokenizer: Any) -> None:
    for holder in (vars(tokenizer), tokenizer.init_kwargs):
        for name in _TABLE_NAMES:
            if type(table := holder.get(name)) in (dict, list):
                holder[name] = (SharedDict if type(table) is dict else SharedList)(table)


def class_vocab(model: Model, class_model: str | None) -> Any:
    """A file's vocabulary in the form that a class with this kind of model expects."""
    if not isinstance(model, models.Unigram):
        if class_model == "Unigram":
            return SharedList(
                (token, 0.0) for token in sorted(model.vocab, key=model.vocab.__getitem__)
            )
        return SharedDict(model.vocab)
    if class_model in (None, "Unigram"):
        return SharedList(map(tuple, model.vocab))
    return SharedDict((token, token_id) for token_id, (token, _) in enumerate(model.vocab))
