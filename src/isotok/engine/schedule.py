# cython: annotation_typing=False, binding=False
"""Decides which steps run on the whole text, and which only on chunks that the memo lacks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.memo.chunk_encoder import ChunkEncoder
from cython.cimports.isotok.engine.steps.step import Chain

from isotok.engine.cuts.cutter import Cutter
from isotok.engine.cuts.rules import cut_rules
from isotok.engine.cuts.safe_cuts import SafeCuts, is_understood, sieves_of
from isotok.engine.cuts.seams import Seams
from isotok.engine.memo.resolver import Resolver
from isotok.engine.models import for_raw_bytes
from isotok.engine.steps.added import AddedTokens
from isotok.engine.steps.edges import Prepend
from isotok.engine.steps.patterns import Replace, Split
from isotok.engine.steps.rewriter import Rewriter
from isotok.engine.steps.stages import Stages, bytes_to_stand_ins
from isotok.engine.steps.step import Splitter, Step

if TYPE_CHECKING:
    from isotok.engine.models.model import Model
    from isotok.spec import AddedToken

Added = Sequence[tuple[int, str, "AddedToken", bool]]


class Schedule:
    """`all_steps` and the model are the pipeline. `first_steps` and `chunks` give the same."""

    if TYPE_CHECKING:
        model: Model
        stages: Stages
        added: list[tuple[int, str, AddedToken, bool]]
        token_steps: dict[bool, int]  # where the raw and the normalized added tokens are found
        all_steps: Chain
        first_steps: Chain
        rest: list[Step]  # the steps that run on chunks
        chunks: ChunkEncoder
        raw_model: Model | None  # for bytes, in place of their stand-ins
        needs_tracking: bool  # whether ids depend on where each character came from
        can_join: bool  # whether short texts can be encoded as one
        # How word ids follow from the memo: each cut ends a word, or no step in `rest` splits.
        cuts_end_words: bool
        pieces_are_words: bool

    def __init__(
        self, model: Model, stages: Stages, added: Added, previous: Schedule | None
    ) -> None:
        self.model, self.stages, self.added = model, stages, list(added)
        self.known_seams: Seams | None = None
        if previous is None or not self.follow(previous, self.added):
            self._divide(self.added, previous)

    def seams(self) -> Seams:
        if self.known_seams is None:
            are_allowed = not (self.needs_tracking or self.model.is_random)
            seams = Seams(self.first_steps, self.chunks.cutter, are_allowed)
            with cython.critical_section(self):
                if self.known_seams is None:
                    self.known_seams = seams
        return self.known_seams

    def follow(self, previous: Schedule, added: Added) -> bool:
        """Takes all else over if tokens have only been appended, for steps that are there."""
        count = len(previous.added)
        is_alike = previous.model is self.model and previous.stages is self.stages
        if not is_alike or added[:count] != previous.added:
            return False
        steps, new = list(previous.all_steps.steps), added[count:]
        for is_normalized in (False, True):
            if entries := [entry for entry in new if entry[2].normalized == is_normalized]:
                at = previous.token_steps.get(is_normalized)
                if at is None or type(earlier := steps[at]) is not AddedTokens:
                    return False
                steps[at] = AddedTokens(entries, earlier)
        self.rest, self.chunks, self.raw_model = previous.rest, previous.chunks, previous.raw_model
        self.token_steps, self.needs_tracking = previous.token_steps, previous.needs_tracking
        self.can_join, self.cuts_end_words = previous.can_join, previous.cuts_end_words
        self.pieces_are_words = previous.pieces_are_words
        self.all_steps = Chain(steps)
        self.first_steps = Chain(steps[: len(steps) - len(self.rest)])
        return True

    def _divide(self, added: Added, earlier: Schedule | None) -> None:
        model, stages = self.model, self.stages
        previous = earlier if earlier is not None and earlier.model is model else None
        self.needs_tracking = stages.may_misalign or _asks_for_origin(stages)
        steps: list[Step] = []
        self.token_steps = {}
        if raw := [entry for entry in added if not entry[2].normalized]:
            self.token_steps[False] = 0
            steps.append(_token_cutter(stages)(raw))
        steps += stages.normalizing.steps
        normalized = [entry for entry in added if entry[2].normalized]
        if normalized or self.needs_tracking:  # splitting also renews where each piece is from
            self.token_steps[True] = len(steps)
            steps.append(AddedTokens(normalized))
        steps += stages.splitting.steps
        if not self.needs_tracking:
            steps = _without_idle_splits(steps)
        self.all_steps = Chain(steps)

        # Steps treat the text after an added token as a text of its own, with these exceptions.
        knows_start = any(step.knows_start() for step in steps)
        self.can_join = not (knows_start or self.needs_tracking or model.is_random)

        is_whole = stages.may_misalign or model.is_random
        start, end = (len(steps), len(steps)) if is_whole else _chunk_range(steps)
        self.first_steps = Chain(steps[:start])
        self.rest = steps[start:]
        self.raw_model = previous.raw_model if previous else None
        if previous and previous.rest == self.rest:
            self.chunks = previous.chunks
            self.cuts_end_words = previous.cuts_end_words
        else:
            self._prepare_chunks(steps[start:end], steps[end:])
        self.pieces_are_words = not any(isinstance(step, Splitter) for step in self.rest)

    def _prepare_chunks(self, understood: list[Step], later: list[Step]) -> None:
        model = self.model
        splits = [step for step in later if isinstance(step, Split)]
        if later == [bytes_to_stand_ins(), *splits]:
            self.raw_model = self.raw_model or for_raw_bytes(model)
            if self.raw_model:
                model, later = self.raw_model, [split.for_raw_bytes() for split in splits]
        model.prepare()
        cuts = SafeCuts(understood, model, is_last=not later)
        rules = cut_rules(cuts, sieves_of(understood))
        dropped = rules.dropped if rules else None
        resolver = Resolver(Chain(understood), Chain(later), model, dropped)
        self.chunks = ChunkEncoder(Cutter(rules), resolver)
        self.cuts_end_words = cuts.all_end_words or rules is None


def _without_idle_splits(steps: list[Step]) -> list[Step]:
    """Leaves out a Split at a character that the step before it has just replaced everywhere."""
    return [
        step
        for before, step in zip([None, *steps], steps, strict=False)
        if not (
            isinstance(before, Replace) and isinstance(step, Split) and step.is_idle_after(before)
        )
    ]


def _token_cutter(stages: Stages) -> type[AddedTokens]:
    if not stages.cuts_longest_first:
        return AddedTokens
    from isotok.engine.steps.longest_first import LongestFirst

    return LongestFirst


def _asks_for_origin(stages: Stages) -> bool:
    """Whether Metaspace's "first" comes after a rewrite, which makes ids depend on alignments."""
    is_rewritten = False
    for step in stages.normalizing.steps + stages.splitting.steps:
        if is_rewritten and step.knows_start():
            return True
        is_rewritten |= isinstance(step, Rewriter)
    return False


def _chunk_range(steps: list[Step]) -> tuple[int, int]:
    """The steps that cuts are derived from. Those after them run on chunks too."""
    end = len(steps)
    for i in reversed(range(len(steps))):
        if steps[i] is bytes_to_stand_ins():
            end = i
            break
        if not is_understood(steps[i]):
            break
    start = end
    while start and is_understood(steps[start - 1]):
        start -= 1
    # A Prepend that has the whole text to itself is cheap, and would forbid most cuts.
    for i in range(start, end):
        if isinstance(steps[i], Split):
            break
        if isinstance(steps[i], Prepend):
            start = i + 1
    return start, end
