# cython: infer_types=True
"""Adds to a worker's result the tokens of its inline hits, with those of its misses between."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.entries import spilled_span
from cython.cimports.isotok.engine.memo.worker import Worker, id_count
from cython.cimports.isotok.engine.models.model import tokens_of
from cython.cimports.isotok.engine.steps.text import Span
from cython.cimports.isotok.native.buffers import extend, reserve
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy


def copy_words(
    out: cython.pointer[uint32_t],
    words: cython.pointer[cython.const[uint32_t]],
    count: cython.size_t,
) -> None:
    """May read and write up to 16 words too many, and so seldom takes a branch."""
    memcpy(out, words, 64)
    for at in range(16, count, 16):
        memcpy(out + at, words + at, 64)


def weave_ids(worker: Worker) -> cython.int:
    reserve(worker.hits.ids, 0)
    hits = cython.cast(cython.pointer[uint32_t], worker.hits.ids.data)
    misses, count, hit_count = worker.misses.items + 0, worker.misses.count, id_count(worker.hits)
    total: cython.size_t = hit_count
    for i in range(count):
        twin = misses + misses[i].twin
        misses[i].ids, misses[i].token_count, misses[i].twin = twin.ids, twin.token_count, twin.twin
        total += twin.token_count
    out = cython.cast(cython.pointer[uint32_t], extend(worker.result.ids, 4 * total))
    taken: cython.size_t = 0
    for i in range(count):
        between, ids, size = misses[i].hits_before - taken, misses[i].ids, misses[i].token_count
        copy_words(out, hits + taken, between)
        copy_words(out + between, ids, size)
        taken += between
        out += between + size
    memcpy(out, hits + taken, 4 * (hit_count - taken))
    return 0


def weave_spans(worker: Worker) -> cython.int:
    """Those of the ids that have just been woven."""
    reserve(worker.hits.spans, 0)
    hits = cython.cast(cython.pointer[uint32_t], worker.hits.spans.data)
    room = extend(worker.result.spans, 2 * worker.result.ids.size - worker.result.spans.size)
    out = cython.cast(cython.pointer[uint32_t], room)
    misses = worker.misses.items + 0
    taken: cython.size_t = 0
    for i in range(worker.misses.count):
        between: cython.size_t = 2 * misses[i].hits_before - taken
        copy_words(out, hits + taken, between)
        taken += between
        out += between
        twin, start = misses + misses[i].twin, misses[i].start
        for j in range(twin.token_count):
            if twin.entry:
                span = spilled_span(twin.entry, j)
            else:
                token = tokens_of(worker.scratch)[twin.first_token + j]
                span = Span(token.start, token.end)
            out[0], out[1] = start + span.start, start + span.end
            out += 2
    memcpy(out, hits + taken, worker.hits.spans.size - 4 * taken)
    return 0
