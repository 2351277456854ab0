# cython: annotation_typing=False
"""The added tokens of a tokenizer, and how they get their ids."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from isotok.spec import AddedToken, Record
from isotok.spec.fields import Id
from isotok.spec.reading import reader

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.engine.models.model import Model
    from isotok.engine.steps.stages import Stages

_Rows = tuple[
    tuple[tuple[str, Id], ...],
    tuple[tuple[Id, AddedToken], ...],
    tuple[str, ...],
    tuple[tuple[Id, str], ...],
]


class AddedVocabulary(Record):
    """As in the reference, a token that is added again stays in `special` and `normalized`."""

    ids: dict[str, int]
    tokens: dict[int, AddedToken]
    special: dict[str, None]
    """A set that keeps its order."""
    normalized: dict[int, str]
    """What the normalizer makes of a token, where that differs from its content."""

    def extended(
        self, new_tokens: Iterable[AddedToken], model: Model, stages: Stages, next_id: int
    ) -> tuple[AddedVocabulary, list[int]]:
        """Returns the new vocabulary, and the id of each token that was added or changed."""
        ids, tokens = dict(self.ids), dict(self.tokens)
        special, normalized = dict(self.special), dict(self.normalized)
        normalizes = bool(stages.normalizing.steps)
        changed = []
        for token in new_tokens:
            content: str = token.content
            token_id = ids.get(content)
            if not content or (token_id is not None and tokens.get(token_id) == token):
                continue
            if token_id is None:
                token_id = model.token_to_id(content)
            if token_id is None:
                token_id, next_id = next_id, next_id + 1
            if normalizes and token.normalized and (text := stages.normalize(content)) != content:
                normalized[token_id] = text
            if token.special:
                special[content] = None
            ids[content], tokens[token_id] = token_id, token
            changed.append(token_id)
        result = object.__new__(AddedVocabulary)  # in a third of the constructor's time
        fields = {"ids": ids, "tokens": tokens, "special": special, "normalized": normalized}
        object.__setattr__(result, "__dict__", fields)
        return result, changed

    def renormalized(self, stages: Stages) -> AddedVocabulary:
        normalized = {
            token_id: text
            for token_id, token in self.tokens.items()
            if token.normalized and (text := stages.normalize(token.content)) != token.content
        }
        return self.replace(normalized=normalized)

    def to_rows(self) -> Any:
        """Plain tuples, for a pickle."""
        ids, tokens, special, normalized = vars(self).values()
        return tuple(ids.items()), tuple(tokens.items()), tuple(special), tuple(normalized.items())

    @staticmethod
    def from_rows(rows: Any) -> AddedVocabulary:
        ids, tokens, special, normalized = reader(_Rows)(rows, "added_tokens")
        return AddedVocabulary(dict(ids), dict(tokens), dict.fromkeys(special), dict(normalized))

    def id_to_token(self, token_id: int) -> str | None:
        token = self.tokens.get(token_id)
        return None if token is None else self.normalized.get(token_id, token.content)

    def patterns(self, ids: Iterable[int] | None = None) -> list[tuple[int, str, AddedToken, bool]]:
        """Each token as the engine takes it: id, text to match, options, whether it is special."""
        tokens, normalized, special = self.tokens, self.normalized, self.special
        patterns = []
        for token_id in tokens if ids is None else ids:
            token = tokens[token_id]
            content = token.content
            text = normalized.get(token_id, content) if token.normalized else content
            patterns.append((token_id, text, token, content in special))
        return patterns


NO_TOKENS = AddedVocabulary({}, {}, {}, {})
