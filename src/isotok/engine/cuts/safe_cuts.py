"""Works out between which two characters a piece can always be cut.

A cut is safe if the steps and the model give for the two sides, each on its own, the tokens that
they give for the whole. Going backwards from the model, a cut is safe before

- a Split, if its matches are independent there, and it either always ends a piece there or the cut
  is safe for what follows, which then sees one piece as two;
- the Replace of one character, if the cut is safe between the images of the two characters;
- a Prepend, if the right side starts with a character that turns it off.

A relation between characters is a list of rows of bits, over one sample of each class of characters
that the steps and the model tell apart.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import product
from operator import or_

from isotok.engine.cuts.plain_words import Sieve
from isotok.engine.models.model import Model
from isotok.engine.steps.boundaries import Boundaries, boundaries_of
from isotok.engine.steps.chars import ranges_of_starts
from isotok.engine.steps.edges import Prepend
from isotok.engine.steps.patterns import Replace, Split
from isotok.engine.steps.step import Step

Relation = Sequence[int]
ASCII = "".join(map(chr, range(128)))


def is_understood(step: Step) -> bool:
    """Whether the step can run on chunks. It must then treat equal chunks alike."""
    if isinstance(step, Split):
        return boundaries_of(step.matcher.dfa) is not None
    if isinstance(step, Replace):
        return bool(step.only_char and step.content)
    return isinstance(step, Prepend) and bool(step.unless) and not step.only_first


def sieves_of(steps: Sequence[Step]) -> list[Sieve]:
    """None at all, unless every step is a Split."""
    sieves = [
        Sieve(
            _boundaries(step), step.invert or not step.removes, not (step.invert and step.removes)
        )
        for step in steps
        if isinstance(step, Split)
    ]
    return sieves if len(sieves) == len(steps) else []


class SafeCuts:
    """`safe` relates the `samples`, which start with ASCII. `ranges` gives any character's."""

    def __init__(self, steps: Sequence[Step], model: Model, is_last: bool) -> None:
        """If `is_last` is false, unknown steps come before the model."""
        named = ASCII + "".join(sorted({c for step in steps for c in _named_by(step)} - set(ASCII)))
        splits = [_boundaries(step) for step in steps if isinstance(step, Split)]
        samples, self.ranges = _classes(named, splits)
        safe: Relation = [0] * len(samples)
        if is_last and not _always_ends_in_cuts(steps):
            safe = _widen(model.safe_cuts(named), len(samples))
        self.all_end_words = not any(safe)
        """Whether a cut is safe only where a Split ends a piece, and never just for the model."""
        passes: list[_SplitPass] = []  # of the Splits that come before any other step
        for step in reversed(steps):
            if isinstance(step, Split):
                passes.append(_SplitPass(step, samples, safe))
                safe = passes[-1].safe_before()
                continue
            passes.clear()
            if isinstance(step, Replace):
                safe = _before_replace(step, samples, safe)
            elif isinstance(step, Prepend):
                allowed = _bits(samples.index(char) for char in step.unless)
                safe = [row & allowed for row in safe]
        self.samples, self.safe, self._passes = samples, safe, passes
        self._by_third: dict[tuple[int, ...], Relation] = {}

    def safe_before(self, third: int) -> Relation:
        """The cuts that are safe if this sample follows the character on their right."""
        key = tuple(split.classes[third] for split in self._passes)
        if key not in self._by_third:
            relation = self._passes[0].safe_after if key else self.safe
            for split in self._passes:
                relation = split.safe_before(third, relation)
            self._by_third[key] = relation
        return self._by_third[key]


def _always_ends_in_cuts(steps: Sequence[Step]) -> bool:
    """Pieces as short as words gain nothing from the model's own cuts."""
    return any(
        isinstance(step, Split) and _boundaries(step).always_matches(ASCII[97:123])
        for step in steps
    )


def _boundaries(step: Split) -> Boundaries:
    boundaries = boundaries_of(step.matcher.dfa)
    assert boundaries is not None
    return boundaries


