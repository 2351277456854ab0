"""Which chunks no Split divides, so that they can go straight to the model.

A plain word is a head character and then body characters. A Split leaves it whole if no match can
start at any of them, or if its automaton accepts at the end of the text in every state that the
head and any body lead to.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from isotok.engine.boundaries import Boundaries

# A character's class in each Split.
Kind = tuple[int, ...]


def plain_word_chars(splits: Sequence[Boundaries], samples: str) -> tuple[list[bool], list[bool]]:
    """For each sample, whether it may be the head and whether it may be in the body."""
    kinds = list(zip(*(split.classes_of(map(ord, samples)) for split in splits), strict=True))
    # Any choice of body is exact. Small letters and those of other scripts cover most words.
    letters = sorted((char.isupper(), i) for i, char in enumerate(samples) if char.isalpha())
    body: list[Kind] = []
    for kind in dict.fromkeys(kinds[i] for _, i in letters):
        wider = [*body, kind]
        if len(_heads(splits, wider, wider)) == len(wider):
            body = wider
    heads = _heads(splits, body, set(kinds))
    return [kind in heads for kind in kinds], [kind in body for kind in kinds]


def _heads(splits: Sequence[Boundaries], body: list[Kind], among: Collection[Kind]) -> set[Kind]:
    heads = set(among)
    for i, split in enumerate(splits):
        allowed = split.heads_of_whole({kind[i] for kind in body})
        heads = {kind for kind in heads if kind[i] in allowed}
    return heads
