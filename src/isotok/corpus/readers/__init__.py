"""One reader for each input format. Each turns a span of a file into blocks, in bounded memory."""

from collections.abc import Generator, Iterator
from typing import IO, Any

from isotok.corpus.compression import Unpacked, compression_of
from isotok.corpus.inputs import check_unchanged, open_input
from isotok.corpus.readers.fragments import SeamFinder
from isotok.corpus.readers.jsonl import read_json
from isotok.corpus.readers.objects import in_blocks
from isotok.corpus.readers.streams import read_chunks
from isotok.corpus.readers.text import read_text
from isotok.corpus.records import Block, FileError, Fragment, Reading
from isotok.corpus.shards import Span

_DELIMITERS = {"csv": ",", "tsv": "\t"}


def read_span(
    span: Span, reading: Reading, find_seam: SeamFinder
) -> Generator[tuple[Block | Fragment, int], None, None]:
    """Each block, and about how many of the span's bytes it stands for."""
    source = span.source
    try:
        if source.items is not None:
            yield from ((block, 0) for block in _read_items(span, reading))
            return
        with open_input(source) as file:
            done = 0
            for block in _read_file(file, span, reading, find_seam):
                place = file.tell() if span.size else 0
                reached = max(min(place - span.start, span.size), done)
                yield block, reached - done
                done = reached
    except FileError as error:
        raise ValueError(f"{source.name}: {error}") from None
    check_unchanged(source)


def _read_items(span: Span, reading: Reading) -> Iterator[Block]:
    items: Any = span.source.items
    if span.source.format == "objects":
        return in_blocks(items, "record")
    from isotok.corpus.readers.tables import read_batches

    return read_batches(items, reading)


def _read_file(
    file: Any, span: Span, reading: Reading, find_seam: SeamFinder
) -> Iterator[Block | Fragment]:
    """pyarrow is slow to import, so that waits until there is a table."""
    source = span.source
    compression = source.compression
    if source.is_pipe:  # whose name need not tell
        compression = compression or compression_of(file.peek())
    stream: IO[bytes] | Any = Unpacked(file, compression) if compression else file
    if source.format == "jsonl":
        return read_json(stream, span, reading, find_seam)
    if source.format == "text":
        return read_text(stream, span, reading.separator, find_seam)
    if source.format in _DELIMITERS:
        from isotok.corpus.readers.delimited import read_delimited

        return read_delimited(read_chunks(stream, span, None), _DELIMITERS[source.format], reading)
    from isotok.corpus.readers.tables import read_arrow, read_parquet

    is_parquet = source.format == "parquet"
    return read_parquet(stream, span, reading) if is_parquet else read_arrow(stream, reading)
