"""Measures how much of a text a tokenizer turns into the unknown token, or drops."""

from typing import NamedTuple

from isotok.api.tokenizer import Tokenizer


class Usage(NamedTuple):
    """The last three count characters other than white space, which many models drop by design."""

    tokens: int = 0
    bytes: int = 0
    characters: int = 0
    unknown: int = 0
    dropped: int = 0

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(self, other, strict=True)))


class Coverage:
    def __init__(self, tokenizer: Tokenizer, add_special_tokens: bool) -> None:
        self._tokenizer = tokenizer
        self._add_special_tokens = add_special_tokens
        self._unknown_id = unknown_id(tokenizer)
        self._is_dropped: dict[str, bool] = {}

    def measure(self, texts: list[str]) -> list[Usage]:
        encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        added = self._tokenizer.num_special_tokens_to_add(False) * self._add_special_tokens
        usages = []
        for text, encoding in zip(texts, encodings, strict=True):
            lost = {char for char in set(text) if self._drops(char)}
            unknown = ""
            if self._unknown_id is not None and self._unknown_id in (ids := encoding.ids):
                unknown = self._unknown_text(text, ids, encoding.offsets)
            usages.append(
                Usage(
                    tokens=len(encoding) + added,
                    bytes=len(text.encode()),
                    characters=_visible_count(text),
                    unknown=_visible_count(unknown) - _occurrences(lost, unknown),
                    dropped=_occurrences(lost, text),
                )
            )
        return usages

    def _unknown_text(self, text: str, ids: list[int], offsets: list[tuple[int, int]]) -> str:
        assert self._unknown_id is not None
        spelling = self._tokenizer.id_to_token(self._unknown_id)
        parts, covered = [], 0
        for token_id, (start, end) in zip(ids, offsets, strict=True):
            if token_id == self._unknown_id and text[start:end].strip() != spelling:
                parts.append(text[max(start, covered) : end])  # Tokens can share a character.
                covered = max(covered, end)
        return "".join(parts)

    def _drops(self, char: str) -> bool:
        """Whether the character alone leaves no text behind, or only some of its bytes.

        Gaps between offsets cannot tell: a normalizer leaves one wherever it joins characters.
        """
        if char not in self._is_dropped:
            ids = self._tokenizer.encode(char, add_special_tokens=False).ids
            left = self._tokenizer.decode(ids, skip_special_tokens=False).strip()
            is_damaged = not left or ("\ufffd" in left and char != "\ufffd")
            is_exempt = char.isspace() or self._unknown_id in ids
            self._is_dropped[char] = is_damaged and not is_exempt
        return self._is_dropped[char]


def unknown_id(tokenizer: Tokenizer) -> int | None:
    """The id that the model itself gives to what it cannot spell."""
    model = tokenizer.to_spec().model
    if token := getattr(model, "unk_token", None):
        return tokenizer.token_to_id(token)
    return getattr(model, "unk_id", None)


def _visible_count(text: str) -> int:
    return sum(map(len, text.split()))


def _occurrences(chars: set[str], text: str) -> int:
    return sum(map(chars.__contains__, text)) if chars else 0