def _named_by(step: Step) -> str:
    if isinstance(step, Replace):
        return step.only_char + step.content[0] + step.content[-1]
    return step.unless if isinstance(step, Prepend) else ""


def _bits(indexes: Iterable[int]) -> int:
    return reduce(or_, (1 << i for i in indexes), 0)


def _classes(named: str, splits: list[Boundaries]) -> tuple[str, list[tuple[int, int, int]]]:
    """One sample of each class, the named characters first, and each range's class."""
    edges = {edge for char in named for edge in (ord(char), ord(char) + 1)}
    starts = sorted(edges.union(*(split.dfa.starts for split in splits)) - {0x110000})
    keys = zip(*(split.classes_of(starts) for split in splits), [0] * len(starts), strict=True)
    samples = list(named)
    own = {ord(char): i for i, char in enumerate(named)}
    shared: dict[tuple[int, ...], int] = {}
    indexes = []
    for start, key in zip(starts, keys, strict=True):
        index = own[start] if start in own else shared.setdefault(key, len(samples))
        if index == len(samples):
            samples.append(chr(start))
        indexes.append(index)
    for typical in "，é":  # a class is weighed by its sample
        if (index := indexes[bisect(starts, ord(typical)) - 1]) >= len(named):
            samples[index] = typical
    return "".join(samples), list(ranges_of_starts(starts, indexes))


def _widen(rows: Relation, count: int) -> Relation:
    """Repeats the last row and the last bit, which are for all characters that are not named."""
    last = len(rows) - 1
    others = (1 << count) - (1 << last)
    rows = [row | others if row >> last else row for row in rows]
    return rows + [rows[last]] * (count - len(rows))


class _SplitPass:
    """Carries the safe cuts from after a Split to before it."""

    def __init__(self, step: Split, samples: str, safe_after: Relation) -> None:
        self.safe_after = safe_after
        self.split = split = _boundaries(step)
        self.classes = split.classes_of(map(ord, samples))
        self.members = [0] * split.dfa.class_count
        for i, kind in enumerate(self.classes):
            self.members[kind] |= 1 << i
        kinds = range(len(self.members))
        removes_gaps = step.removes and step.invert

        @cache
        def ends_piece(firsts: tuple[bool, ...], seconds: tuple[bool, ...]) -> bool:
            pairs = product(firsts, seconds)
            return all(not step.joins(*pair) if any(pair) else removes_gaps for pair in pairs)

        self.ends = [
            self._samples_in(_bits(b for b in kinds if ends_piece(first, split.is_match_after[b])))
            for first in split.is_match_before
        ]
        gaps = _bits(a for a in kinds if split.is_match_before[a] == (False,))
        self.kept_together = 0 if removes_gaps else self._samples_in(gaps)
        # A cut after what is thrown away would only double the number of chunks.
        self.is_useless = [
            step.removes and first == (not step.invert,) for first in split.is_match_before
        ]

    def _samples_in(self, kinds: int) -> int:
        return sum(bits for kind, bits in enumerate(self.members) if kinds >> kind & 1)

    def safe_before(self, third: int | None = None, safe_with_third: Relation = ()) -> Relation:
        """With the sample that follows the cut's right character, and the cuts that are safe after
        this Split if those two are still in one piece."""
        safe = self.safe_after
        if third is not None and self.kept_together >> third & 1:
            both = zip(safe, safe_with_third, strict=True)
            safe = [row | more & self.kept_together for row, more in both]
        rows = self.split.independent(None if third is None else self.classes[third])
        widened = {bits: self._samples_in(bits) for bits in set(rows)}
        return [
            0 if self.is_useless[a] else widened[rows[a]] & (self.ends[a] | row)
            for a, row in zip(self.classes, safe, strict=True)
        ]


def _before_replace(step: Replace, samples: str, safe: Relation) -> Relation:
    old, first, last = map(samples.index, _named_by(step))
    rows = [row & ~(1 << old) | (row >> first & 1) << old for row in safe]
    rows[old] = rows[last]
    return rows
