"""What one row of the table of families holds."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from isotok.spec import Spec, models, normalizers, pre_tokenizers
from isotok.spec.sequences import steps_of

BYTE_BPE, CHARACTER_BPE = "byte-level BPE", "BPE on characters"
UNIGRAM, WORDPIECE = "Unigram", "WordPiece"


class Family(NamedTuple):
    """A tokenizer class of transformers, as facts. Each list is words with spaces between."""

    model: str | None
    """One of the four kinds above, or None where the vocabulary file says it."""
    file: str | None
    """vocab.json, vocab.txt or .model. None: only a tokenizer.json gives the model's ids."""
    tokens: Mapping[str, str]
    """The named tokens where the config is silent, by role: `bos`, `eos` and so on."""
    settings: Mapping[str, Any] = MappingProxyType({})
    """The keys of the config that the class obeys, with its defaults."""

    normalizer: str = ""
    """This and the next two list steps by their names in `stages.py`."""
    pre_tokenizer: str = ""
    decoder: str = ""
    without_charsmap: str | None = None
    """The normalizer for a .model that has no normalization rules, if that is another one."""
    ends: str = ""
    """What goes around one text and, after a `|`, around a pair: see `ends.py`."""

    word_end: str | None = None
    """The mark on the last token of a word."""
    first: str = ""
    """Tokens and roles that take the place of the first `replaced` pieces of a .model."""
    replaced: int = 0
    last: str = ""
    """Tokens and roles that follow the pieces. `choices.py` says how these lists are read."""
    special: str = ""
    """Special tokens without a name."""
    mask_takes_space: bool = False
    """The mask token swallows the space before it."""
    user_pieces: Mapping[str, bool] = MappingProxyType({})
    """The flags of the added tokens that a BPE's user-defined pieces become."""


def model_kind(spec: Spec) -> str:
    if not isinstance(spec.model, models.BPE):
        return UNIGRAM if isinstance(spec.model, models.Unigram) else type(spec.model).__name__
    return BYTE_BPE if is_byte_level(spec) else CHARACTER_BPE


def is_byte_level(spec: Spec) -> bool:
    steps = (*steps_of(spec.normalizer), *steps_of(spec.pre_tokenizer))
    return any(isinstance(s, (normalizers.ByteLevel, pre_tokenizers.ByteLevel)) for s in steps)
