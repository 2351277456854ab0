"""Sets of code points, and the classes of characters that several sets tell apart."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import xor

CODE_POINTS = 0x110000
MAX_CLASSES = 250


class CharSet:
    """An immutable set of code points.

    `edges` rise strictly, and alternate between a range's first member and the next non-member.
    """

    __slots__ = ("edges",)

    def __init__(self, edges: Iterable[int] = ()) -> None:
        self.edges = tuple(edges)

    @staticmethod
    def of(chars: str) -> "CharSet":
        return CharSet.union(CharSet((code, code + 1)) for code in map(ord, chars))

    @staticmethod
    def between(first: int, last: int) -> "CharSet":
        """The code points from `first` to `last`, both included."""
        return CharSet((first, last + 1) if first <= last else ())

    @staticmethod
    def union(sets: "Iterable[CharSet]") -> "CharSet":
        starts: list[int] = []
        ends: list[int] = []
        for chars in sets:
            starts += chars.edges[::2]
            ends += chars.edges[1::2]
        if not starts:
            return CharSet()
        starts.sort()
        ends.sort()
        # Where the nth end comes before start n + 1, every range that opened has closed.
        edges = [starts.pop(0)]
        for gap in zip(ends, starts, strict=False):
            if gap[0] < gap[1]:
                edges += gap
        edges.append(ends[-1])
        return CharSet(edges)

    def __invert__(self) -> "CharSet":
        edges = self.edges[1:] if self.edges[:1] == (0,) else (0, *self.edges)
        return CharSet(edges[:-1] if edges[-1:] == (CODE_POINTS,) else (*edges, CODE_POINTS))

    def __or__(self, other: "CharSet") -> "CharSet":
        return CharSet.union((self, other))

    def __and__(self, other: "CharSet") -> "CharSet":
        return ~(~self | ~other)

    def __sub__(self, other: "CharSet") -> "CharSet":
        return ~(~self | other)

    def __contains__(self, char: int | str) -> bool:
        return bisect_right(self.edges, ord(char) if isinstance(char, str) else char) % 2 == 1

    def __bool__(self) -> bool:
        return bool(self.edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CharSet) and self.edges == other.edges

    def __hash__(self) -> int:
        return hash(self.edges)

    def __repr__(self) -> str:
        return f"CharSet(({', '.join(map(hex, self.edges))}))"


def partition(sets: Sequence[CharSet]) -> tuple[list[int], bytes, list[int]]:
    """Groups the code points into classes, two being alike if the same sets hold them.

    Returns the starts of the ranges (from 0), each range's class, and each class's mask, where
    bit i says that `sets[i]` holds it. Raises OverflowError past MAX_CLASSES classes.
    """
    flips = {0: 0}
    for index, chars in enumerate(sets):
        bit = 1 << index
        for edge in chars.edges:
            flips[edge] = flips.get(edge, 0) | bit
    flips.pop(CODE_POINTS, None)
    starts = sorted(flips)
    range_masks = list(accumulate(map(flips.__getitem__, starts), xor))
    numbers = {mask: number for number, mask in enumerate(dict.fromkeys(range_masks))}
    if len(numbers) > MAX_CLASSES:
        raise OverflowError(f"{len(numbers)} classes of characters; the limit is {MAX_CLASSES}")
    return starts, bytes(map(numbers.__getitem__, range_masks)), list(numbers)
