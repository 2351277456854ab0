"""Chooses, among the safe cuts, the few rules that a vector scan can apply. Any choice is exact."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, reduce
from operator import and_, or_

from isotok.engine.cuts.plain_words import Sieve, add_own_bodies, dropped_ascii, plain_word_chars
from isotok.engine.cuts.safe_cuts import ASCII, Relation, SafeCuts
from isotok.engine.steps.chars import CharTable
from isotok.spec import Record

ASCII_BITS = (1 << 128) - 1
RULE_COUNT, ASCII_CLASSES = 8, 15
# In place of the last rule: a character may be the head of a plain word, or in its body.
HEAD, BODY = 0x80, 0x8000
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


class Rules(Record):
    """For `CutRules`. An item of `in_ascii` has the bytes before, after and third."""

    table: CharTable
    for_pairs: int
    in_ascii: list[int]
    # What may stand before a plain word, or None if they are not marked.
    dropped: bytes | None


def cut_rules(cuts: SafeCuts, sieves: Sequence[Sieve]) -> Rules | None:
    """`sieves` are the steps that the cuts come from, if all of them are Splits."""
    marks_plain_words = bool(sieves)
    count = RULE_COUNT - marks_plain_words
    triple, followers = _triple_rule(cuts)
    rules = triple + _cover(cuts.safe, cuts.samples, count - len(triple))
    if not rules:
        return None
    values = [0] * len(cuts.samples)
    for rule, (befores, afters) in enumerate(rules):
        for i in range(len(values)):
            values[i] |= (befores >> i & 1) << rule | (afters >> i & 1) << rule + 8
    if marks_plain_words:
        marks = zip(values, *plain_word_chars(sieves, cuts.samples), strict=True)
        values = [value | head * HEAD | body * BODY for value, head, body in marks]
    in_ascii = [values[i] | followers[i] << 16 for i in range(128)]
    in_ascii = _at_most(ASCII_CLASSES - marks_plain_words, in_ascii)
    values[:128] = [value & 0xFFFF for value in in_ascii]
    for_pairs = (1 << count) - 1 - len(triple)
    if marks_plain_words:
        heads, body = ({i for i, value in enumerate(values) if value & m} for m in (HEAD, BODY))
        add_own_bodies(
            sieves,
            cuts.samples,
            heads,
            body,
            lambda a, b: bool(values[a] & values[b] >> 8 & for_pairs),
        )
        # The scan reads these marks the other way round, since a byte inside a character has none.
        values = [
            value & ~(HEAD | BODY) | (i not in heads) * HEAD | (i not in body) * BODY
            for i, value in enumerate(values)
        ]
        in_ascii = [value ^ (HEAD | BODY) for value in in_ascii]
    table = CharTable([(start, end, values[i]) for start, end, i in cuts.ranges])
    dropped = dropped_ascii(sieves[0]) if sieves else None
    return Rules(table, for_pairs, in_ascii, dropped)


def _at_most(count: int, values: list[int]) -> list[int]:
    """Takes rules away from the rarer characters until few enough values but zero are left."""
    worth: dict[int, float] = {}
    kinds = list(map(_kind_of, ASCII))
    for kind, value in zip(kinds, values, strict=True):
        worth[value] = worth.get(value, 0) + KINDS[kind][1] / kinds.count(kind)
    kept = [0, *sorted(worth.keys() - {0}, key=worth.__getitem__, reverse=True)[:count]]
    nearest = {
        old: max((new for new in kept if not new & ~old), key=int.bit_count) for old in worth
    }
    return [nearest[value] for value in values]


@cache
def _kind_of(char: str) -> int:
    return next(kind for kind, (fits, _) in enumerate(KINDS) if fits(char))


def _triple_rule(cuts: SafeCuts) -> tuple[list[tuple[int, int]], bytes]:
    """The best rule among the cuts that are safe only before a letter, and what else may follow."""
    both = zip(cuts.safe_before(ord("a")), cuts.safe, strict=True)
    more = [new & ~old & ASCII_BITS for new, old in both]
    for befores, afters in _cover(more, cuts.samples, 1) if any(more) else ():
        rows = [i for i in range(len(more)) if befores >> i & 1]
        allowed = (reduce(and_, map(cuts.safe_before(i).__getitem__, rows)) for i in range(128))
        return [(befores, afters)], bytes(bits & afters == afters for bits in allowed)
    return [], bytes(128)


def _cover(safe: Relation, samples: str, count: int) -> list[tuple[int, int]]:
    """Picks rules, each a set of characters before and one after, that hold most safe cuts."""
    kinds = [0] * len(KINDS)
    for i, char in enumerate(samples):
        kinds[_kind_of(char)] |= 1 << i
    shares = [(bits, KINDS[k][1] / bits.bit_count()) for k, bits in enumerate(kinds) if bits]

    @cache
    def weight(bits: int) -> float:
        return sum([(bits & kind).bit_count() * share for kind, share in shares]) if bits else 0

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

    # A gain only falls, so a candidate that still leads with its fresh one is the best.
    gains = {afters: gain(afters) for afters in candidates}
    rules: list[tuple[int, int]] = []
    while gains and len(rules) < count:
        afters = max(gains, key=gains.__getitem__)
        if (fresh := gain(afters)) < gains[afters]:
            gains[afters] = fresh
            continue
        del gains[afters]
        rules.append((reduce(or_, (holders[row] for row in candidates[afters])), afters))
        for row in candidates[afters]:
            left[row] &= ~afters
    return rules
