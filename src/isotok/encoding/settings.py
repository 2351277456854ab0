"""All that can be decided about an encoding call before seeing its text."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.encoding.frame import Frame
from cython.cimports.isotok.encoding.layout import MAX_LENGTH, Layout
from cython.cimports.isotok.encoding.runs import Run, pad_run
from cython.cimports.isotok.encoding.settings import (
    IDS_ONLY,
    LONGEST_FIRST,
    NO_DETAIL,
    ONLY_FIRST,
    ONLY_SECOND,
)
from cython.cimports.isotok.encoding.token_strings import TokenStrings
from cython.cimports.libc.stdint import uint64_t

from isotok.encoding.layout import check_stride
from isotok.encoding.processing import process

if TYPE_CHECKING:
    from isotok.encoding.encoder import Encoder
    from isotok.spec import Padding, Truncation

STRATEGIES = {"LongestFirst": LONGEST_FIRST, "OnlyFirst": ONLY_FIRST, "OnlySecond": ONLY_SECOND}


class CallSettings:
    """Immutable, so an Encoding that keeps them is safe from changes to its tokenizer.

    Only the guess `expected` changes: what was read besides ids since the last call. If the next
    call asks the engine for as much, one pass does. A wrong guess only costs time.
    """

    if TYPE_CHECKING:
        pad: Run | None
        single: Frame | None
        pair: Frame | None
        strings: TokenStrings | None

    def __init__(
        self,
        encoder: Encoder,
        add_special_tokens: cython.bint,
        truncation: Truncation | None,
        padding: Padding | None,
        matching: cython.int,
        detail: cython.int,
    ) -> None:
        self.encoder = encoder
        self.pipeline = encoder.pipeline
        self.is_random = self.pipeline.model.is_random
        self.add_special_tokens = add_special_tokens
        self.matching = matching
        self.detail = detail
        self.expected = IDS_ONLY
        self.truncation = truncation
        self.single_limit = self.limit_for(False)
        self.pair_limit = self.limit_for(True)
        if truncation is not None:
            self.stride = min(truncation.stride, MAX_LENGTH)
            self.strategy = STRATEGIES[truncation.strategy]
            self.from_end = truncation.direction == "Left"
        self.padding = padding
        if padding is not None:
            fixed = padding.strategy
            self.fixed_length = -1 if fixed is None else min(fixed, MAX_LENGTH)
            self.multiple = min(padding.pad_to_multiple_of or 1, MAX_LENGTH)
            self.pad = pad_run(padding.pad_id, padding.pad_token, padding.pad_type_id)
            self.pads_left = padding.direction == "Left"

    def limit_for(self, is_pair: cython.bint) -> cython.Py_ssize_t:
        if self.truncation is None:
            return MAX_LENGTH
        limit = self.truncation.max_length
        if self.add_special_tokens:
            limit -= self.encoder.processor.special_counts[is_pair]
        # The reference's subtraction wraps around, so too small a limit is none at all.
        return limit if 0 <= limit < MAX_LENGTH else MAX_LENGTH

    def type_ids(self, is_pair: cython.bint) -> tuple[int, ...]:
        """Those of the sequences before post-processing."""
        if not is_pair:
            return (0,)
        return (0, 0) if self.detail == NO_DETAIL else (0, 1)

    def frame(self, is_pair: cython.bint) -> Frame:
        frame = self.pair if is_pair else self.single
        if frame is None:
            processor, type_ids = self.encoder.processor, self.type_ids(is_pair)
            processed = processor.around_placeholders(type_ids, bool(self.add_special_tokens))
            frame = Frame(processed, self.pad, self.pads_left)
            with cython.critical_section(self):
                if is_pair and self.pair is None:
                    self.pair = frame
                elif not is_pair and self.single is None:
                    self.single = frame
        return frame

    def token_strings(self) -> TokenStrings:
        if self.strings is None:
            strings = self.encoder.token_strings()
            with cython.critical_section(self):
                if self.strings is None:
                    self.strings = strings
        return self.strings

    def new_seed(self) -> uint64_t:
        return int.from_bytes(os.urandom(8), "little") if self.is_random else 0

    def kept_lengths(self, first: cython.Py_ssize_t, second: cython.Py_ssize_t) -> tuple[int, int]:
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
        if self.strategy == LONGEST_FIRST:
            # The shorter sequence keeps up to half. Of two equal ones, the first counts as shorter.
            if first > second:
                kept_second = min(second, limit // 2)
                kept_first = limit - kept_second
            else:
                kept_first = min(first, limit // 2)
                kept_second = limit - kept_first
        elif self.strategy == ONLY_SECOND and not is_pair:
            raise ValueError("Truncation error: Second sequence not provided")
        elif (second if self.strategy == ONLY_FIRST else first) >= limit:
            raise ValueError(
                "Truncation error: Sequence to truncate too short to respect the provided"
                " max_length"
            )
        elif self.strategy == ONLY_FIRST:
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

    def post_process(self, layouts: list[Layout], padded_length: cython.Py_ssize_t = 0) -> Layout:
        """Truncates, adds special tokens and pads, to `padded_length` at least."""
        if self.truncation is not None:
            first: Layout = layouts[0]
            second = cython.cast(Layout, layouts[1]).length if len(layouts) == 2 else -1
            limits = zip(layouts, self.kept_lengths(first.length, second), strict=False)
            layouts = [each.truncated(limit, self.stride, self.from_end) for each, limit in limits]
        layout: Layout = process(
            self.encoder.processor.record, layouts, bool(self.add_special_tokens)
        )
        if self.pad is None:
            return layout
        length = max(padded_length, self.padded_length(layout.length))
        return layout.padded(length, self.pad, self.pads_left)
