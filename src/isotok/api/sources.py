"""The tokens of a text or a list of words, traced again when a field beyond the ids is read."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING, Any

from isotok.api.parts import Layout, Part, Source, Span
from isotok.api.plan import BYTE_OFFSETS, NO_DETAIL, SEED_MASK
from isotok.api.processing import process
from isotok.engine.lists import unpack_ids

if TYPE_CHECKING:
    from isotok.api.plan import Plan

Text = str | tuple[str, ...]
_BLANKS = {"tokens": "", "offsets": (0, 0), "word_ids": None}


class TextSource(Source):
    def __init__(self, plan: Plan, text: Text, seed: int, ids: bytes) -> None:
        self.plan = plan
        self.text = text
        self.seed = seed
        self.ids = ids
        self.columns = {}
        self.strings: dict[int, str] = {}  # by index, where they are not the vocabulary's

    def read(self, column: str, start: int, stop: int) -> list[Any]:
        if column == "ids":
            return unpack_ids(self.ids[4 * start : 4 * stop])
        if self.plan.detail == NO_DETAIL:
            return [_BLANKS[column]] * (stop - start)
        if not self.columns:
            self._trace()
        if column != "tokens":
            return self.columns[column][start:stop]  # type: ignore[return-value]
        tokens = list(map(self.plan.assembly.model.id_to_token, self.read("ids", start, stop)))
        if self.strings:
            return list(map(self.strings.get, range(start, stop), tokens))
        return tokens

    def _trace(self) -> None:
        plan, text = self.plan, self.text
        offsets: list[Span] = []
        word_ids: list[int] = []
        for i, word in enumerate([text] if isinstance(text, str) else text):
            seed = (self.seed + i) & SEED_MASK
            spans, words, strings = plan.pipeline.trace(word, plan.matching, seed)
            self.strings |= {len(offsets) + index: string for index, string in strings.items()}
            offsets += _in_bytes(spans, word) if plan.detail == BYTE_OFFSETS else spans
            word_ids += words if isinstance(text, str) else [i] * len(words)
        self.columns = {"offsets": offsets, "word_ids": word_ids}


def _in_bytes(spans: list[Span], text: str) -> list[Span]:
    positions = [0, *accumulate(map(len, map(str.encode, text)))]
    return [(positions[start], positions[end]) for start, end in spans]


def post_process(plan: Plan, layouts: list[Layout], padded_length: int = 0) -> Layout:
    """Truncates, adds special tokens and pads, to `padded_length` at least."""
    if plan.truncation is not None:
        stride, from_end = plan.truncation.stride, plan.truncation.direction == "Left"
        second = layouts[1].length if len(layouts) == 2 else -1
        limits = zip(layouts, plan.kept_lengths(layouts[0].length, second), strict=False)
        layouts = [layout.truncated(limit, stride, from_end) for layout, limit in limits]
    layout = process(plan.assembly.spec.post_processor, layouts, plan.add_special_tokens)
    if plan.padding is None:
        return layout
    return layout.padded(max(padded_length, plan.padded_length(layout.length)), plan.padding)


def lay_out(
    plan: Plan, sequences: list[tuple[Text, int, bytes, int]], padded_length: int
) -> Layout:
    """Takes each sequence's text, seed, ids, and the cut at which encoding stopped early, or -1."""

    def build(whole: bool) -> Layout:
        layouts = []
        for index, (text, seed, ids, cut) in enumerate(sequences):
            if cut >= 0 and whole:
                ids = plan.pipeline.encode(text, plan.matching, seed)
            elif cut >= 0:
                text = text[:cut]
            type_id = 0 if plan.detail == NO_DETAIL else index
            source = TextSource(plan, text, seed, ids)
            layouts.append(Layout([Part(source, len(ids) // 4, type_id)]))
        return post_process(plan, layouts, padded_length)

    # The word ids at the end of a text depend on all that comes before.
    if all(cut < 0 for *_, cut in sequences) or plan.from_end:
        return build(whole=True)
    main = build(whole=False)
    return Layout(main.parts, main.ranges, lambda: build(whole=True).overflowing())
