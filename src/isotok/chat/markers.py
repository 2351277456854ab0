"""Finds markers in a text: added tokens, and tags such as `<user>` or `[INST]` that are none."""

import re
from collections.abc import Iterable
from itertools import groupby

_PUNCTUATION = re.compile(r"[^\w\s]")
_TAG = re.compile(r"<<?[^<>\s\0]+>>?|\[/?[^\W\d][^\[\]\s\0\"]*\]")
_WORD_OR_CHAR = re.compile(r"\w+|.", re.DOTALL)
_MAX_BRANCHING = 16


def finder_of(words: Iterable[str]) -> re.Pattern[str]:
    """Finds the leftmost of the words, and there the longest."""
    ordered = sorted(set(words))
    return re.compile(_any_of(ordered, _MAX_BRANCHING) if ordered else "(?!)")


def _any_of(words: Iterable[str], depth: int) -> str:
    """A regex for sorted words, as a tree: `re` would try a thousand alternatives at each `<`."""
    if not depth:
        return "|".join(map(re.escape, sorted(words, reverse=True)))
    branches = [
        f"{re.escape(first)}(?:{_any_of([word[1:] for word in group], depth - 1)})" if first else ""
        for first, group in groupby(words, key=lambda word: word[:1])
    ]
    return "|".join(reversed(branches))


class Markers:
    def __init__(self, added_tokens: Iterable[str]) -> None:
        """An added token that is a word or white space is ordinary text."""
        self.tokens = frozenset(filter(_PUNCTUATION.search, added_tokens))
        self._tokens = finder_of(self.tokens)

    def spans(self, text: str) -> list[tuple[int, int]]:
        spans, done = [], 0
        for token in self._tokens.finditer(text):
            spans += [tag.span() for tag in _TAG.finditer(text, done, token.start())]
            spans.append(token.span())
            done = token.end()
        return spans + [tag.span() for tag in _TAG.finditer(text, done)]

    def find(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans(text)]

    def at(self, text: str, start: int) -> str:
        """The marker that starts there, if any."""
        found = self._tokens.match(text, start) or _TAG.match(text, start)
        return found[0] if found else ""

    def cuts(self, text: str) -> list[int]:
        """The places in `text` that are within no marker and no word, from 0 to its end."""
        cuts = [0]
        for start, end in [*self.spans(text), (len(text), len(text))]:
            cuts += [atom.end() for atom in _WORD_OR_CHAR.finditer(text, cuts[-1], start)]
            cuts += [end] * (end > start)
        return cuts
