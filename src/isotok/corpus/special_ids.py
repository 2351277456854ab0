"""Keeps the ids of special tokens out of a text that only spells them.

Not looking for them among the added tokens is half of it: the model may have them too.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isotok.api.inner import assembly_of
from isotok.api.respelling import Speller
from isotok.api.tokenizer import Tokenizer
from isotok.engine.models import compile_model
from isotok.engine.pipeline import MATCH_NON_SPECIAL
from isotok.spec import models

_FALLBACK_BYTE = re.compile(r"<0x[0-9A-F]{2}>")
# No model finds this token in a text.
_BLANK = ""


class TextEncoder:
    """Most models lose those tokens. A BPE needs them for longer ones, so its result is mended."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        assembly = assembly_of(tokenizer)
        model: Any = assembly.spec.model
        suffix = getattr(model, "end_of_word_suffix", None) or ""
        # A character or a byte is text, whatever else it is.
        special = {
            token: token_id
            for token in assembly.added.special
            if (token_id := assembly.model.token_to_id(token)) is not None
            and len(token.removesuffix(suffix)) > 1
            and not _FALLBACK_BYTE.fullmatch(token)
        }
        self.speller = Speller(assembly, frozenset(special.values()))
        self.replacements: dict[int, list[int]] = {}
        changed, watched = None, []
        if isinstance(model, models.BPE):
            built = _buildable(model, special)
            watched = list(built.values())
            if model.unk_token in built:  # where it stands for unknown text, it gets another id
                alias = assembly.model.id_limit()
                changed = model.replace(vocab=model.vocab | {_BLANK: alias}, unk_token=_BLANK)
                self.replacements[alias] = [built[model.unk_token]]
        elif special:
            changed = _without(model, special)
        self.watched = np.array(sorted([*watched, *self.replacements]), np.uint32)
        self.pipeline = assembly.pipeline
        if changed is not None:
            self.pipeline = assembly.variant(model=compile_model(changed))

    def encode(
        self, data: Any, offsets: NDArray[np.int64], seed: int, prefix: bytes, suffix: bytes
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """The ids of texts in UTF-8, each between two runs of packed ids, and the rows' lengths."""
        packed = self.pipeline.encode_utf8_batch(
            data, offsets, MATCH_NON_SPECIAL, seed, prefix, suffix
        )
        ids, starts = np.frombuffer(packed[0], np.uint32), np.frombuffer(packed[1], np.int64)
        lengths = starts[1:] - starts[:-1]
        if not len(self.watched):
            return ids, lengths
        places = np.flatnonzero(ids - self.watched[0] <= self.watched[-1] - self.watched[0])
        places = places[np.isin(ids[places], self.watched)]
        rows = np.searchsorted(starts, places, "right") - 1
        is_text = places >= starts[rows] + len(prefix) // 4
        is_text &= places < starts[rows + 1] - len(suffix) // 4
        pieces: list[NDArray[np.uint32]] = []
        done = 0
        for place, row in zip(places[is_text].tolist(), rows[is_text].tolist(), strict=True):
            others = self._replacement(int(ids[place]))
            pieces += ids[done:place], np.array(others, np.uint32)
            lengths[row] += len(others) - 1
            done = place + 1
        return np.concatenate([*pieces, ids[done:]]) if pieces else ids, lengths

    def _replacement(self, token_id: int) -> list[int]:
        if token_id not in self.replacements:
            self.replacements[token_id] = self.speller.spell(token_id)
        return self.replacements[token_id]


def _buildable(model: models.BPE, special: dict[str, int]) -> dict[str, int]:
    """Without a prefix, what a merge makes stands in the merges' text: its parts, side by side."""
    if model.ignore_merges or model.continuing_subword_prefix or not special:
        return special
    text = model.merges.buffers()[0]
    return {token: token_id for token, token_id in special.items() if token.encode() in text}


def _without(model: Any, special: dict[str, int]) -> Any:
    if isinstance(model, models.Unigram):  # where the lowest score sets that of unknown text
        pieces = [[_BLANK if piece in special else piece, score] for piece, score in model.vocab]
        return model.replace(vocab=pieces)
    vocab = {token: token_id for token, token_id in model.vocab.items() if token not in special}
    if model.unk_token not in special:
        return model.replace(vocab=vocab)
    return model.replace(vocab=vocab | {_BLANK: special[model.unk_token]}, unk_token=_BLANK)
