"""From rows of tokens, in order, to the files of one output. Each token is written once.

All files only grow, until a header or a footer completes them. So their sizes, with the few rows
that are held back, are all that a resumed job needs to know.
"""

from pathlib import Path
from typing import NamedTuple

from isotok.corpus.rows import Rows
from isotok.corpus.writing.files import GrowingFile
from isotok.corpus.writing.formats import OutputShape, Writer
from isotok.corpus.writing.packing import packer_for
from isotok.corpus.writing.parquet import Unfinished


class OutputState(NamedTuple):
    sizes: list[int]
    documents: int
    tokens: int
    rows: int
    unpacked: Rows | None
    unwritten: Unfinished | None


class Output:
    def __init__(
        self, paths: list[Path], layout: OutputShape, state: OutputState | None, threads: int
    ) -> None:
        state = state or OutputState([0] * len(paths), 0, 0, 0, None, None)
        self.documents, self.tokens, self.rows = state.documents, state.tokens, state.rows
        self.files = list(map(GrowingFile, paths, state.sizes))
        self.writer: Writer = layout.open_writer(self.files, state.unwritten, threads)
        self.packer = packer_for(layout.pack, layout.chat)
        if state.unpacked:
            self.packer.held.add(state.unpacked)

    def add(self, rows: Rows) -> None:
        self.documents += rows.ended
        self.tokens += len(rows.ids)
        self._write(self.packer.add(rows))

    def _write(self, rows: Rows | None) -> None:
        if rows and len(rows.lengths):
            self.rows += rows.ended
            self.writer.add(rows)

    def state(self) -> OutputState:
        """Only between documents. It holds once the files have been synced."""
        unwritten = self.writer.pause()
        for file in self.files:
            file.flush()
        sizes = [file.size for file in self.files]
        counts = self.documents, self.tokens, self.rows
        return OutputState(sizes, *counts, self.packer.held.joined(), unwritten)

    def finish(self) -> None:
        self._write(self.packer.finish())
        self.writer.finish()

    def close(self) -> None:
        self.writer.close()
        for file in self.files:
            file.close()
