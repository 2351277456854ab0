"""The tokens of a rendered chat, before truncation and padding. Only the ids are made at once."""

from __future__ import annotations

from array import array
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any

from isotok.chat.errors import BudgetError
from isotok.engine.pipeline import MATCH_ALL

if TYPE_CHECKING:
    from collections.abc import Sized

    from isotok.engine.pipeline import Pipeline

MAX_RESPELLED = 100_000


class ChatTokens:
    def __init__(self, pipeline: Pipeline, model: Any, text: str, with_spans: bool) -> None:
        self.pipeline, self.model, self.text = pipeline, model, text
        self.seed = _new_seed() if model.is_random else 0
        self.is_plain = True  # these are the tokens that `encode` gives for the chat's text
        self.restored: dict[int, int] = {}  # a table for `str.translate`, for the tokens' strings
        self._spans: bytes | None = None
        if with_spans:
            self.ids, self._spans, _ = pipeline.details(text, MATCH_ALL, self.seed, False)
        else:
            self.ids = pipeline.encode(text, MATCH_ALL, self.seed)

    def spans(self) -> bytes:
        if self._spans is None:
            self._spans = self.pipeline.details(self.text, MATCH_ALL, self.seed, False)[1]
        return self._spans

    def column(self, name: str) -> Any:
        """The "tokens" or "word_ids" as a list, or the packed "offsets"."""
        return self.spans() if name == "offsets" else self._listed(name)

    def _listed(self, name: str) -> list[Any]:
        if name == "word_ids":
            words = self.pipeline.details(self.text, MATCH_ALL, self.seed, True)[2]
            return array("I", words or b"").tolist()
        pieces = list(map(self.model.id_to_token, array("I", self.ids)))
        for index, string in self.pipeline.spellings(self.text, MATCH_ALL, self.seed).items():
            pieces[index] = string.translate(self.restored)
        return pieces


class RespelledTokens(ChatTokens):
    """Other tokens, some of which are replaced by several."""

    def __init__(self, original: ChatTokens, spellings: dict[int, list[int]]) -> None:
        self.original = original
        self.model, self.is_plain = original.model, original.is_plain and not spellings
        places = sorted(spellings)
        self.spellings = [(at, [*map(self.model.id_to_token, spellings[at])]) for at in places]
        new_ids = [array("I", spellings[at]) for at in places]
        self.ids = self._spliced(array("I", original.ids), new_ids, 1).tobytes()
        edges = array("I", original.spans())
        new_edges = [_divided(edges[2 * at], edges[2 * at + 1], new) for at, new in self.spellings]
        self._spans = self._spliced(edges, new_edges, 2).tobytes()

    def _listed(self, name: str) -> list[Any]:
        values = self.original.column(name)
        if name == "word_ids":
            new_values = [[values[at]] * len(new) for at, new in self.spellings]
        else:
            new_values = [pieces for _, pieces in self.spellings]
        spliced: list[Any] = self._spliced(values, new_values, 1)
        return spliced

    def _spliced(self, values: Any, new_values: list[Any], width: int) -> Any:
        result, done = values[:0], 0
        for (at, _), new in zip(self.spellings, new_values, strict=True):
            result += values[width * done : width * at] + new
            done = at + 1
        return result + values[width * done :]


def check_respelled(spellings: Sized) -> None:
    if len(spellings) > MAX_RESPELLED:
        raise BudgetError(
            f"the chat passed the limit of {MAX_RESPELLED:,} typed markers to respell"
        )


def _divided(start: int, end: int, pieces: list[str]) -> array[int]:
    """Each piece's span, if pieces and text have the same length. Otherwise all share the one."""
    edges = list(accumulate(map(len, pieces), initial=start))
    if edges[-1] != end:
        return array("I", (start, end) * len(pieces))
    return array("I", chain.from_iterable(pairwise(edges)))


def _new_seed() -> int:
    import secrets

    return secrets.randbits(64)
