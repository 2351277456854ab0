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
        self, new_tokens: Iterable[AddedToken], model: Model, stages: Stages
    ) -> tuple[AddedVocabulary, int]:
        """Returns the new vocabulary, and how many tokens were added or changed."""
        ids, tokens, special, normalized = map(dict, vars(self).values())
        next_id = max(model.size, max(tokens, default=-1) + 1)
        changed = 0
        for token in new_tokens:
            token_id = ids.get(token.content)
            if not token.content or tokens.get(token_id) == token:
                continue
            if token_id is None:
                token_id = model.token_to_id(token.content)
            if token_id is None:
                token_id, next_id = next_id, next_id + 1
            if token.normalized and (text := stages.normalize(token.content)) != token.content:
                normalized[token_id] = text
            if token.special:
                special[token.content] = None
            ids[token.content], tokens[token_id] = token_id, token
            changed += 1
        return AddedVocabulary(ids, tokens, special, normalized), changed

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

    def patterns(self) -> list[tuple[int, str, AddedToken, bool]]:
        """Each token as the engine takes it: id, text to match, options, whether it is special."""
        return [
            (
                token_id,
                self.normalized.get(token_id, token.content) if token.normalized else token.content,
                token,
                token.content in self.special,
            )
            for token_id, token in self.tokens.items()
        ]


NO_TOKENS = AddedVocabulary({}, {}, {}, {})
