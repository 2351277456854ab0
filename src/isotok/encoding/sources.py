"""The tokens of a text or a list of words, traced again when a field beyond the ids is read."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING, Any

from isotok.api.plan import BYTE_OFFSETS, NO_DETAIL, SEED_MASK
from isotok.encoding.layout import BLANKS, Layout, Part, Source, Span
from isotok.encoding.processing import process
from isotok.results.lists import unpack_ids

if TYPE_CHECKING:
    from isotok.api.plan import Plan

Text = str | tuple[str, ...]


class TextSource(Source):
    """`cut` is where encoding stopped early, so that `ids` are those of one end; or else -1."""

    def __init__(self, plan: Plan, text: Text, seed: int, ids: bytes, cut: int) -> None:
        self.plan = plan
        self.whole_text = self.text = text
        self.seed = seed
        self.ids = ids
        self.is_whole = cut < 0
        if cut >= 0 and plan.from_end:  # word ids and offsets depend on all that comes before
            self.ids, self.is_whole = plan.pipeline.encode(text, plan.matching, seed), True
        elif cut >= 0:
            self.text = text[:cut]
        self.columns = {}
        self.strings: dict[int, str] = {}  # by index, where they are not the vocabulary's

    def whole(self) -> TextSource:
        if self.is_whole:
            return self
        ids = self.plan.pipeline.encode(self.whole_text, self.plan.matching, self.seed)
        return TextSource(self.plan, self.whole_text, self.seed, ids, -1)

    def kept(self, column: str, count: int) -> list[Any]:
        start = len(self.ids) // 4 - count if self.plan.from_end else 0
        return self.read(column, start, start + count)

    def read(self, column: str, start: int, stop: int) -> list[Any]:
        if column == "ids":
            return unpack_ids(self.ids[4 * start : 4 * stop])
        if self.plan.detail == NO_DETAIL:
            return [BLANKS[column]] * (stop - start)
        if not self.columns:
            self._trace()
        if column != "tokens":
            return self.columns[column][start:stop]
        tokens = list(map(self.plan.assembly.model.id_to_token, self.read("ids", start, stop)))
        if self.strings:
            return list(map(self.strings.get, range(start, stop), tokens))
        return tokens

    def _trace(self) -> None:
        if isinstance(self.text, str):
            offsets, word_ids, strings = self._trace_text(self.text, self.seed)
        else:
            offsets, word_ids, strings = [], [], {}
            for i, word in enumerate(self.text):
                spans, _, found = self._trace_text(word, (self.seed + i) & SEED_MASK)
                strings |= {len(offsets) + index: string for index, string in found.items()}
                offsets += spans
                word_ids += [i] * len(spans)
        self.strings = strings
        self.columns = {"offsets": offsets, "word_ids": word_ids}

    def _trace_text(self, text: str, seed: int) -> tuple[list[Span], list[int], dict[int, str]]:
        spans, word_ids, strings = self.plan.pipeline.trace(text, self.plan.matching, seed)
        if self.plan.detail == BYTE_OFFSETS:
            spans = _in_bytes(spans, text)
        return spans, word_ids, strings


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


def lay_out(plan: Plan, sources: list[TextSource], padded_length: int) -> Layout:
    layouts = [
        Layout([Part(source, len(source.ids) // 4, 0 if plan.detail == NO_DETAIL else index)])
        for index, source in enumerate(sources)
    ]
    layout = post_process(plan, layouts, padded_length)
    if all(source.is_whole for source in sources):
        return layout

    def overflow() -> list[Layout]:
        return lay_out(plan, [source.whole() for source in sources], padded_length).overflowing()

    return Layout(layout.parts, layout.ranges, overflow)
