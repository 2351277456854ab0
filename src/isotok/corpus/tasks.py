"""The work on a shard, block by block, as threads and clusters do it."""

import hashlib
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from isotok.corpus import records
from isotok.corpus.encoded import BlockEncoder, Encoded
from isotok.corpus.readers import read_span
from isotok.corpus.records import Block, Fragment
from isotok.corpus.shards import FILE_COST, Shard


class BlockNumber(NamedTuple):
    """Of a block: the input's number, the start of the span, and the block's number in it."""

    input: int
    start: int
    block: int


class BlockResult(NamedTuple):
    """A block's result, which is None if the output has it already. `size` is for the bar."""

    place: BlockNumber
    size: int
    lines: int
    unit: str
    encoded: Encoded | None


Work = Callable[[], list[BlockResult]]
BEFORE_ALL = BlockNumber(-1, 0, 0)


def works_of(shard: Shard, encoder: BlockEncoder, done: BlockNumber) -> Generator[Work, None, None]:
    """Reading is this generator's part. Any thread can do a work, in any order.

    The blocks of small files go together, since handing one over would cost more than encoding it.
    """
    bundle: list[Callable[[], BlockResult]] = []
    room = records.BLOCK_BYTES
    for span in shard.spans:
        if span.key < done[:2]:
            continue
        with closing(read_span(span, encoder.options.reading, encoder.find_seam)) as blocks:
            for number, (block, size) in enumerate(blocks):
                place = BlockNumber(*span.key, number)
                bundle.append(partial(_step, encoder, block, place, size, place <= done))
                room -= span.size + FILE_COST if span.size and not number else room
                if room <= 0:
                    yield partial(_steps, bundle)
                    bundle, room = [], records.BLOCK_BYTES
    if bundle:
        yield partial(_steps, bundle)


def _steps(bundle: list[Callable[[], BlockResult]]) -> list[BlockResult]:
    return [step() for step in bundle]


def _step(
    encoder: BlockEncoder, block: Block | Fragment, place: BlockNumber, size: int, is_done: bool
) -> BlockResult:
    if is_done:
        return BlockResult(place, size, block.count_lines(), block.unit, None)
    # Dropout's seeds come from a block's place, so they are the same whoever encodes it.
    seed = int.from_bytes(hashlib.sha256(b"%d %d %d" % place).digest()[:7])
    encoded = encoder.encode(block, seed)
    return BlockResult(place, size, encoded.lines, block.unit, encoded)
