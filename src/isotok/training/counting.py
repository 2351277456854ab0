# cython: infer_types=True
"""Counts the words of a corpus with the engine's steps and cuts, on all cores.

The corpus comes a round at a time, and a round has two phases.

1. Each thread takes texts through the first steps, cuts them into chunks and counts those in a
   table of its own. Then it takes each distinct chunk through the other steps, which gives words.
   The schedule's model allows no cut, so a chunk ends only where a word always does.
2. Each word belongs to one shard, by its hash. Each thread takes a shard, and adds to it what all
   threads have found.

So a word is stored once however many threads there are, and no table needs a lock.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.cuts.cutter import Cutter, cut_window
from cython.cimports.isotok.engine.cuts.seams import Range, Seams, SeamScratch
from cython.cimports.isotok.engine.models.model import Model
from cython.cimports.isotok.engine.steps.added import MATCH_ALL
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.steps.text import (
    Piece,
    Span,
    Text,
    check_size,
    piece_count,
    pieces_of,
)
from cython.cimports.isotok.engine.tasks import Section, sections_of, task_count
from cython.cimports.isotok.native.atomics import take_ticket
from cython.cimports.isotok.native.buffers import Buffer, append, reserve
from cython.cimports.isotok.native.hashing import combine, hash_bytes, place_in
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes, load64
from cython.cimports.isotok.native.strings import UTF8, Units, units_between, units_in
from cython.cimports.isotok.native.threads import Job, run_together
from cython.cimports.isotok.results.lists import list_items
from cython.cimports.isotok.training.counting import (
    AHEAD,
    FoundWord,
    HashedWindow,
)
from cython.cimports.isotok.training.rounds import CONTINUED_TEXT, LINES, Round
from cython.cimports.isotok.training.words import (
    Words,
    WordTable,
    count_word,
    first_word,
    next_word,
    prefetch_word,
    word_text,
)
from cython.cimports.isotok.vocab.vocabulary import Vocabulary
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memchr

from isotok.engine.schedule import Schedule
from isotok.engine.settings import get_threads
from isotok.training.words import words_of

if TYPE_CHECKING:
    from isotok.engine.schedule import Added
    from isotok.engine.steps.stages import Stages


class Reader:
    """One thread's memory for the first phase."""

    def __init__(self) -> None:
        self.text = Text()
        self.chunks, self.added = WordTable(), WordTable()
        self.chunk_counts, self.found = Buffer(), Buffer()
        self.window: HashedWindow
        self.marks, self.seam_scratch = Buffer(), SeamScratch()

    def count_chunks(self, cutter: Cutter, data: Bytes, size: cython.size_t) -> cython.int:
        """Those of one piece. Hashing all of a window first lets the table's reads overlap."""
        ends, hashes, marks = self.window.ends, self.window.hashes, reserve(self.marks, size)
        start: cython.size_t = 0  # of the chunk
        window_start: cython.size_t = 0
        while window_start < size:
            window = cut_window(cutter, data, window_start, size, ends, marks)
            at = start
            for i in range(window.chunk_count):
                hashes[i] = hash_bytes(data + at, ends[i] - at)
                prefetch_word(self.chunks, hashes[i])
                at = ends[i]
            for i in range(window.chunk_count):
                count_word(self.chunks, hashes[i], data + start, ends[i] - start, 1)
                start = ends[i]
            window_start = window.next_start
        return 0

    def find_words(self, steps: Chain, shard_count: uint32_t) -> cython.int:
        """Takes all chunks through the steps at once, as the pieces of one text."""
        records = self.chunks.words.records.data
        check_size(self.chunks.words.records.size)
        self.text.view(records, 0, False)
        self.chunk_counts.size = 0
        chunk = first_word(self.chunks.words)
        for number in range(self.chunks.words.count):
            span = Span(word_text(chunk) - records, word_text(chunk) - records + chunk.size)
            piece = Piece(span.start, span.end, NO_TOKEN, number, span)
            append(self.text.pieces, cython.address(piece), cython.sizeof(Piece))
            append(self.chunk_counts, cython.address(chunk.count), 8)
            chunk = next_word(chunk)
        run_chain(steps, self.text)
        for i in range(piece_count(self.text)):
            piece = pieces_of(self.text)[i]
            count = load64(self.chunk_counts.data + 8 * cython.cast(cython.size_t, piece.chunk))
            self.add_found(
                self.text.data + piece.start, piece.end - piece.start, count, shard_count
            )
        token = first_word(self.added.words)
        for _ in range(self.added.words.count):
            self.add_found(word_text(token), token.size, token.count, shard_count)
            token = next_word(token)
        return 0

    def add_found(
        self, text: Bytes, size: cython.size_t, count: uint64_t, shard_count: uint32_t
    ) -> cython.int:
        hashed = hash_bytes(text, size)
        # Hashed again, or a shard's words would crowd into one part of its table.
        found = FoundWord(text, hashed, count, size, place_in(combine(hashed, 0), shard_count))
        return append(self.found, cython.address(found), cython.sizeof(FoundWord)) if size else 0


