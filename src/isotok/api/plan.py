"""A tokenizer's state, and all that can be decided about a call before seeing its text."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.stdint import uint64_t

from isotok import pickles
from isotok.api.options import call_padding, call_truncation
from isotok.encoding.layout import Layout, Part, Source, check_stride
from isotok.encoding.processing import process
from isotok.engine.pipeline import MATCH_ALL, MATCH_NON_SPECIAL

if TYPE_CHECKING:
    from isotok.api.assembly import Assembly
    from isotok.decoding.detokenizer import Detokenizer
    from isotok.spec import Padding, Processor, Truncation

# What an Encoding tells besides its ids. In the reference, `async_encode` counts offsets in bytes,
# and `encode_batch_fast` leaves tokens, offsets and words blank.
CHAR_OFFSETS, BYTE_OFFSETS, NO_DETAIL = range(3)
SEED_MASK = (1 << 64) - 1
MAX_LENGTH = sys.maxsize >> 4  # more tokens than fit in memory, and safe to add up
MAX_PLANS = 64
STRATEGIES = ("LongestFirst", "OnlyFirst", "OnlySecond")


class Slot:
    """The place of sequence 0 or 1 in a frame or, with `sequence` -1, some special tokens."""

    def __init__(self, part: Part, sequence: int) -> None:
        self.sequence = sequence
        self.part = part
        ids = part.read("ids") if sequence < 0 else ()
        self.ids = b"".join([token_id.to_bytes(4, sys.byteorder) for token_id in ids])
        self.type_id = part.type_ids
        self.special = part.special_tokens_mask
        self.trims: tuple[Any, ...] = part.edits


class Frame:
    """What a post-processor puts around one or two sequences.

    No processor looks at the tokens or counts them, so one run on placeholders shows what it does
    to any input. Ids, masks and type ids are then filled in without building a layout.
    """

    def __init__(self, processor: Processor | None, count: int, add: bool, detail: int) -> None:
        sources = [Source() for _ in range(count)]
        layouts = [
            Layout([Part(source, 1, 0 if detail == NO_DETAIL else i)])
            for i, source in enumerate(sources)
        ]
        layout = process(processor, layouts, add)
        used = [sources.index(p.source) if p.source in sources else -1 for p in layout.parts]
        self.slots = tuple(map(Slot, layout.parts, used))
        self.first_uses = used.count(0)
        self.second_uses = used.count(1)
        self.literals = layout.length - self.first_uses - self.second_uses
        self.n_sequences = len(layout.ranges) or 1


class Plan:
    """Immutable, so an Encoding that keeps its plan is safe from changes to its tokenizer.

    Only the guess `expects_offsets` changes: offsets were read since the last text was encoded.
    """

    def __init__(
        self,
        assembly: Assembly,
        add_special_tokens: bool,
        truncation: Truncation | None,
        padding: Padding | None,
        matching: int,
        detail: int,
    ) -> None:
        self.assembly = assembly
        self.pipeline = assembly.pipeline
        self.is_random = assembly.model.is_random
        self.add_special_tokens = add_special_tokens
        self.matching = matching
        self.detail = detail
        self.expects_offsets = False
        self.single: Frame | None = None
        self.pair: Frame | None = None
        self.truncation = truncation
        self.single_limit = self._limit(False)
        self.pair_limit = self._limit(True)
        if truncation is not None:
            self.stride = min(truncation.stride, MAX_LENGTH)
            self.strategy = STRATEGIES.index(truncation.strategy)
            self.from_end = truncation.direction == "Left"
        self.padding = padding
        if padding is not None:
            fixed = padding.strategy
            self.fixed_length = -1 if fixed is None else min(fixed, MAX_LENGTH)
            self.multiple = min(padding.pad_to_multiple_of or 1, MAX_LENGTH)
            self.pad_id = padding.pad_id
            self.pads_left = padding.direction == "Left"

    def _limit(self, is_pair: bool) -> int:
        if self.truncation is None:
            return MAX_LENGTH
        limit = self.truncation.max_length
        if self.add_special_tokens:
            limit -= self.assembly.special_counts[is_pair]
        # The reference's subtraction wraps around, so too small a limit is none at all.
        return limit if 0 <= limit < MAX_LENGTH else MAX_LENGTH

    def frame(self, is_pair: cython.bint) -> Frame:
        frame = self.pair if is_pair else self.single
        if frame is None:
            processor = self.assembly.spec.post_processor
            key = (is_pair, self.add_special_tokens, self.detail)
            frame = self.assembly.frames.get(key)
            if frame is None:
                frame = Frame(processor, 1 + is_pair, self.add_special_tokens, self.detail)
                self.assembly.frames[key] = frame
            if is_pair:
                self.pair = frame
            else:
                self.single = frame
        return frame

    def new_seed(self) -> uint64_t:
        return int.from_bytes(os.urandom(8), "little") if self.is_random else 0

    def kept_lengths(self, first: cython.Py_ssize_t, second: cython.Py_ssize_t) -> Any:
        """How many tokens of each sequence truncation keeps. `second` is -1 if there is none."""
        is_pair: cython.bint = second >= 0
        limit = self.pair_limit if is_pair else self.single_limit
        second = max(second, 0)
        kept_first: cython.Py_ssize_t = first
        kept_second: cython.Py_ssize_t = second
        if first + second <= limit:
            return first, second
        if limit == 0:
            return 0, 0
        if self.strategy == 0:
            # The shorter sequence keeps up to half. Of two equal ones, the first counts as shorter.
            if first > second:
                kept_second = min(second, limit // 2)
                kept_first = limit - kept_second
            else:
                kept_first = min(first, limit // 2)
                kept_second = limit - kept_first
        elif self.strategy == 2 and not is_pair:
            raise ValueError("Truncation error: Second sequence not provided")
        elif (second if self.strategy == 1 else first) >= limit:
            raise ValueError(
                "Truncation error: Sequence to truncate too short to respect the provided"
                " max_length"
            )
        elif self.strategy == 1:
            kept_first = limit - second
        else:
            kept_second = limit - first
        if 0 < kept_first < first and self.stride >= kept_first:
            check_stride(self.stride, kept_first)
        if 0 < kept_second < second and self.stride >= kept_second:
            check_stride(self.stride, kept_second)
        return kept_first, kept_second

    def padded_length(self, longest: cython.Py_ssize_t) -> cython.Py_ssize_t:
        if self.padding is None:
            return 0
        length = longest if self.fixed_length < 0 else self.fixed_length
        return (length + self.multiple - 1) // self.multiple * self.multiple


class State:
    """All that a tokenizer is at one moment. A setter replaces it whole."""

    def __init__(
        self,
        assembly: Assembly,
        truncation: Truncation | None,
        padding: Padding | None,
        encode_special_tokens: bool,
    ) -> None:
        self.assembly = assembly
        self.truncation = truncation
        self.padding = padding
        self.encode_special_tokens = encode_special_tokens
        self.detokenizer: Detokenizer | None = None
        self.framed: Plan | None = None
        self.bare: Plan | None = None
        self.plans: dict[Any, Plan] = {}

    def replace(self, **changes: Any) -> State:
        names = ("assembly", "truncation", "padding", "encode_special_tokens")
        return State(*[changes.get(name, getattr(self, name)) for name in names])

    def plan(
        self,
        add_special_tokens: cython.bint,
        truncation: Any,
        padding: Any,
        encode_special_tokens: Any,
        detail: cython.int,
    ) -> Plan:
        """Takes the keywords of a call, where None means the tokenizer's own setting."""
        if truncation is None and padding is None and encode_special_tokens is None and not detail:
            if add_special_tokens:
                if self.framed is None:
                    self.framed = self.new_plan(True, None, None, None, detail)
                return self.framed
            if self.bare is None:
                self.bare = self.new_plan(False, None, None, None, detail)
            return self.bare
        key: Any = (
            add_special_tokens,
            key_of(truncation),
            key_of(padding),
            encode_special_tokens,
            detail,
        )
        try:
            return self.plans[key]
        except KeyError:
            pass
        except TypeError:  # it cannot be hashed, so it is not kept
            key = None
        plan = self.new_plan(add_special_tokens, truncation, padding, encode_special_tokens, detail)
        if len(self.plans) >= MAX_PLANS:
            self.plans.clear()
        if key is not None:
            self.plans[key] = plan
        return plan

    def new_plan(
        self,
        add_special_tokens: cython.bint,
        truncation: Any,
        padding: Any,
        encode_special_tokens: Any,
        detail: cython.int,
    ) -> Plan:
        if truncation is None:
            truncation = self.truncation
        else:
            added = self.assembly.special_counts[0] if add_special_tokens else 0
            truncation = call_truncation(truncation, added)
        padding = self.padding if padding is None else call_padding(padding)
        if encode_special_tokens is None:
            encode_special_tokens = self.encode_special_tokens
        matching = MATCH_NON_SPECIAL if encode_special_tokens else MATCH_ALL
        return Plan(self.assembly, bool(add_special_tokens), truncation, padding, matching, detail)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self.truncation, self.padding, self.encode_special_tokens
        return pickles.reduced(State, self.assembly, *settings)

    @staticmethod
    def _restore(*fields: Any) -> State:
        return State(*fields)

    def __deepcopy__(self, memo: object) -> State:
        return self


def key_of(option: Any) -> Any:
    """False equals 0, but the one turns truncation off and the other keeps nothing."""
    if option is None or type(option) is int:
        return option
    return tuple(option.items()) if isinstance(option, dict) else (type(option), option)
