"""From counted words to a Unigram's pieces: starts with many, and drops those that help least.

It differs from the reference in ways that give fewer tokens on other text:

- The seeds are weighed by the counts of their words, and are fewer. Among too many, rare long ones
  take the counts of the short ones that other text needs, and those are lost for good.
- Each token costs extra while learning, so the shortest cut of a word is the likeliest.
- The last cut too is by loss, not by probability.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from isotok.training.unigram.lattice import Lattice
from isotok.training.unigram.substrings import Substrings

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from isotok.training.progress import Progress, Report
    from isotok.training.words import Words

# The struct of the same name.
PIECE = np.dtype([("probability", "f8"), ("parent", "u4"), ("length", "u4")])
# A piece among the n most useful has a count of over 1 / (this * n) of the corpus's characters.
FLOOR_DIVISOR = 64
# A piece that is expected less often is dropped at once, and a character is taken to be this often.
LEAST_COUNT = 0.5
SEEDS_PER_PIECE = 4
# Each token multiplies the probability of a cut by this.
TOKEN_PENALTY = 1e-6


class Seeds:
    """The frequent substrings, shortest first. Number 0 is the empty one.

    They are numbered by parent and character, so the order of the words changes nothing.
    """

    def __init__(
        self, substrings: Substrings, max_length: int, floor: int, enough: int, report: Report
    ) -> None:
        """With a floor of one every substring counts, so it stops at a length with `enough`."""
        substrings.restart()
        keys, counts, places = [np.zeros(1, "u8")], [np.zeros(1, "u8")], [np.zeros(1, "u4")]
        for length in range(1, max_length + 1):
            found = np.frombuffer(substrings.count_longer(floor if length > 1 else 1), "u8")
            if not len(found):
                break
            order = np.argsort(found[::2])
            first_number = sum(map(len, keys))
            keys.append(found[::2][order])
            counts.append(found[1::2][order])
            places.append(np.frombuffer(substrings.take_longer(keys[-1], first_number), "u4"))
            report(length)
            if floor == 1 and length > 1 and len(order) >= enough:
                break
        self.lengths = np.repeat(np.arange(len(keys), dtype="u4"), list(map(len, keys)))
        self.parents = (np.concatenate(keys) >> 32).astype("u4")
        self.chars = np.concatenate(keys).astype("u4")
        self.counts, self.places = np.concatenate(counts).astype("f8"), np.concatenate(places)

    def spell(self, number: int) -> str:
        chars = []
        while number:
            chars.append(chr(self.chars[number]))
            number = self.parents[number]
        return "".join(reversed(chars))

    def find(self, text: str) -> int:
        """Zero if it is no seed."""
        number = 0
        for char in text:
            start, end = np.searchsorted(self.parents[1:], np.array([number, number + 1], "u4")) + 1
            matches = np.flatnonzero(self.chars[start:end] == ord(char))
            if not len(matches):
                return 0
            number = int(start + matches[0])
        return number

    def merits(self) -> NDArray[np.float64]:
        """By count and a little by length. Zero if it occurs only as the start of a longer one."""
        merits: NDArray[np.float64] = self.counts * np.sqrt(self.lengths, dtype="f8")
        merits[self.parents[self.counts == self.counts[self.parents]]] = 0
        return merits


class KeptSeeds:
    """The seeds that are left, in the same order."""

    def __init__(self, seeds: Seeds, lattice: Lattice) -> None:
        self.lattice = lattice
        self.table = np.zeros(len(seeds.lengths), PIECE)
        self.table["parent"], self.table["length"] = seeds.parents, seeds.lengths
        self.seeds = np.arange(len(self.table), dtype="u4")
        self.places, self.counts = seeds.places, seeds.counts * seeds.lengths
        # The empty one and the characters come first, and always stay.
        self.fixed = int(np.count_nonzero(seeds.lengths < 2))

    def __len__(self) -> int:
        """Of those that are longer than a character."""
        return len(self.table) - self.fixed

    def keep_best(self, merits: NDArray[np.float64], count: int) -> None:
        is_kept = np.zeros(len(self.table), bool)
        is_kept[: self.fixed] = True
        is_kept[self.fixed :] = _is_among_highest(merits[self.fixed :], count)
        numbers = np.cumsum(is_kept, dtype="u4") - np.uint32(1)
        parents, lengths = self.table["parent"], self.table["length"]
        edges = np.flatnonzero(np.diff(lengths, append=0)) + 1
        for start, end in pairwise(edges):  # by length, so parents come first
            inherited = numbers[parents[start:end]]
            numbers[start:end] = np.where(is_kept[start:end], numbers[start:end], inherited)
        self.lattice.renumber(numbers)
        self.table, self.seeds = self.table[is_kept], self.seeds[is_kept]
        self.places, self.counts = self.places[is_kept], self.counts[is_kept]
        self.table["parent"] = numbers[self.table["parent"]]
        self.set_probabilities()

    def set_probabilities(self) -> None:
        """Taking half a count off each speeds the end of rare pieces, as digamma would."""
        weights = np.maximum(self.counts - LEAST_COUNT, LEAST_COUNT / 2)
        self.table["probability"] = weights * (TOKEN_PENALTY / weights.sum())

    def estimate(self) -> None:
        """One step of expectation and maximization."""
        self.counts = np.frombuffer(self.lattice.expected_counts(self.table))
        self.set_probabilities()

    def losses(self) -> NDArray[np.float64]:
        """How much the corpus's log likelihood falls if a piece is cut into others."""
        splits = np.frombuffer(self.lattice.best_splits(self.table, self.places))
        gains = np.log(self.table["probability"]) - np.log(np.maximum(splits, 1e-300))
        losses: NDArray[np.float64] = self.counts * gains
        return losses


