"""Reads the table's lists of tokens, under one model's config.

A word is a role (`eos`), `src_lang`, a series that the config sizes (`*sentinels`), or else a token
as it is spelled. A number after a colon is the token's type id in `ends`, and elsewhere its score.
"""

from collections.abc import Callable, Iterator
from typing import Any

from isotok.errors import SpecError
from isotok.loading.config import MAX_MADE_UP_TOKENS, Config
from isotok.loading.families.family import Family


class Choices:
    """A family, and what one model's config chooses within it."""

    def __init__(self, family: Family, config: Config) -> None:
        self.family = family
        self.config = config

    def flag(self, key: str, otherwise: bool | None = False) -> Any:
        """`otherwise` is for a class that does not take this key, or has no default for it."""
        if key not in self.family.settings:
            return otherwise
        found = (self.config.flag(key), self.family.settings[key], otherwise)
        return next((value for value in found if value is not None), None)

    def text(self, key: str) -> str | None:
        return self.config.setting(key, str) or self.family.settings[key]

    def count(self, key: str, default: int) -> int:
        count = self.config.settings.get(key, default)
        if type(count) is not int or not 0 <= count <= MAX_MADE_UP_TOKENS:
            raise SpecError(key, f"the config must give a number from 0 to {MAX_MADE_UP_TOKENS}")
        return count

    def named(self, role: str) -> str:
        token = self.config.named.get(f"{role}_token")
        if token is None:
            raise SpecError(
                f"{role}_token", "the config has none, but the model's family needs one"
            )
        return token.content

    def numbered(self, words: str) -> Iterator[tuple[str, int]]:
        """Each token with the number after its colon, or 0."""
        for entry in words.split():
            word, _, number = entry.partition(":")
            yield from ((token, int(number or 0)) for token in self._spell(word))

    def tokens(self, words: str) -> list[str]:
        return [token for token, _ in self.numbered(words)]

    def _spell(self, word: str) -> list[str]:
        if word in _SERIES:
            return _SERIES[word](self)
        is_role = word in self.family.tokens or f"{word}_token" in self.config.named
        return [self.named(word) if is_role else word]


def _sentinels(choices: Choices) -> list[str]:
    return [f"<extra_id_{n}>" for n in reversed(range(choices.count("extra_ids", 100)))]


def _unknowns(choices: Choices) -> list[str]:
    return [f"<unk_{n}>" for n in range(2, choices.count("offset", 103))]


def _whisper_prompt(choices: Choices) -> list[str]:
    timestamps = None if choices.flag("predict_timestamps") else "notimestamps"
    names = ("startoftranscript", choices.text("language"), choices.text("task"), timestamps)
    return [f"<|{name.lower()}|>" for name in names if name]


_SERIES: dict[str, Callable[[Choices], list[str]]] = {
    "src_lang": lambda choices: [str(choices.text("src_lang"))],
    "*sentinels": _sentinels,
    "*unknowns": _unknowns,
    "*whisper_prompt": _whisper_prompt,
}
