"""What isotok's own higher layers may ask of a Tokenizer, beyond its public methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from isotok.encoding.encoding import from_layout
from isotok.encoding.layout import Layout, Part, Source
from isotok.encoding.sources import post_process
from isotok.results.lists import unpack_ids

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from isotok.api.assembly import Assembly
    from isotok.api.tokenizer import Tokenizer
    from isotok.encoding.encoding import Encoding

    Details = Callable[[str], Sequence[Any]]


def assembly_of(tokenizer: Tokenizer) -> Assembly:
    """The compiled stages and added tokens. After a change to those it is another object."""
    return tokenizer._state.assembly


def change_assembly(tokenizer: Tokenizer, change: Callable[[Assembly], Assembly]) -> Assembly:
    """One atomic step. `change` runs again if another thread changes the tokenizer meanwhile."""
    return tokenizer._change(change)


def encoding_from(
    tokenizer: Tokenizer,
    ids: bytes,
    details: Details,
    add_special_tokens: bool,
    truncation: Any,
    padding: Any,
) -> Encoding:
    """Truncates, post-processes and pads the packed ids of one text, as `encode` would.

    `details` returns their "tokens", "offsets" or "word_ids", and is called when one is read.
    """
    plan = tokenizer._plan(add_special_tokens, 0, truncation=truncation, padding=padding)
    return from_layout(post_process(plan, [Layout([Part(_Given(ids, details), len(ids) // 4, 0)])]))


class _Given(Source):
    def __init__(self, ids: bytes, details: Details) -> None:
        super().__init__(ids=unpack_ids(ids))
        self.details = details

    def read(self, column: str, start: int, stop: int) -> list[Any]:
        if column not in self.columns:
            self.columns[column] = list(self.details(column))
        return super().read(column, start, stop)