class WordCounter(Job):
    """As in the reference, an added token in the text is a word too, if it `counts_added`."""

    def __init__(self, stages: Stages, added: Added, counts_added: bool = True) -> None:
        schedule = Schedule(Model(Vocabulary()), stages, added, None)
        self.seams: Seams = schedule.seams()
        self.first_steps, self.chunk_steps = schedule.first_steps, Chain(schedule.rest)
        self.cutter, self.tracks = schedule.chunks.cutter, schedule.needs_tracking
        self.counts_added = counts_added
        self.threads = get_threads()
        self.readers = [Reader() for _ in range(self.threads)]
        self.shards = [WordTable() for _ in range(self.threads)]
        self.reader_items, self.shard_items = list_items(self.readers), list_items(self.shards)
        self.round = self.new_round()
        self.next_ticket = self.counted = 0
        self.is_merging: cython.bint = False

    def new_round(self) -> Round:
        return Round(self.seams)

    def seam_near(self, text: str, at: cython.size_t) -> int | None:
        """A place at or soon after `at` where the text can be divided without dividing a word."""
        return self.seams.find(SeamScratch(), units_in(text, 0, -1), at, MATCH_ALL) or None

    def count(self, texts: Round) -> None:
        texts.tasks.close()
        threads = max(min(self.threads, task_count(texts.tasks)), 1)
        texts.tasks.deal(threads)
        self.counted += texts.tasks.cost
        self.round = texts
        self.share_out(False, threads)
        self.share_out(True, threads)
        self.round = self.new_round()

    def add(self, words: Words) -> None:
        """Takes in what another counter has counted."""
        reader: Reader = self.readers[0]
        word = first_word(words)
        for _ in range(words.count):
            reader.add_found(word_text(word), word.size, word.count, self.threads)
            word = next_word(word)
        self.share_out(True, self.threads)

    def finish(self) -> Words:
        """Gives up the words. The counter is of no use afterwards."""
        self.threads, self.readers = 0, []
        shards, self.shards = self.shards, []
        return words_of(map(shards.pop, [0] * len(shards)))

    def share_out(self, is_merging: cython.bint, threads: cython.size_t) -> cython.int:
        if not self.shards:
            raise RuntimeError("the counter has finished")
        self.is_merging, self.next_ticket = is_merging, 0
        run_together(self, threads)
        reader: Reader
        for reader in self.readers if is_merging else ():
            reader.found.size = 0
        return 0

    def run(self, thread: cython.size_t) -> cython.int:
        if not self.is_merging:
            return self.read_tasks(cython.cast(Reader, self.reader_items[thread]), thread)
        shard: cython.size_t = take_ticket(cython.address(self.next_ticket))
        while shard < self.threads:
            self.merge_shard(shard)
            shard = take_ticket(cython.address(self.next_ticket))
        return 0

    def read_tasks(self, reader: Reader, thread: cython.size_t) -> cython.int:
        reader.chunks.clear()
        reader.added.clear()
        passed: cython.size_t = 0
        task = self.round.tasks.take(thread, cython.address(passed))
        while task:
            for i in range(task.first, task.end):
                self.read_section(reader, sections_of(self.round.tasks)[i])
            task = self.round.tasks.take(thread, cython.address(passed))
        return reader.find_words(self.chunk_steps, self.threads)

    def read_section(self, reader: Reader, section: Section) -> cython.int:
        if section.row == LINES:
            return self.read_lines(reader, section.text)
        part = Range(0, section.text.count)
        if section.count > 1:
            self.seams.find_section(
                reader.seam_scratch, section.text, section.number, MATCH_ALL, cython.address(part)
            )
        units = units_between(section.text, part.start, part.end)
        return self.read(reader, units, section.row == CONTINUED_TEXT or part.start > 0)

    def read_lines(self, reader: Reader, units: Units) -> cython.int:
        line = cython.cast(Bytes, units.data)
        end = line + units.count
        while line < end:
            size = cython.cast(Bytes, memchr(line, 0x0A, end - line)) - line + 1
            self.read(reader, Units(line, size, UTF8), False)
            line += size
        return 0

    def read(self, reader: Reader, units: Units, continues: cython.bint) -> cython.int:
        reader.text.load(units, self.tracks)
        reader.text.continues, reader.text.matching = continues, MATCH_ALL
        run_chain(self.first_steps, reader.text)
        for i in range(piece_count(reader.text)):
            piece = pieces_of(reader.text)[i]
            data, size = reader.text.data + piece.start, piece.end - piece.start
            if piece.token != NO_TOKEN:
                if self.counts_added:
                    count_word(reader.added, hash_bytes(data, size), data, size, 1)
            elif size:
                reader.count_chunks(self.cutter, data, size)
        return 0

    def merge_shard(self, shard: cython.size_t) -> cython.int:
        for thread in range(self.threads):
            merge_found(
                cython.cast(WordTable, self.shard_items[shard]),
                shard,
                cython.cast(Reader, self.reader_items[thread]).found,
            )
        return 0


def merge_found(table: WordTable, shard: cython.size_t, words: Buffer) -> cython.int:
    found, count = (
        cython.cast(cython.pointer[FoundWord], words.data),
        words.size // cython.sizeof(FoundWord),
    )
    for i in range(count):
        if i + AHEAD < count and found[i + AHEAD].shard == shard:
            prefetch_word(table, found[i + AHEAD].hashed)
        if found[i].shard == shard:
            count_word(table, found[i].hashed, found[i].text, found[i].size, found[i].count)
    return 0
