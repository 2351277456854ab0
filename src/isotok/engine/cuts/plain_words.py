"""Which chunks no Split divides, so that they can skip those steps.

A plain word is a head character and one or more body characters. A Split leaves it whole if no
match can start at any of them, or if its automaton accepts at the end of the text in every state
that the head and any body lead to. Before it may stand a character that is always thrown away.

A class that a Split keeps apart from the body, such as CJK, can be a body of its own. It may share
the marks if no chunk can mix the two, because there is always a cut between them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from isotok.engine.steps.boundaries import Boundaries
from isotok.spec import Record

# A character's class in each Split.
Kind = tuple[int, ...]


class Sieve(Record):
    """A Split: its pattern, and which of its items it keeps."""

    boundaries: Boundaries
    keeps_matches: bool
    keeps_gaps: bool


def plain_word_chars(sieves: Sequence[Sieve], samples: str) -> tuple[list[bool], list[bool]]:
    """For each sample, whether it may be the head and whether it may be in the body."""
    kinds = _kinds_of(sieves, samples)
    # Any choice of body is exact. Small letters and those of other scripts cover most words.
    letters = sorted((char.isupper(), i) for i, char in enumerate(samples) if char.isalpha())
    body: list[Kind] = []
    for kind in dict.fromkeys(kinds[i] for _, i in letters):
        wider = [*body, kind]
        if len(_heads(sieves, wider, wider)) == len(wider):
            body = wider
    heads = _heads(sieves, body, set(kinds))
    return [kind in heads for kind in kinds], [kind in body for kind in kinds]


def add_own_bodies(
    sieves: Sequence[Sieve],
    samples: str,
    heads: set[int],
    body: set[int],
    is_cut: Callable[[int, int], bool],
) -> None:
    """Adds to both sets the samples outside ASCII that can be a body of their own."""
    kinds = _kinds_of(sieves, samples)
    for new in range(128, len(samples)):
        if new in body or not all(is_cut(new, old) and is_cut(old, new) for old in body):
            continue
        before = {kinds[head] for head in heads if not is_cut(head, new)} | {kinds[new]}
        if _heads(sieves, [kinds[new]], before) == before:
            heads.add(new)
            body.add(new)


def dropped_ascii(first: Sieve) -> bytes:
    """For each ASCII character, whether the first Split removes it and starts afresh after it."""
    split = first.boundaries
    every_class = split.every_class()
    removed: dict[tuple[bool, ...], bool] = {
        (True,): not first.keeps_matches,
        (False,): not first.keeps_gaps,
    }
    return bytes(
        split.independent()[a] == every_class and removed.get(split.is_match_after[a], False)
        for a in split.classes_of(range(128))
    )


def _kinds_of(sieves: Sequence[Sieve], samples: str) -> list[Kind]:
    classes = (sieve.boundaries.classes_of(map(ord, samples)) for sieve in sieves)
    return list(zip(*classes, strict=True))


def _heads(sieves: Sequence[Sieve], body: list[Kind], among: Collection[Kind]) -> set[Kind]:
    heads = set(among)
    for i, sieve in enumerate(sieves):
        split, classes = sieve.boundaries, {kind[i] for kind in body}
        allowed = split.heads_of_one_match(classes) if sieve.keeps_matches else set()
        if sieve.keeps_gaps and classes <= split.gaps:
            allowed |= split.gaps
        heads = {kind for kind in heads if kind[i] in allowed}
    return heads
