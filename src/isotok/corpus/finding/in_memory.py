"""Tells names of files from records that the caller holds: a Dataset, a table or any iterable."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from isotok.corpus.finding.kinds import named_kind
from isotok.corpus.finding.splits import ALL
from isotok.corpus.inputs import Input
from isotok.corpus.records import without_nulls

_BATCH_ROWS = 1024


def names_or_input(given: Any, split: str | None) -> list[str] | Input:
    if isinstance(given, str | os.PathLike):
        given = [given]
    elif isinstance(given, Mapping):
        if split not in given:
            raise ValueError(f"the inputs have the splits {list(given)}: choose one with split=")
        return names_or_input(given[split], None)
    source = _table(given)
    if source is None:
        items = iter(given)
        first = list(islice(items, 1))
        if not first or _is_name(first[0], isinstance(given, list | tuple | set)):
            names = [os.fspath(name) for name in chain(first, items)]
            if not names or "" in names:
                raise ValueError("give at least one input, and none with an empty name")
            return names
        records: Iterator[Any] = chain(first, items)
        if getattr(given, "features", None):  # a stream of `datasets`, with the nulls of a table
            records = map(_without_inner_nulls, records)
        source = Input("<iterator>", None, None, "objects", items=records)
    if split not in (None, ALL):
        raise ValueError(f"split={split!r}: these records are not divided into splits")
    return source


def _without_inner_nulls(row: Any) -> Any:
    return (
        {name: without_nulls(row[name]) for name in row}
        if isinstance(row, dict)
        else without_nulls(row)
    )


def _table(given: Any) -> Input | None:
    # A Dataset with a transform gives other rows than it stores.
    if hasattr(given, "_fingerprint") and getattr(given, "format", {}).get("type", "") != "custom":
        if hasattr(given, "with_format"):
            return Input("<Dataset>", None, given._fingerprint, "arrow", items=_batches(given))
    elif hasattr(given, "__arrow_c_stream__") and hasattr(given, "columns"):
        import pyarrow

        batches = pyarrow.RecordBatchReader.from_stream(given)
        return Input("<table>", None, None, "arrow", items=batches)
    return None


def _batches(dataset: Any) -> Iterator[Any]:
    for table in dataset.with_format("arrow").iter(_BATCH_ROWS):
        yield from table.combine_chunks().to_batches()


def _is_name(first: Any, is_listed: bool) -> bool:
    """A list of strings holds names. Other iterables hold texts, unless they start with a name."""
    if not isinstance(first, str):
        return isinstance(first, os.PathLike)
    if is_listed or os.path.lexists(first):
        return True
    has_form_of_name = re.search(r"[/\\*]", first) or named_kind(first)[0]
    return bool(has_form_of_name) and not re.search(r"\s", first)
