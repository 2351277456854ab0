# cython: infer_types=True
"""Cuts texts into chunks that stay within a limit when each is encoded alone.

A part of a text has other tokens alone than inside it, so an estimate only proposes where to cut,
and every chunk is then counted as it is. One that is well below the limit is counted later, with
all such, on all cores.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import cython
from cython.cimports.isotok.api.breaks import (
    AFTER_SIGN,
    DOUBTFUL_SENTENCE,
    IN_CLUSTER,
    IN_WORD,
    NO_BREAK,
    PARAGRAPH,
    WORD,
    Break,
    Breaks,
)
from cython.cimports.isotok.api.chunks import NOT_COUNTED, PATIENCE, SHORT_PER_TOKEN, Cut
from cython.cimports.isotok.api.estimates import Estimate
from cython.cimports.isotok.api.rows import count_tokens, plain_text

from isotok import arguments
from isotok.api.estimates import count_each, estimates_of


class Chunk(NamedTuple):
    """`text` is `document[start:end]`, and `count` its tokens, with the special ones."""

    text: str
    start: int
    end: int
    count: int  # type: ignore[assignment]


def new_chunk(
    text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t, count: cython.Py_ssize_t
) -> Any:
    return tuple.__new__(Chunk, (text, start, end, count))


def chunk_texts(
    settings: Any, texts: list[Any], max_tokens: Any, overlap: Any
) -> list[list[Chunk]]:
    """The settings must neither truncate nor pad."""
    try:
        max_tokens = min(arguments.unsigned("max_tokens", max_tokens, 128), 1 << 48)
        overlap = arguments.unsigned("overlap", overlap)
    except OverflowError as error:
        raise ValueError(*error.args) from None
    room = max_tokens - count_tokens(settings, "")
    if overlap >= room:
        raise ValueError(
            f"max_tokens={max_tokens} leaves no room for new text, beside {max_tokens - room}"
            f" special tokens and an overlap of {overlap}"
        )
    if settings.is_random:
        raise ValueError("with BPE dropout, a chunk has no fixed count: set the model's to None")
    texts = [plain_text(text) for text in texts]
    try:
        results = _whole_chunks(settings, texts, max_tokens)
        others = [texts[i] for i in range(len(texts)) if results[i] is None]
        if not others:
            return results
        estimates = estimates_of(settings, others, max(max_tokens // 2, 64))
    except ValueError:  # It tells a position in a part, which the caller never saw.
        for text in texts:
            count_tokens(settings, text)
        raise
    divided = iter(_divided(settings, others, estimates, max_tokens, overlap))
    return [next(divided) if chunks is None else chunks for chunks in results]


def _whole_chunks(settings: Any, texts: list[str], max_tokens: cython.Py_ssize_t) -> list[Any]:
    """For each text its one chunk if it is short and fits, which needs no estimate, or None."""
    results: list[Any] = [None] * len(texts)
    drafts = []
    for i in range(len(texts)):
        if len(texts[i]) <= SHORT_PER_TOKEN * max_tokens:
            breaks: Breaks = Breaks(texts[i])
            if (start := breaks.skip_space(0)) < breaks.end:
                drafts.append((i, texts[i][start : breaks.end], start, breaks.end))
    counts = count_each(settings, [draft[1] for draft in drafts])
    for (number, text, first, end), count in zip(drafts, counts, strict=True):
        if count <= max_tokens:
            results[number] = [new_chunk(text, first, end, count)]
    return results


def _divided(
    settings: Any, texts: list[str], estimates: list[Estimate], max_tokens: int, overlap: int
) -> list[list[Chunk]]:
    chunkers: list[Chunker] = [
        Chunker(settings, texts[i], estimates[i], max_tokens, overlap) for i in range(len(texts))
    ]
    drafts = [chunker.chunks(True) for chunker in chunkers]
    uncounted = [chunk[0] for draft in drafts for chunk in draft if chunk[3] == NOT_COUNTED]
    counts = iter(count_each(settings, uncounted))
    return [_counted(chunkers[i], drafts[i], counts) for i in range(len(texts))]


def _counted(chunker: Chunker, draft: list[Any], counts: Any) -> list[Chunk]:
    fits = True
    for i, (text, start, end, count) in enumerate(draft):
        if count == NOT_COUNTED:
            count = next(counts)
            fits = fits and count <= chunker.max_tokens
        draft[i] = new_chunk(text, start, end, count)
    if fits:
        return draft
    # The estimate was far off somewhere. A second round meets most of these chunks again.
    chunker.counts = {(start, end): count for _, start, end, count in draft}
    return [new_chunk(chunk[0], chunk[1], chunk[2], chunk[3]) for chunk in chunker.chunks(False)]


class Chunker:
    """Cuts one text. `fresh` is the first character that no chunk holds yet."""

    def __init__(
        self, settings: Any, text: str, estimate: Estimate, max_tokens: int, overlap: int
    ) -> None:
        self.settings, self.text, self.estimate = settings, text, estimate
        self.breaks = Breaks(text)
        self.max_tokens, self.overlap = max_tokens, overlap
        self.room = max_tokens - count_tokens(settings, "")
        self.margin = 4 + max_tokens / 64  # by how many tokens an estimate is seldom off
        self.counts: dict[tuple[int, int], int] = {}

    def chunks(self, counts_later: cython.bint) -> list[Any]:
        chunks = []
        start = fresh = self.breaks.skip_space(0)
        while fresh < self.breaks.end:
            cut = self.next_cut(start, fresh, counts_later)
            chunks.append((self.text[cut.start : cut.end], cut.start, cut.end, cut.count))
            start = fresh = self.breaks.skip_space(cut.end)
            if self.overlap and fresh < self.breaks.end:
                start = self.overlap_start(cut)
        return chunks

    def count(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        if self.counts and (start, end) in self.counts:
            return self.counts[start, end]
        return count_tokens(self.settings, self.text[start:end])

    def next_cut(
        self, start: cython.Py_ssize_t, fresh: cython.Py_ssize_t, counts_later: cython.bint
    ) -> Cut:
        """Each count corrects the goal, which is where the estimate should put the limit."""
        goal = self.estimate.tokens_before(start) + self.room
        ceiling = self.breaks.end
        best = Cut(start, fresh, NOT_COUNTED)
        tries = 0
        while (end := self.best_end(fresh, goal, ceiling)) > best.end:
            estimated = self.estimate.tokens_before(end)
            if counts_later and not tries and estimated + self.margin <= goal:
                return Cut(start, end, NOT_COUNTED)
            count = self.count(start, end)
            goal = estimated + self.max_tokens - count
            tries += 1
            if count <= self.max_tokens:
                best = Cut(start, end, count)
            elif end > fresh + 1:
                ceiling = end - 1 if tries < PATIENCE else (fresh + end) // 2
            elif start < fresh:  # There is no room for the overlap.
                return self.next_cut(fresh, fresh, counts_later)
            else:
                raise ValueError(
                    f"the character {self.text[fresh]!r} at {fresh} takes {count} tokens on its"
                    f" own, and cannot fit in max_tokens={self.max_tokens}"
                )
            if tries >= PATIENCE and best.end > fresh:
                break
        return best

    def best_end(
        self, fresh: cython.Py_ssize_t, goal: cython.double, ceiling: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """The best break in the second half of the way to the goal, with three exceptions."""
        breaks, estimate = self.breaks, self.estimate
        reach = breaks.trim_space(min(max(estimate.place_after(goal), fresh + 1), ceiling))
        first = estimate.tokens_before(fresh)
        way = estimate.tokens_before(reach) - first
        half = min(max(estimate.place_after(first + way / 2), fresh), reach - 1)
        best = breaks.last_best(half, reach, IN_CLUSTER)
        # A better break just past the goal may still fit.
        beyond = self.break_beyond(reach, best.rank, goal, ceiling)
        if beyond.rank != NO_BREAK:
            best = beyond
        # A whole sentence is worth a chunk that is only a third full.
        if best.rank < DOUBTFUL_SENTENCE:
            third = max(estimate.place_after(first + way / 3), fresh)
            early = breaks.last_best(third, half, DOUBTFUL_SENTENCE)
            if early.rank != NO_BREAK:
                return early.place
        # A long word or cluster stays whole if the next chunk can hold it.
        if best.rank < WORD:
            needed = IN_WORD if best.rank == IN_CLUSTER else WORD
            early = breaks.last_reaching(fresh, half, needed)
            next_goal = estimate.tokens_before(early.place) + self.room + self.margin
            next_reach = min(estimate.place_after(next_goal), breaks.end)
            if (
                early.rank != NO_BREAK
                and breaks.first_best(reach, next_reach, needed).rank >= needed
            ):
                return early.place
        return best.place

    def break_beyond(
        self,
        reach: cython.Py_ssize_t,
        rank: cython.int,
        goal: cython.double,
        ceiling: cython.Py_ssize_t,
    ) -> Break:
        """One above `rank` within the margin or, to keep a paragraph whole, farther still."""
        if rank < PARAGRAPH:
            far = min(self.estimate.place_after(goal + self.margin + self.room / 8), ceiling)
            paragraph = self.breaks.last_best(reach, far, PARAGRAPH)
            if paragraph.rank != NO_BREAK:
                return paragraph
        far = min(self.estimate.place_after(goal + self.margin), ceiling)
        return self.breaks.last_best(reach, far, min(rank + 1, PARAGRAPH))

    def overlap_start(self, previous: Cut) -> cython.Py_ssize_t:
        """Where the longest end of a chunk starts that has no more tokens than the overlap."""
        limit = self.overlap + self.max_tokens - self.room
        goal = self.estimate.tokens_before(previous.end) - self.overlap
        earliest = previous.start + 1
        tries = 0
        while True:
            start = self.first_start(max(self.estimate.place_after(goal), earliest), previous.end)
            if start >= previous.end or (count := self.count(start, previous.end)) <= limit:
                return start
            tries += 1
            goal = self.estimate.tokens_before(start) + count - limit
            earliest = start + 1 if tries < PATIENCE else (start + previous.end + 1) // 2

    def first_start(self, earliest: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The start of a word from `earliest` on, or of the text after `end`."""
        breaks = self.breaks
        low = breaks.trim_space(min(earliest, end)) - 1
        best = breaks.first_best(low, (earliest + end) // 2, WORD)
        # An overlap starts inside a word only where its chunk ends inside one.
        needed = min(breaks.rank(end), AFTER_SIGN)
        if best.rank < needed:
            best = breaks.first_best(low, end, needed)
        return breaks.skip_space(min(best.place, end))
