"""Turns the caller's arguments into a list of inputs.

`listing` gives the files that a name stands for, `kinds` their formats, `folders` those of them
that are data, and `splits` those of one split. `in_memory` takes a Dataset or an iterator.
"""

import os
from collections.abc import Callable, Iterable
from typing import Any

from isotok.corpus.finding.folders import data_files
from isotok.corpus.finding.in_memory import names_or_input
from isotok.corpus.finding.kinds import INPUT_FORMATS, named_file
from isotok.corpus.finding.listing import list_files
from isotok.corpus.finding.splits import ALL, files_of_split
from isotok.corpus.inputs import Input
from isotok.corpus.records import Reading
from isotok.corpus.remote import without_secrets

PathLike = str | os.PathLike[str]
Inputs = PathLike | Iterable[Any]


def find_inputs(
    given: Inputs,
    input_format: str | None,
    split: str | None,
    is_ours: Callable[[str], bool] = lambda path: False,
) -> tuple[list[Input], list[str]]:
    """The inputs in order, and the other files in their folders.

    `is_ours` tells the files of this very job, which a folder or glob may have come to include.
    """
    input_format = "jsonl" if input_format == "json" else input_format
    if input_format not in (None, *INPUT_FORMATS):
        raise ValueError(f"the input format is one of {INPUT_FORMATS}, not {input_format!r}")
    names = names_or_input(given, split)
    if isinstance(names, Input):
        if input_format:
            raise ValueError("records in memory have no input format")
        return [names], []
    listings = [[file for file in list_files(name) if not is_ours(file.path)] for name in names]
    if not any(listings) and any(map(list_files, names)):
        raise ValueError("the only inputs are this job's own output: choose another --out")
    named = {file.path for files in listings for file in files if file.is_named}
    inputs, ignored, has_splits = [], [], False
    for name, files in zip(names, listings, strict=True):
        if len(files) == 1 and not files[0].below:
            inputs.append(named_file(files[0], input_format))
        elif files or not list_files(name):
            data = data_files(without_secrets(name), files, input_format, named)
            chosen = files_of_split(without_secrets(name), data, split)
            has_splits |= chosen is not None
            inputs += data.values() if chosen is None else chosen
            ignored += [file.path for file in files]
    if split not in (None, ALL) and not has_splits:
        raise ValueError(f"--split {split}: no input is a folder or glob with splits in its names")
    read = {source.path for source in inputs}
    return inputs, [without_secrets(path) for path in dict.fromkeys(ignored) if path not in read]


def choose_reading(
    sources: list[Input],
    field: str | None,
    separator: str | None,
    chat: bool = False,
    keep: tuple[str, ...] = (),
) -> Reading:
    """Refuses options that would have no effect."""
    plain = [source for source in sources if source.format == "text"]
    if separator == "":
        raise ValueError("the separator is empty")
    if separator and not plain:
        raise ValueError("--separator divides plain text, and no input is plain text")
    if field not in (None, "text") and len(plain) == len(sources):
        raise ValueError("--field names a field or column, and every input is plain text")
    if plain and (chat or keep):
        option = "--chat" if chat else "--keep"
        raise ValueError(f"{option} needs records with fields, and {plain[0].name} is plain text")
    usual_field = "messages" if chat else "text"
    return Reading(usual_field if field is None else field, separator, chat, keep)
