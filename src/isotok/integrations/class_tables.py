"""The vocabulary, merges and first added tokens that tokenizer classes keep beside their backend.

A class only reads them after `__init__`, so copies of a tokenizer can share them. Copying them
would take a hundred times as long as all the rest.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Self

from isotok import pickles
from isotok.spec import Model, models
from isotok.vocab.merges import Merges

_TABLE_NAMES = ("_vocab", "_vocab_scores", "_merges", "added_tokens_decoder")


class Shared:
    def __deepcopy__(self, memo: object) -> Self:
        return self


class SharedDict(Shared, dict[Any, Any]):
    """A vocabulary is pickled as one string, since `datasets` hashes a pickle object by object."""

    def __reduce__(self) -> tuple[Any, ...]:
        is_vocab = set(map(type, self)) == {str} and set(map(type, self.values())) == {int}
        return pickles.reduced(SharedDict, json.dumps(self) if is_vocab else dict(self))

    @staticmethod
    def _restore(items: Any) -> "SharedDict":
        return SharedDict(json.loads(items) if isinstance(items, str) else items)


class SharedList(Shared, list[Any]):
    """Merges, or pieces with their scores. These too are pickled as one string."""

    def __reduce__(self) -> tuple[Any, ...]:
        is_table = set(map(type, self)) == {tuple}
        is_table = is_table and set(map(type, chain.from_iterable(self))) <= {str, float, int}
        return pickles.reduced(SharedList, json.dumps(self) if is_table else list(self))

    @staticmethod
    def _restore(items: Any) -> "SharedList":
        return SharedList(map(tuple, json.loads(items)) if isinstance(items, str) else items)


class LazyMerges(Shared, Sequence[Any]):
    """The pairs of a compiled model, which only `save_vocabulary` is likely to ask for."""

    _pairs: list[tuple[str, str]] | None = None

    def __init__(self, merges: Merges) -> None:
        self.merges = merges

    @property
    def pairs(self) -> list[tuple[str, str]]:
        if self._pairs is None:
            self._pairs = list(self.merges)
        return self._pairs

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(LazyMerges, self.merges)

    @staticmethod
    def _restore(merges: Merges) -> "LazyMerges":
        return LazyMerges(merges)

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
