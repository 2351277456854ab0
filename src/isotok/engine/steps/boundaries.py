"""What an automaton's matches can do at the boundary between two characters."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import and_
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isotok.regex import Dfa


def may_match_empty(dfa: Dfa | None) -> bool:
    if dfa is None:
        return True
    columns = dfa.class_count + 1
    rows = (dfa.table[state * columns : (state + 1) * columns] for state in set(dfa.initial))
    return any(entry & 1 for row in rows for entry in row)


@lru_cache(maxsize=32)
def boundaries_of(dfa: Dfa | None) -> Boundaries | None:
    return None if dfa is None or may_match_empty(dfa) else Boundaries(dfa)


class Boundaries:
    """Facts about the classes of an automaton that never matches the empty text.

    Classes a and b are independent if the matches of `xa` and of `by` are together the matches of
    `xaby`, whatever x and y. That holds if every attempt that has just read a dies at b, having
    accepted there exactly if it would at the end of the text, and if an attempt that starts after
    a starts as it would at the start of the text.
    """

    def __init__(self, dfa: Dfa) -> None:
        self.dfa = dfa
        count = dfa.class_count
        rows = [dfa.table[at : at + count + 1] for at in range(0, len(dfa.table), count + 1)]
        self._rows = rows
        self._entered = entered = [{row[a] >> 1 for row in rows} - {0} for a in range(count)]
        self._independent: dict[int | None, list[int]] = {}

        # The states from which an attempt is sure to accept, whatever follows.
        sure = {state for state, row in enumerate(rows) if row[count] & 1}
        while doubtful := {
            s for s in sure if any(not e & 1 and e >> 1 not in sure for e in rows[s])
        }:
            sure -= doubtful
        firsts = [{rows[state][a] >> 1 for state in set(dfa.initial)} for a in range(count)]
        self.is_match_after: list[tuple[bool, ...]] = []
        """For each class, whether the item that it starts after a boundary can be a match."""
        self.is_match_before: list[tuple[bool, ...]] = []
        """The same for the item that it ends before a boundary."""
        for a in range(count):
            as_gap = () if firsts[a] <= sure else (False,)
            self.is_match_after.append(as_gap + (True,) * (firsts[a] != {0}))
            self.is_match_before.append(as_gap + (True,) * bool(entered[a]))
        self.gaps = {a for a in range(count) if firsts[a] == {0}}
        """The classes at which no match can start."""

    def independent(self, third: int | None = None) -> list[int]:
        """For each class a, one bit for each class b that is independent of it.

        If the class that follows b is known, an attempt may also read b and die there.
        """
        if third not in self._independent:
            count, initial = self.dfa.class_count, self.dfa.initial
            dies = [third is not None and not row[third] for row in self._rows]
            dies[0] = True
            stops = [
                sum(1 << b for b in range(count) if dies[row[b] >> 1] and row[b] & 1 == row[count])
                for row in self._rows
            ]
            every = [
                self.every_class() if initial[a] == initial[count] else 0 for a in range(count)
            ]
            self._independent[third] = [
                reduce(and_, map(stops.__getitem__, states), bits)
                for states, bits in zip(self._entered, every, strict=True)
            ]
        return self._independent[third]

    def heads_of_one_match(self, body: set[int]) -> set[int]:
        """The classes that, with any text of the body's after them, are one match."""
        rows, count = self._rows, self.dfa.class_count
        whole = {state for state, row in enumerate(rows) if row[count] & 1}
        while failing := {s for s in whole if any(rows[s][b] >> 1 not in whole for b in body)}:
            whole -= failing
        first = rows[self.dfa.initial[count]]
        return {a for a in range(count) if first[a] >> 1 in whole}

    def classes_of(self, codes: Iterable[int]) -> list[int]:
        starts, classes = self.dfa.starts, self.dfa.classes
        return [classes[bisect(starts, code) - 1] for code in codes]

    def every_class(self) -> int:
        return (1 << self.dfa.class_count) - 1

    def always_matches(self, chars: str) -> bool:
        return all(self.is_match_after[a] == (True,) for a in self.classes_of(map(ord, chars)))
