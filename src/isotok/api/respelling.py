"""Writes a token's text with other tokens, for text that must not give that token's id."""

from __future__ import annotations

from typing import TYPE_CHECKING

from isotok.spec import models

if TYPE_CHECKING:
    from collections.abc import Collection

    from isotok.api.assembly import Assembly


class Speller:
    """With `<`, `eos` and `>` in the vocabulary, `<eos>` becomes those three."""

    def __init__(self, assembly: Assembly, forbidden_ids: Collection[int]) -> None:
        self.model, self.added, self.forbidden_ids = assembly.model, assembly.added, forbidden_ids
        record = assembly.spec.model
        self.prefix = getattr(record, "continuing_subword_prefix", None) or ""
        self.suffix = getattr(record, "end_of_word_suffix", None) or ""
        self.has_fallback = getattr(record, "byte_fallback", False)
        self.has_subwords = not isinstance(record, models.WordLevel)

    def spell(self, token_id: int) -> list[int]:
        """The fewest ids that stand for the same text in the same place of a word."""
        token = self.model.id_to_token(token_id) or self.added.id_to_token(token_id) or ""
        prefix = self.prefix if token.startswith(self.prefix) and token != self.prefix else ""
        text = token.removeprefix(prefix)
        suffix = self.suffix if text.endswith(self.suffix) and text != self.suffix else ""
        text = text.removesuffix(suffix)
        # The shortest spelling of the text's first so many characters.
        shortest: dict[int, list[int]] = {0: []} if self.has_subwords else {}
        for end in range(1, len(text) + 1):
            spellings = []
            for start, before in shortest.items():
                piece = (self.prefix if start else prefix) + text[start:end]
                piece += suffix if end == len(text) else ""
                if ids := self._ids_of(piece, token_id, is_one_character=end == start + 1):
                    spellings.append(before + ids)
            if spellings:
                shortest[end] = min(spellings, key=len)
        if not shortest.get(len(text)):
            raise ValueError(f"the model can write {token!r} only as that token")
        return shortest[len(text)]

    def _ids_of(self, piece: str, token_id: int, is_one_character: bool) -> list[int] | None:
        choices = [[piece]]
        if self.has_fallback and is_one_character:
            choices.append([f"<0x{byte:02X}>" for byte in piece.encode()])
        for tokens in choices:
            found = (i for i in map(self.model.token_to_id, tokens) if i is not None)
            ids = [i for i in found if i != token_id and i not in self.forbidden_ids]
            if len(ids) == len(tokens):
                return ids
        return None
