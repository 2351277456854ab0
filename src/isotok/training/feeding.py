"""Feeds files or an iterator to a word counter, a round at a time."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from isotok.training.counting import WordCounter
    from isotok.training.progress import Progress, Report
    from isotok.training.rounds import Round

# For each thread, in characters. A longer round repeats more of its chunks, but takes more memory,
# so rounds grow with the corpus.
SHORTEST_ROUND = 1 << 19
LONGEST_ROUND = 1 << 20
BLOCK_SIZE = 1 << 16


def round_size(counter: WordCounter) -> int:
    threads: int = counter.threads
    return min(max(SHORTEST_ROUND * threads, counter.counted // 32), LONGEST_ROUND * threads)


def feed_texts(
    counter: WordCounter, items: Iterable[Any], length: int | None, progress: Progress
) -> None:
    """An item is a text, or an iterable of texts."""
    with progress.stage("Count words", length, " texts") as report:
        feed(counter, _rounds_of_texts(counter, items, report))


def feed_files(counter: WordCounter, paths: Sequence[str], progress: Progress) -> None:
    """Each line, with its line end, is a text."""
    size = sum(os.stat(path).st_size for path in paths)  # noqa: PTH116
    with progress.stage("Count words", size or None, "B") as report:
        feed(counter, _rounds_of_files(counter, paths, report))


def feed(counter: WordCounter, rounds: Iterator[Round]) -> None:
    """Counts each round while the next is being read, which often takes as long."""
    counting = None
    try:
        for texts in rounds:
            if counting:
                counting.wait()
            counting = _Counting(counter, texts)
        if counting:
            counting.wait()
    finally:
        if counting and counting.is_alive():
            counting.join()


class _Counting(threading.Thread):
    def __init__(self, counter: WordCounter, texts: Round) -> None:
        super().__init__(name="isotok-counting")
        self.counter, self.texts = counter, texts
        self.error: BaseException | None = None
        try:
            self.start()
        except RuntimeError:  # no more threads are to be had
            self.run()

    def run(self) -> None:
        try:
            self.counter.count(self.texts)
        except BaseException as error:
            self.error = error

    def wait(self) -> None:
        if self.is_alive():
            self.join()
        if self.error:
            raise self.error


def _rounds_of_texts(counter: WordCounter, items: Iterable[Any], report: Report) -> Iterator[Round]:
    texts, size, done = counter.new_round(), round_size(counter), 0
    for item in items:
        if not _is_batch(item):
            item = (item,)
        for text in item:
            try:
                texts.add_text(text)
            except (TypeError, ValueError) as error:
                raise type(error)(f"text {done} of the iterator: {error}") from None
            done += 1
            if done % 128 == 0:
                report(done)
            if texts.cost >= size:
                yield texts
                texts, size = counter.new_round(), round_size(counter)
    report(done)
    yield texts


def _is_batch(item: object) -> bool:
    """A data set's row is refused: the reference would train on the names of its columns."""
    if isinstance(item, (str, bytes, Mapping)):
        return False
    return hasattr(item, "__iter__") or hasattr(item, "__getitem__")


def _rounds_of_files(counter: WordCounter, paths: Sequence[str], report: Report) -> Iterator[Round]:
    texts, size, done = counter.new_round(), round_size(counter), 0
    for path in paths:
        with open(path, "rb") as file:  # noqa: PTH123
            start = 0
            while lines := file.read(BLOCK_SIZE) + file.readline():
                try:
                    texts.add_lines(lines)
                except UnicodeDecodeError as error:
                    raise ValueError(
                        f"{path} is not UTF-8 text: {error.reason} at byte {start + error.start}"
                    ) from None
                start, done = start + len(lines), done + len(lines)
                report(done)
                if texts.cost >= size:
                    yield texts
                    texts, size = counter.new_round(), round_size(counter)
    yield texts
