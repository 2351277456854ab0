"""The automaton that the engine runs, and the ones simple enough to need no regex."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

from isotok.unicode import CharSet, partition

MAX_STATES = 1 << 15
_MAX_MINIMIZING_STEPS = 1_000_000

_Key = TypeVar("_Key")


class Dfa:
    """A minimal automaton that finds the match starting at a given position.

    The characters from `starts[i]` up to the next start are of class `classes[i]`.

    `table` has a row for each state, with a column for each class and a last one for the end of
    the text. An entry is `next_state << 1 | accept`. Accept means that a match ends just before
    the character read, and replaces any match seen earlier. State 0 is dead; every other state
    can reach an accept.

    `initial` is the first state, by the class of the character before the position. Its last
    entry is for the start of the text.
    """

    __slots__ = ("class_count", "classes", "initial", "starts", "table")

    def __init__(
        self, starts: list[int], classes: bytes, rows: Iterable[Sequence[int]], initial: list[int]
    ) -> None:
        self.starts = starts
        self.classes = classes
        self.class_count = len(initial) - 1
        self.table = array("H", chain.from_iterable(rows))
        self.initial = initial


def literal_dfa(text: str) -> Dfa:
    """Matches `text`. Raises OverflowError if it has too many characters, or different ones."""
    if len(text) + 2 > MAX_STATES:
        raise OverflowError(f"a literal of {len(text)} characters; the limit is {MAX_STATES - 2}")
    alphabet = list(dict.fromkeys(text))
    starts, classes, masks = partition([CharSet.between(ord(c), ord(c)) for c in alphabet])
    column = {alphabet[mask.bit_length() - 1]: index for index, mask in enumerate(masks) if mask}
    width = len(masks) + 1
    rows = [[0] * width for _ in range(len(text) + 1)]
    for state, char in enumerate(text, 1):
        rows[state][column[char]] = (state + 1) << 1
    return Dfa(starts, classes, [*rows, [1] * width], [1] * width)


def set_dfa(chars: CharSet) -> Dfa:
    """Matches one character of the set."""
    starts, classes, masks = partition([chars])
    width = len(masks) + 1
    if not chars:
        return Dfa(starts, classes, [[0] * width], [0] * width)
    first = [2 << 1 if mask else 0 for mask in (*masks, 0)]
    return Dfa(starts, classes, [[0] * width, first, [1] * width], [1] * width)


def runs_dfa(sets: Sequence[CharSet]) -> Dfa:
    """Matches `S1+|S2+|...`."""
    starts, classes, masks = partition(sets)
    columns = [*masks, 0]
    # State i + 2 is inside a run of sets[i]; the first set that holds a character wins.
    first = [((mask & -mask).bit_length() + 1) << 1 if mask else 0 for mask in columns]
    runs = [
        [(index + 2) << 1 | 1 if mask >> index & 1 else 1 for mask in columns]
        for index in range(len(sets))
    ]
    return minimal_dfa(starts, classes, [[0] * len(columns), first, *runs], [1] * len(columns))


def minimal_dfa(
    starts: list[int], classes: bytes, rows: list[list[int]], initial: list[int]
) -> Dfa:
    """Merges the states, then the classes, that no text tells apart. Row 0 is the dead state."""
    blocks = _equivalent_states(rows)
    members = dict(zip(blocks, rows, strict=True))
    numbers = {0: 0}
    for state in initial:
        numbers.setdefault(blocks[state], len(numbers))
    reached = list(numbers)
    merged = []
    for block in reached:
        row = []
        for entry in members[block]:
            target = blocks[entry >> 1]
            if target not in numbers:
                numbers[target] = len(reached)
                reached.append(target)
            row.append(numbers[target] << 1 | entry & 1)
        merged.append(row)

    *columns, end = zip([numbers[blocks[state]] for state in initial], *merged, strict=True)
    classes = classes.translate(bytes(_number_alike(columns)).ljust(256))
    kept = [0, *(i for i in range(1, len(classes)) if classes[i] != classes[i - 1])]
    first, *table = zip(*dict.fromkeys(columns), end, strict=True)
    return Dfa([starts[i] for i in kept], bytes([classes[i] for i in kept]), table, list(first))


def _equivalent_states(rows: list[list[int]]) -> list[int]:
    """Moore's algorithm. States that can reach no accept end up in block 0, with the dead one."""
    targets = [[entry >> 1 for entry in row] for row in rows]
    blocks = _number_alike(tuple([entry & 1 for entry in row]) for row in rows)
    for _ in range(_MAX_MINIMIZING_STEPS // (len(rows) * (len(rows[0]) + 8))):
        block_of = blocks.__getitem__
        finer = _number_alike(
            (b, *map(block_of, row)) for b, row in zip(blocks, targets, strict=True)
        )
        if finer == blocks:
            return blocks
        blocks = finer
    raise OverflowError(f"an automaton of {len(rows)} states takes too long to minimize")


def _number_alike(keys: Iterable[_Key]) -> list[int]:
    numbers: dict[_Key, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]
