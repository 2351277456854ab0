"""Subset construction that keeps the order of backtracking.

Why it is exact: a backtracking matcher returns the first path to MATCH in the order of the forks.
A state lists the paths still alive ("threads") in that order. What a thread can go on to match
depends only on its step and its position, so of two at the same step the later can never win, and
is dropped. When a thread reaches MATCH, all later ones have lost and are dropped too. The earlier
ones run on, and a match of theirs replaces this one. A lookaround reads one character: the next is
the table's column, and all that matters of the previous is part of the state.
"""

from isotok.regex.dfa import Dfa, minimal_dfa
from isotok.regex.nfa import AHEAD, BEHIND, CONSUME, FORK, Nfa
from isotok.regex.syntax import UnsupportedError
from isotok.unicode import partition

_MAX_STATES = 2000
_MAX_WORK = 400_000

# The threads, and a column that every lookbehind treats like the previous character's.
_State = tuple[tuple[int, ...], int]


def determinize(nfa: Nfa) -> Dfa:
    starts, classes, masks = partition(list(nfa.sets))
    builder = _Builder(nfa, masks)
    initial = [builder.number((nfa.start,), column) for column in range(len(masks) + 1)]
    rows = [builder.row(state) for state in builder.states]  # Rows add the states they lead to.
    return minimal_dfa(starts, classes, rows, initial)


class _Builder:
    """Sets of columns are bit masks, so one walk through a state's threads serves its whole row."""

    def __init__(self, nfa: Nfa, class_masks: list[int]) -> None:
        edge = 1 << len(class_masks)
        columns_of_set = [
            sum(1 << column for column, mask in enumerate(class_masks) if mask >> index & 1)
            for index in range(len(nfa.sets))
        ] or [0]
        self._width = len(class_masks) + 1
        self._steps = [
            (kind, columns_of_set[index] | (edge if at_edge else 0), following)
            for kind, index, at_edge, following in nfa.steps
        ]
        lookbehinds = {passing for kind, passing, _ in self._steps if kind == BEHIND}
        alike: dict[tuple[int, ...], int] = {}
        self._context = [
            alike.setdefault(tuple(passing >> column & 1 for passing in lookbehinds), column)
            for column in range(self._width)
        ]
        self.states: list[_State] = [((), 0)]
        self._numbers: dict[_State, int] = {}
        self._work = 0

    def number(self, threads: tuple[int, ...], previous_column: int) -> int:
        state = threads, self._context[previous_column]
        number = self._numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def row(self, state: _State) -> list[int]:
        moves, accepting = self._advance(state)
        self._work += (len(moves) + 2) * self._width
        if self._work > _MAX_WORK or len(self.states) > _MAX_STATES:
            raise UnsupportedError("too many states")
        row = []
        for column in range(self._width):
            bit = 1 << column
            threads = [step for columns, step in moves if columns & bit]
            target = self.number(tuple(dict.fromkeys(threads)), column) if threads else 0
            row.append(target << 1 | accepting >> column & 1)
        return row

    def _advance(self, state: _State) -> tuple[list[tuple[int, int]], int]:
        """The steps reached by consuming, in order, with their columns; the accepting columns."""
        threads, previous_column = state
        moves = []
        accepting = 0
        visited: dict[int, int] = {}
        pending = [(step, (1 << self._width) - 1) for step in reversed(threads)]
        while pending:
            self._work += 3
            step, columns = pending.pop()
            seen = visited.get(step, 0)
            columns &= ~(seen | accepting)
            if not columns:
                continue
            visited[step] = seen | columns
            kind, passing, following = self._steps[step]
            if kind == CONSUME:
                moves.append((columns & passing, following[0]))
            elif kind == FORK:
                pending += [(branch, columns) for branch in reversed(following)]
            elif kind == AHEAD:
                pending.append((following[0], columns & passing))
            elif kind == BEHIND:
                if passing >> previous_column & 1:
                    pending.append((following[0], columns))
            else:
                accepting |= columns
        return moves, accepting
