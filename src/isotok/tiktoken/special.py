# cython: annotation_typing=False
"""Finds special tokens in a text, by the two sets that each of tiktoken's calls can give."""

import os
from collections.abc import Collection, Set
from functools import lru_cache
from typing import Any, NoReturn


class SpecialTokens:
    def __init__(self, ids: dict[str, int]) -> None:
        self.ids = ids
        self._names = frozenset(ids)
        # Nearly every text lacks even this much of a special token, which is quick to see.
        self._prefix = os.path.commonprefix(list(ids))  # noqa: RUF071 (of characters)
        self._initial = self._prefix[:1]

    def split(self, text: str, allowed: Any, disallowed: Any) -> list[str] | None:
        """Plain texts with an allowed token between each two, or None if there is no such token.

        Raises ValueError if the text holds something that is disallowed.
        """
        if type(allowed) is not frozenset:
            allowed = self._names if allowed == "all" else _checked_set(allowed)
        may_hold_one = self._initial in text and self._prefix in text
        if disallowed == "all":
            if may_hold_one and allowed is not self._names:
                _refuse_any(self._names - allowed, text)
        elif disallowed:
            _refuse_any(frozenset(disallowed), text)
        if not (may_hold_one and allowed):
            return None
        known = self._names if allowed is self._names else self._names & allowed
        parts: list[str] = _any_of(known).split(text) if known else []
        return parts if len(parts) > 1 else None


def _checked_set(allowed: Any) -> Set[str]:
    if not isinstance(allowed, set | frozenset):
        raise TypeError(f'allowed_special must be a set or "all", not {type(allowed).__name__}')
    return allowed


@lru_cache(maxsize=128)
def _any_of(tokens: Collection[str]) -> Any:
    import re

    longest_first = sorted(tokens, key=len, reverse=True)
    return re.compile(f"({'|'.join(map(re.escape, longest_first))})")


def _refuse_any(tokens: frozenset[str], text: str) -> None:
    if tokens and (match := _any_of(tokens).search(text)):
        raise_disallowed_special_token(match[0])


def raise_disallowed_special_token(token: str) -> NoReturn:
    # Callers look for the first sentence.
    raise ValueError(
        f"Encountered text corresponding to disallowed special token {token!r}.\n"
        f"To give it its special id, pass `allowed_special={{{token!r}}}`.\n"
        "To encode it as plain text, leave it out of `disallowed_special`, or pass"
        " `disallowed_special=()` for all such tokens.\n"
    )