def _is_among_highest(values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    """Of equal values the first count as higher."""
    if not 0 < count < len(values):
        return np.full(len(values), count > 0)
    lowest = np.partition(values, -count)[-count]
    is_chosen: NDArray[np.bool_] = values > lowest
    is_chosen[np.flatnonzero(values == lowest)[: count - np.count_nonzero(is_chosen)]] = True
    return is_chosen


def learn_pieces(
    words: Words,
    progress: Progress,
    *,
    vocab_size: int,
    reserved: Collection[str],
    initial_alphabet: Collection[str],
    max_piece_length: int,
    seed_size: int,
    shrinking_factor: float,
    n_sub_iterations: int,
) -> list[tuple[str, float]]:
    """Pieces with their scores, best first. The `reserved` tokens count towards the size."""
    substrings = Substrings(words)
    seeds = _find_seeds(substrings, vocab_size, max(max_piece_length, 1), progress)
    lattice = Lattice(substrings)
    del substrings  # its text and list of places are large, and no longer needed
    pieces = KeptSeeds(seeds, lattice)
    alphabet = {*map(seeds.spell, range(1, pieces.fixed)), *initial_alphabet}
    if len(alphabet) > vocab_size:
        raise ValueError(
            "The vocabulary is not large enough to contain all chars:"
            f" `vocab_size` is {vocab_size}, and there are {len(alphabet)}"
        )
    wanted = max(vocab_size - len(reserved) - len(alphabet.difference(reserved)), 0)
    merits = seeds.merits()
    merits[[seeds.find(token) for token in reserved]] = 0
    usable = int(np.count_nonzero(merits[pieces.fixed :]))
    seed_count = max(min(seed_size - pieces.fixed, SEEDS_PER_PIECE * wanted), wanted)
    pieces.keep_best(merits, min(usable, seed_count))
    del merits
    _shrink(pieces, wanted, shrinking_factor, n_sub_iterations, progress)

    scores = np.log(pieces.table["probability"] / TOKEN_PENALTY).tolist()
    found = dict(zip(map(seeds.spell, pieces.seeds[1:].tolist()), scores[1:], strict=True))
    found |= dict.fromkeys(alphabet.difference(found), min(scores))
    entries = [entry for entry in found.items() if entry[0] not in reserved]
    return sorted(entries, key=lambda entry: (-entry[1], entry[0]))


def _find_seeds(
    substrings: Substrings, vocab_size: int, max_length: int, progress: Progress
) -> Seeds:
    """Lowers the floor until there are enough."""
    enough = SEEDS_PER_PIECE * vocab_size
    floor = max(substrings.total // (FLOOR_DIVISOR * max(vocab_size, 1)), 2)
    with progress.stage("Find seeds", max_length) as report:
        while True:
            seeds = Seeds(substrings, max_length, floor, enough, report)
            if floor == 1 or np.count_nonzero(seeds.merits()) >= enough:
                return seeds
            floor = max(floor // 8, 2) if floor > 2 else 1


def _shrink(pieces: KeptSeeds, wanted: int, factor: float, steps: int, progress: Progress) -> None:
    first_size = len(pieces) + pieces.fixed
    with progress.stage("Prune pieces", 100, "%") as report:
        while True:
            for _ in range(steps):
                pieces.estimate()
            if len(pieces) <= wanted:
                break
            size = min(len(pieces) * factor, int(np.count_nonzero(pieces.counts >= LEAST_COUNT)))
            pieces.keep_best(pieces.losses(), max(int(size), wanted))
            done = math.log(first_size / (len(pieces) + pieces.fixed))
            report(int(100 * done / math.log(first_size / (wanted + pieces.fixed))))
