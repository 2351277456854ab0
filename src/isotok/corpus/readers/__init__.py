"""One reader for each input format. Each turns a span of a file into blocks, in bounded memory."""

from collections.abc import Callable, Generator
from typing import NamedTuple

from isotok.corpus.inputs import check_unchanged, open_input
from isotok.corpus.readers.jsonl import read_jsonl
from isotok.corpus.readers.text import SeamFinder, read_text
from isotok.corpus.records import Block, Fragment
from isotok.corpus.shards import Span


class Reading(NamedTuple):
    """The options that say where the documents are."""

    field: str
    separator: str | None


def read_span(
    span: Span, reading: Reading, find_seam: SeamFinder, advance: Callable[[int], object]
) -> Generator[Block | Fragment, None, None]:
    """Tells `advance` of the span's bytes as they are done."""
    source = span.source
    with open_input(source) as file:
        if source.format == "parquet":
            from isotok.corpus.readers.parquet import read_parquet

            blocks = read_parquet(file, span, reading.field)
        elif source.format == "jsonl":
            blocks = read_jsonl(file, span, reading.field)
        else:
            blocks = read_text(file, span, reading.separator, find_seam)
        done = 0
        for block in blocks:
            yield block
            reached = 0 if file.closed else min(file.tell() - span.start, span.size)
            advance(max(reached - done, 0))
            done = max(reached, done)
        advance(span.size - done)
    check_unchanged(source)
