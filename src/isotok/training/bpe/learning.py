"""From counted words to a BPE's vocabulary and merges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from isotok.engine.models import compile_model
from isotok.training.bpe.merger import MergeLearner
from isotok.training.bpe.symbols import Census, Symbols

if TYPE_CHECKING:
    from isotok.spec import models
    from isotok.training.bpe.symbols import Form
    from isotok.training.progress import Progress
    from isotok.training.words import Words

UNLIMITED = 1 << 62
FALLBACK_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
# On real text, the last of n merges has a count of over 1 / (this * n) of the corpus's characters.
FLOOR_DIVISOR = 80


class Learner:
    """A vocabulary that grows: first by single characters, then by merges."""

    def __init__(self, prefix: str | None, suffix: str | None) -> None:
        self.prefix, self.suffix = prefix or "", suffix or ""
        self.ids: dict[str, int] = {}
        self.tokens: list[str] = []  # by id
        self.merges: list[tuple[str, str]] = []

    def add(self, token: str) -> int:
        token_id = self.ids.setdefault(token, len(self.tokens))
        if token_id == len(self.tokens):
            self.tokens.append(token)
        return token_id

    def start_from_chars(self, words: Words, initial: Iterable[str], limit: int | None) -> Symbols:
        census = Census(words)
        forms = census.counts()
        for char in sorted(_alphabet(forms, initial, limit)):
            self.add(char)
        ids = {form: self.add(self.spelling(form)) for form in forms if form[0] in self.ids}
        symbols = Symbols(census)
        symbols.fill_with_chars(words, ids)
        return symbols

    def start_from_model(
        self,
        words: Words,
        model: models.BPE,
        added: dict[str, int],
        initial: Iterable[str],
        limit: int | None,
    ) -> Symbols:
        """Takes over the model's vocabulary and the added tokens, and cuts the words as it does.

        Characters that it lacks are added, or no merge could be learned for a new script.
        """
        self.ids = model.vocab | added
        self.tokens = [""] * (max(self.ids.values(), default=-1) + 1)
        for token, token_id in self.ids.items():
            self.tokens[token_id] = token
        census = Census(words)
        lacking = {f: n for f, n in census.counts().items() if self.spelling(f) not in self.ids}
        new_chars = _alphabet(lacking, set(initial) - self.ids.keys(), limit)
        for char in sorted(new_chars):
            self.add(char)
        for form in lacking:
            if form[0] in new_chars:
                self.add(self.spelling(form))
        # These stand for other text than they spell.
        unmergeable = {model.unk_token, *added}
        if model.byte_fallback:
            unmergeable.update(FALLBACK_BYTES)
        lengths = [0 if token in unmergeable else self.length(token) for token in self.tokens]
        symbols = Symbols(census)
        cutter = compile_model(model.replace(vocab=dict(self.ids), dropout=None))
        symbols.fill_with_tokens(words, cutter, lengths)
        return symbols

    def spelling(self, form: Form) -> str:
        char, continues, ends = form
        return self.prefix * continues + char + self.suffix * ends

    def length(self, token: str) -> int:
        """In characters of the text."""
        return max(len(token.removeprefix(self.prefix).removesuffix(self.suffix)), 1)

    def merge(
        self,
        symbols: Symbols,
        progress: Progress,
        *,
        vocab_size: int | None,
        merge_count: int | None = None,
        min_frequency: int,
        max_token_length: int | None,
    ) -> None:
        """Stops at the size or at the count, or when no pair is frequent enough."""
        ids, tokens, merges = self.ids, self.tokens, self.merges
        vocab_size, merge_count, length_limit = (
            UNLIMITED if limit is None else limit
            for limit in (vocab_size, merge_count, max_token_length)
        )
        wanted = min(vocab_size - len(ids), merge_count)
        if wanted <= 0:
            return
        # Without affixes a token's text decides how it is merged, so none is made in two ways.
        has_affixes = bool(self.prefix or self.suffix)
        floor = (
            1 if has_affixes else max(symbols.total // (FLOOR_DIVISOR * wanted), min_frequency, 1)
        )
        with progress.stage("Compute merges", wanted) as report:
            merger = MergeLearner(symbols, len(tokens), length_limit, min_frequency, floor)
            while len(ids) < vocab_size and len(merges) < merge_count:
                if (best := merger.best_pair()) is None:
                    break
                pair = tokens[best[0]], tokens[best[1]]
                token = pair[0] + pair[1].removeprefix(self.prefix)
                may_be_in_use = has_affixes and token in ids
                merger.merge(self.add(token), may_be_in_use)
                merges.append(pair)
                if len(merges) % 64 == 0:
                    report(len(merges))
            report(len(merges))
        if has_affixes:  # a pair that is merged twice has its later rank, as in the reference
            self.merges = list(reversed(dict.fromkeys(reversed(merges))))


def _alphabet(forms: dict[Form, int], initial: Iterable[str], limit: int | None) -> set[str]:
    """The initial characters come first, then the most frequent, then the lowest."""
    counts: Counter[str] = Counter()
    for (char, _, _), count in forms.items():
        counts[char] += count
    first = set(initial)
    ranked = sorted(
        first.union(counts), key=lambda c: (0, 0, c) if c in first else (1, -counts[c], c)
    )
    return set(ranked[:limit])
