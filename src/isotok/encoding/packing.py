# cython: infer_types=True
"""A layout as plain data that needs no tokenizer. An Encoding's pickle holds this."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from cython.cimports.isotok.encoding.layout import Layout
from cython.cimports.isotok.encoding.runs import (
    ATTENTION_MASK,
    SPECIAL_TOKENS_MASK,
    TYPE_IDS,
    Run,
    new_run,
)
from cython.cimports.isotok.encoding.source import Source, source_from_lists


def pack_layout(layout: Layout) -> tuple[Any, ...]:
    """Each run becomes a group: its number of tokens, its type id and its two masks."""
    run: Run
    groups = []
    for run in layout.runs:
        masks = run.values[SPECIAL_TOKENS_MASK], run.values[ATTENTION_MASK]
        groups.append((run.count, run.values[TYPE_IDS], masks[0], masks[1]))
    words = layout.packed_words()  # first, since that pass gives the spans too
    columns = layout.packed_ids(), layout.packed_spans(), words, layout.list_tokens()
    return *columns, groups, layout.ranges, [pack_layout(each) for each in layout.overflowing()]


def unpack_layout(packed: tuple[Any, ...]) -> Layout:
    ids, spans, words, tokens, groups, ranges, overflow = packed
    if not (type(ids) is type(spans) is type(words) is bytes and type(tokens) is list):
        raise ValueError("this pickle of an Encoding is damaged")
    overflow = [unpack_layout(each) for each in overflow]
    return laid_out(Source(ids, spans, words, tokens), groups, dict(ranges), overflow)


def layout_from_lists(fields: dict[str, Any]) -> Layout:
    """For the pickles of isotok 0.1, which hold a list for each field."""
    source = source_from_lists(
        fields["ids"], fields["tokens"], fields["offsets"], fields["word_ids"]
    )
    lists = [fields[name] for name in ("type_ids", "special_tokens_mask", "attention_mask")]
    groups = [(len(list(group)), *values) for values, group in groupby(zip(*lists, strict=True))]
    overflow = [layout_from_lists(each) for each in fields["overflow"]]
    return laid_out(source, groups, dict(fields["ranges"]), overflow)


def laid_out(source: Source, groups: Any, ranges: Any, overflow: Any) -> Layout:
    """Checks that all stays within the source, since nothing does so later."""
    runs = []
    start: Any = 0
    for count, type_id, is_special, attention in groups:
        run = new_run(source, count, type_id, is_special)
        run.start, run.values[ATTENTION_MASK] = start, attention
        runs.append(run)
        start += run.count
        if run.count < 0 or start > source.size:
            raise ValueError("this pickle of an Encoding is damaged: its masks are too long")
    for first, stop in ranges.values():
        if not (type(first) is type(stop) is int and 0 <= first <= stop <= start):
            raise ValueError("this pickle of an Encoding is damaged: a sequence is out of range")
    return Layout(runs, ranges, overflow.copy if overflow else None)
