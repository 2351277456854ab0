"""Writes Parquet as the rows come.

pyarrow's writer will not do: it cannot go on after a kill, packs on one core, and needs some 25
bytes for each token of a row.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isotok.corpus.rows import HeldRows, Rows
from isotok.corpus.writing.files import GrowingFile
from isotok.corpus.writing.parquet_format import (
    MAGIC,
    Column,
    ColumnChunk,
    Page,
    RowGroup,
    footer,
    list_page,
    scalar_page,
)

# A longer row has a row group to itself, and is the only kind that pages divide.
_GROUP_TOKENS, _GROUP_ROWS = 1 << 22, 1 << 18
_PAGE_TOKENS = 1 << 18
# What is being packed while the job goes on: the pages of about one row group.
_PENDING_PAGES = 32


class Unfinished(NamedTuple):
    held: Rows | None
    groups: list[RowGroup]
    # For each kept column, the kinds of value that it has had.
    kinds: list[set[str]]


class ParquetWriter:
    def __init__(
        self,
        file: GrowingFile,
        lists: dict[str, str],
        keep: tuple[str, ...],
        unfinished: Unfinished | None,
        threads: int,
    ) -> None:
        """`lists` has the name and the dtype of each list column."""
        self.file, self.lists, self.keep = file, lists, keep
        held, self.groups, self.kinds = unfinished or Unfinished(None, [], [set() for _ in keep])
        self.held = HeldRows()
        if held:
            self.held.add(held)
        if not file.size:
            file.append(MAGIC)
        self.pool = ThreadPoolExecutor(threads, "isotok-parquet")
        self.pending: deque[tuple[ColumnChunk, Future[Page]]] = deque()
        # The ids of a long row whose start has been written.
        self.begun: ColumnChunk | None = None

    def add(self, rows: Rows) -> None:
        self.held.add(rows)
        while self.begun or self.held.tokens > _GROUP_TOKENS or self.held.ended >= _GROUP_ROWS:
            if not self._write_group():
                break
        while self.pending and self.pending[0][1].done():
            self._write_page()

    def pause(self) -> Unfinished:
        while self.pending:
            self._write_page()
        return Unfinished(self.held.joined(), self.groups, self.kinds)

    def finish(self) -> None:
        while self._write_group():
            pass
        self.pause()
        columns = [Column(name, np.dtype(dtype).name, True) for name, dtype in self.lists.items()]
        columns += map(_kept_column, self.keep, self.kinds)
        self.file.append(footer(columns, self.groups))
        self.file.finish()

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)

    def _write_group(self) -> bool:
        """Returns whether a row group has ended."""
        if (held := self.held.take()) is None:
            return False
        fitting = int(np.searchsorted(np.cumsum(held.lengths), _GROUP_TOKENS, "right"))
        is_long = bool(self.begun) or not fitting
        rows, rest = held.cut(1 if is_long else min(fitting, _GROUP_ROWS))
        if rows.is_open:  # its last page stays behind, since that may yet grow
            ready = (len(rows.ids) - 1) // _PAGE_TOKENS * _PAGE_TOKENS
            self.begun = self._submit(_pages_of_one(rows.ids[:ready], bool(self.begun)), self.begun)
            self.held.add(rows._replace(ids=rows.ids[ready:], lengths=rows.lengths - ready))
            return False
        self.held.add(rest)
        chunks = []
        for values in filter(lambda values: values is not None, (rows.ids, rows.mask)):
            continues = bool(self.begun)
            pages = _pages_of_one(values, continues) if is_long else _pages(values, rows.lengths)
            chunks.append(self._submit(pages, self.begun))
        self.begun = None
        if rows.extras and self.keep:
            for number, kept in enumerate(zip(*rows.extras, strict=True)):
                self.kinds[number] |= _kinds_of(kept)
                _kept_column(self.keep[number], self.kinds[number])
                chunks.append(self._submit(iter([partial(scalar_page, kept)])))
        elif rows.extras:
            lengths = np.fromiter(chain.from_iterable(rows.extras), np.int32)
            chunks.append(self._submit(_pages(lengths, np.fromiter(map(len, rows.extras), int))))
        self.groups.append(RowGroup(len(rows.lengths), chunks))
        return True

    def _submit(
        self, pages: Iterator[Callable[[], Page]], chunk: ColumnChunk | None = None
    ) -> ColumnChunk:
        chunk = chunk or ColumnChunk()
        for page in pages:
            self.pending.append((chunk, self.pool.submit(page)))
            if len(self.pending) > _PENDING_PAGES:
                self._write_page()
        return chunk

    def _write_page(self) -> None:
        chunk, future = self.pending.popleft()
        page = future.result()
        chunk.offset = chunk.offset or self.file.size
        chunk.levels += page.levels
        chunk.unpacked_size += page.unpacked_size
        chunk.size += len(page.data)
        self.file.append(page.data)


def _pages(values: Any, lengths: NDArray[np.int64]) -> Iterator[Callable[[], Page]]:
    """Each has whole rows."""
    starts = np.concatenate(([0], np.cumsum(lengths)))
    cuts = np.searchsorted(starts, np.arange(0, len(values), _PAGE_TOKENS))
    for first, last in pairwise(np.union1d(cuts, [0, len(lengths)]).tolist()):
        yield partial(list_page, values[starts[first] : starts[last]], lengths[first:last], False)


def _pages_of_one(values: Any, continues: bool) -> Iterator[Callable[[], Page]]:
    for start in range(0, len(values), _PAGE_TOKENS):
        some = values[start : start + _PAGE_TOKENS]
        yield partial(list_page, some, np.array([len(some)]), continues or start > 0)


def _kinds_of(values: tuple[Any, ...]) -> set[str]:
    integers = [value for value in values if type(value) is int] or [0]
    extremes = {"negative int": min(integers) < 0, "uint64": max(integers) >> 63 > 0}
    names = {kind.__name__ for kind in set(map(type, values))}
    return names | {name for name, is_there in extremes.items() if is_there}


def _kept_column(name: str, kinds: set[str]) -> Column:
    kinds = kinds - {"NoneType"}
    for column_type, fitting in ("int", {"int", "negative int"}), ("uint64", {"int", "uint64"}):
        if kinds and kinds <= fitting:
            return Column(name, column_type, False)
    if len(kinds) > 1:
        raise ValueError(f"--keep {name}: a column has one type, not {' and '.join(sorted(kinds))}")
    return Column(name, min(kinds, default="str"), False)
