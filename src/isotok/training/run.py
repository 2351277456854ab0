"""One training run. The tokenizer changes in a single step, at the very end."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from isotok import arguments
from isotok.api.added_token import to_records
from isotok.api.inner import assembly_of, change_assembly
from isotok.api.stages.bindings import share_trained_model
from isotok.training.counting import WordCounter
from isotok.training.feeding import feed_files, feed_texts
from isotok.training.trainers import default_trainer, to_trainer

if TYPE_CHECKING:
    from isotok.api.tokenizer import Tokenizer


def word_counter(tokenizer: Tokenizer, counts_added: bool) -> WordCounter:
    assembly = assembly_of(tokenizer)
    return WordCounter(assembly.stages, assembly.added.patterns(), counts_added)


class TrainingRun:
    """Feed its `counter`, then call `finish`."""

    def __init__(self, tokenizer: Tokenizer, trainer: Any) -> None:
        self.tokenizer = tokenizer
        self.assembly = assembly = assembly_of(tokenizer)
        model = assembly.spec.model
        self.trainer = default_trainer(model) if trainer is None else to_trainer(trainer)
        self.trainer._check(model)
        self.progress = self.trainer._progress()
        self.counter = word_counter(tokenizer, self.trainer._counts_added)

    def finish(self) -> None:
        words = self.counter.finish()
        vars(self.trainer)["_word_count"] = len(words)
        model = self.trainer._learn(words, self.assembly)
        special = to_records(self.trainer.special_tokens, special=True)
        change_assembly(
            self.tokenizer, lambda old: old.with_stage("model", model).with_tokens(special)[0]
        )
        share_trained_model(self.tokenizer)


def train_from_files(tokenizer: Tokenizer, files: Any, trainer: Any) -> None:
    if isinstance(files, (str, os.PathLike)):
        raise TypeError("`files` must be a list of paths, not one path")
    run = TrainingRun(tokenizer, trainer)
    feed_files(run.counter, list(map(os.fspath, files)), run.progress)
    run.finish()


def train_from_texts(tokenizer: Tokenizer, items: Iterable[Any], trainer: Any, length: Any) -> None:
    if isinstance(items, str):  # the reference would train on its characters, one by one
        raise TypeError("`iterator` must give texts, and is not one str")
    if length is not None:
        length = arguments.unsigned("length", length)
    elif isinstance(items, (list, tuple)) and items and isinstance(items[0], str):
        length = len(items)
    run = TrainingRun(tokenizer, trainer)
    feed_texts(run.counter, items, length, run.progress)
    run.finish()
