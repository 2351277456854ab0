# cython: infer_types=True
"""The main loop: cut each piece into chunks at safe places, and get each chunk's tokens.

" the" " cat" "<eos>" " Zyx" " sat"    chunks wait in a queue, and are looked up in blocks
  279   8415     2            7731     the ids of inline hits are copied at once
                      1901 88          misses are collected, and resolved together
  279   8415     2    1901 88  7731    then the two are woven into the result
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.cuts.cutter import Cutter, cut_window
from cython.cimports.isotok.engine.memo.chunk_encoder import ChunkEncoder
from cython.cimports.isotok.engine.memo.entries import INLINE_TOKENS
from cython.cimports.isotok.engine.memo.lines import Level, current_level
from cython.cimports.isotok.engine.memo.lookup import (
    BLOCK,
    Lookups,
    compare_keys,
    copy_ids,
    copy_spans,
    prefetch_lines,
)
from cython.cimports.isotok.engine.memo.main_loop import ENOUGH_CHUNKS, Given, Queue, TwoBlocks
from cython.cimports.isotok.engine.memo.misses import ENOUGH_HIT_BYTES, ENOUGH_MISSES
from cython.cimports.isotok.engine.memo.resolver import Resolver
from cython.cimports.isotok.engine.memo.spilled_lookup import look_up_spilled
from cython.cimports.isotok.engine.memo.weaving import weave_ids, weave_spans
from cython.cimports.isotok.engine.memo.worker import Worker, id_count, keep_first
from cython.cimports.isotok.engine.models.model import tokens_of
from cython.cimports.isotok.engine.steps.text import (
    STARTS_WORD,
    Piece,
    Span,
    piece_count,
    pieces_of,
)
from cython.cimports.isotok.native.bits import without_lowest
from cython.cimports.isotok.native.buffers import extend, reserve
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import lowest_bit
from cython.cimports.libc.stdint import uint32_t, uint64_t


def encode(
    cutter: Cutter, resolver: Resolver, worker: Worker, with_spans: cython.bint
) -> cython.int:
    keep_first(worker.hits, 0)
    worker.misses.count = 0
    if cutter.has_cuts:
        reserve(worker.marks, worker.text.size)
    room = cython.declare(Queue)
    queue = cython.address(room)
    queue.count = queue.given_count = queue.edges[0] = 0
    for i in range(piece_count(worker.text)):
        piece = pieces_of(worker.text) + i
        window: cython.size_t = piece.start
        if piece.token != NO_TOKEN:
            add_given(queue, piece.end, piece)
            window = piece.end
        elif piece.start != queue.edges[queue.count]:
            add_given(queue, piece.start, cython.NULL)
        while True:
            if queue.count >= ENOUGH_CHUNKS:
                empty_queue(queue, resolver, worker, with_spans)
            if window == piece.end:
                break
            window = add_window(queue, cutter, worker, window, piece.end)
    empty_queue(queue, resolver, worker, with_spans)
    return resolve_misses(resolver, worker, with_spans)


def add_given(
    queue: cython.pointer[Queue], end: uint32_t, token: cython.pointer[cython.const[Piece]]
) -> None:
    given = queue.given + queue.given_count
    given.number, given.value.count = queue.count, token != cython.NULL
    if token:
        given.value.ids[0], given.span = token.token, Span(token.start | STARTS_WORD, token.end)
    queue.given_count += 1
    queue.count += 1
    queue.edges[queue.count] = end


def add_window(
    queue: cython.pointer[Queue],
    cutter: Cutter,
    worker: Worker,
    start: cython.size_t,
    end: cython.size_t,
) -> cython.size_t:
    """Queues the chunks that end in one window of a piece. Returns where the next one starts."""
    ends = queue.edges + queue.count + 1
    window = cut_window(cutter, worker.text.data, start, end, ends, worker.marks.data)
    queue.count += window.chunk_count
    return window.next_start


def empty_queue(
    queue: cython.pointer[Queue], resolver: Resolver, worker: Worker, with_spans: cython.bint
) -> cython.int:
    """Each block's lines are fetched while the block before it is dealt with."""
    table = current_level(worker.memo.inline_table)
    blocks = cython.declare(TwoBlocks)
    queue.given[queue.given_count].number = queue.count  # marks the end
    given: cython.pointer[cython.const[Given]] = queue.given
    block_count: cython.size_t = (queue.count + BLOCK - 1) // BLOCK
    for number in range(block_count + 1):
        first: cython.size_t = number * BLOCK
        if number < block_count:
            ahead = blocks + number % 2
            ahead.edges, ahead.count = queue.edges + first, min(queue.count - first, BLOCK)
            prefetch_lines(ahead, table, worker.text.data)
        if number:
            block = blocks + (number - 1) % 2
            given = take_hits(block, first - BLOCK, given, table, worker, with_spans)
            if worker.misses.count >= ENOUGH_MISSES or worker.hits.ids.size >= ENOUGH_HIT_BYTES:
                resolve_misses(resolver, worker, with_spans)
    queue.edges[0] = queue.edges[queue.count]
    queue.count = queue.given_count = 0
    return 0


def take_hits(
    block: cython.pointer[Lookups],
    first: cython.size_t,
    given: cython.pointer[cython.const[Given]],
    table: Level,
    worker: Worker,
    with_spans: cython.bint,
) -> cython.pointer[cython.const[Given]]:
    """For the block that starts at the queue's chunk `first`. Returns the next block's `given`."""
    missed = compare_keys(block, table)
    later = given
    while later.number < first + block.count:
        block.values[later.number - first] = cython.address(later.value)
        missed &= ~(cython.cast(uint64_t, 1) << (later.number - first))
        later += 1
    hits_before = id_count(worker.hits)
    ids = reserve(worker.hits.ids, 4 * INLINE_TOKENS * BLOCK)
    written = copy_ids(block, cython.cast(cython.pointer[uint32_t], ids))
    worker.hits.ids.size += 4 * written
    if with_spans:
        spans = extend(worker.hits.spans, cython.sizeof(Span) * written)
        copy_spans(block, cython.cast(cython.pointer[uint64_t], spans))
        while given < later:
            if given.value.count:
                place = block.places[given.number - first]
                cython.cast(cython.pointer[Span], spans)[place] = given.span
            given += 1
    note_misses(block, missed, hits_before, worker)
    return later


def note_misses(
    block: cython.pointer[cython.const[Lookups]],
    missed: uint64_t,
    hits: cython.size_t,
    worker: Worker,
) -> None:
    miss = worker.misses.items + worker.misses.count
    while missed:
        i = lowest_bit(missed)
        missed = without_lowest(missed)
        start, end, before = block.edges[i], block.edges[i + 1], hits + block.places[i]
        miss.start, miss.size, miss.hits_before = start, end - start, before
        miss += 1
    worker.misses.count = miss - worker.misses.items


def resolve_misses(resolver: Resolver, worker: Worker, with_spans: cython.bint) -> cython.int:
    misses = worker.misses
    if misses.count:
        look_up_spilled(worker.memo, worker.text.data, misses)
        if misses.new_count:
            resolver.tokenize_new(worker, with_spans)
    weave_ids(worker)
    if with_spans:
        weave_spans(worker)
    if misses.count and not resolver.model.is_random:
        worker.memo.remember(worker.text.data, misses, tokens_of(worker.scratch))
    keep_first(worker.hits, 0)
    misses.count = 0
    return 0


def add_loops(chunks: ChunkEncoder) -> None:
    chunks.encode = encode
