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
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import product
from operator import and_, or_

from isotok.engine.boundaries import Boundaries, boundaries_of
from isotok.engine.chars import CharTable
from isotok.engine.models.model import Model
from isotok.engine.steps.edges import Prepend
from isotok.engine.steps.patterns import Replace, Split
from isotok.engine.steps.step import Step

Relation = Sequence[int]
# For `CutRules`: each character's value, `for_pairs`, and for ASCII the bytes before, after and
# third as one number.
Rules = tuple[CharTable, int, list[int]]
ASCII = "".join(map(chr, range(128)))
ASCII_BITS = (1 << 128) - 1
RULE_COUNT = 8
# Kinds of characters in any text, and roughly how often each is seen. They only steer which safe
# cuts get one of the few rules.
KINDS: tuple[tuple[Callable[[str], bool], int], ...] = (
    (" ".__eq__, 30),
    ("\n".__eq__, 4),
    (lambda char: char.isascii() and char.islower(), 50),
    (lambda char: char.isascii() and char.isupper(), 6),
    (ASCII[48:58].__contains__, 3),
    (".,".__contains__, 5),
    (lambda char: char.isascii() and char.isprintable(), 8),
    (str.isalpha, 15),
    (str.isprintable, 4),
    (bool, 1),
)


def is_understood(step: Step) -> bool:
    """Whether the step can run on chunks. It must then treat equal chunks alike."""
    if isinstance(step, Split):
        return boundaries_of(step.matcher.dfa) is not None
    if isinstance(step, Replace):
        return bool(step.only_char and step.content)
    return isinstance(step, Prepend) and bool(step.unless) and not step.only_first


def cut_rules(steps: Sequence[Step], model: Model, is_last: bool) -> Rules | None:
    """If `is_last` is false, unknown steps come before the model."""
    named = ASCII + "".join(sorted({c for step in steps for c in _named_by(step)} - set(ASCII)))
    splits = [_boundaries(step) for step in steps if isinstance(step, Split)]
    samples, ranges = _classes(named, splits)
    safe: Relation = [0] * len(samples)
    if is_last and not _always_ends_in_cuts(steps):
        safe = _widen(model.safe_cuts(named), len(samples))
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
    triple, followers = _triple_rule(passes, samples, safe)
    rules = triple + _cover(safe, samples, RULE_COUNT - len(triple))
    values = [0] * len(samples)
    for rule, (befores, afters) in enumerate(rules):
        for i in range(len(samples)):
            values[i] |= (befores >> i & 1) << rule | (afters >> i & 1) << rule + 8
    if not rules:
        return None
    in_ascii = _at_most_15([values[i] | followers[i] << 16 for i in range(128)])
    values[:128] = [value & 0xFFFF for value in in_ascii]
    table = CharTable([(start, end, values[i]) for start, end, i in ranges])
    return table, 0xFF - len(triple), in_ascii


def _at_most_15(values: list[int]) -> list[int]:
    """Takes rules away from the rarer characters until few enough values are left."""
    worth: dict[int, float] = {}
    kinds = list(map(_kind_of, ASCII))
    for kind, value in zip(kinds, values, strict=True):
        worth[value] = worth.get(value, 0) + KINDS[kind][1] / kinds.count(kind)
    kept = [0, *sorted(worth.keys() - {0}, key=worth.__getitem__, reverse=True)[:15]]
    nearest = {
        old: max((new for new in kept if not new & ~old), key=int.bit_count) for old in worth
    }
    return [nearest[value] for value in values]


@cache
def _kind_of(char: str) -> int:
    return next(kind for kind, (fits, _) in enumerate(KINDS) if fits(char))


def _triple_rule(
    passes: list[_SplitPass], samples: str, safe: Relation
) -> tuple[list[tuple[int, int]], bytes]:
    """The best rule among the cuts that are safe only before a letter, and what else may follow."""
    relations: dict[tuple[int, ...], Relation] = {}

    def safe_before(third: int) -> Relation:
        key = tuple(split.classes[third] for split in passes)
        if key not in relations:
            relation = passes[0].safe_after
            for split in passes:
                relation = split.safe_before(third, relation)
            relations[key] = relation
        return relations[key]

    if passes:
        more = zip(safe_before(ord("a")), safe, strict=True)
        for befores, afters in _cover([new & ~old & ASCII_BITS for new, old in more], samples, 1):
            rows = [i for i in range(len(samples)) if befores >> i & 1]
            allowed = (reduce(and_, map(safe_before(i).__getitem__, rows)) for i in range(128))
            return [(befores, afters)], bytes(bits & afters == afters for bits in allowed)
    return [], bytes(128)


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
    return "".join(samples), list(zip(starts, [*starts[1:], 0x110000], indexes, strict=True))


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


def _cover(safe: Relation, samples: str, count: int) -> list[tuple[int, int]]:
    """Picks rules, each a set of characters before and one after, that hold most safe cuts."""
    kinds = [0] * len(KINDS)
    for i, char in enumerate(samples):
        kinds[_kind_of(char)] |= 1 << i
    shares = [(bits, KINDS[k][1] / bits.bit_count()) for k, bits in enumerate(kinds) if bits]
    weights: dict[int, float] = {}

    def weight(bits: int) -> float:
        if bits not in weights:
            weights[bits] = sum((bits & kind).bit_count() * share for kind, share in shares)
        return weights[bits]

    holders: dict[int, int] = {}
    for i, row in enumerate(safe):
        holders[row] = holders.get(row, 0) | 1 << i
    # A rule starts from what all of one kind allow after them, or from one kind after the cut.
    seeds = {*sorted(holders, key=lambda row: -weight(holders[row]))[:12], *kinds}
    seeds |= {reduce(and_, (r for r in holders if holders[r] & kind), -1) for kind in kinds}
    seeds |= {first & second for first in seeds for second in seeds} if len(holders) < 24 else set()
    candidates = {}
    for seed in sorted(seed for seed in seeds if seed > 0):
        if rows := [row for row in holders if row & seed == seed]:
            candidates[reduce(and_, rows)] = rows

    left = {row: row for row in holders}

    def gain(afters: int) -> float:
        return sum(weight(holders[row]) * weight(left[row] & afters) for row in candidates[afters])

    rules: list[tuple[int, int]] = []
    while candidates and len(rules) < count:
        afters = max(candidates, key=gain)
        rows = candidates.pop(afters)
        rules.append((reduce(or_, (holders[row] for row in rows)), afters))
        for row in rows:
            left[row] &= ~afters
    return rules
