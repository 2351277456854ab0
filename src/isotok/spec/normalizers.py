"""The `normalizer` section."""

from typing import Literal

from isotok.spec.fields import ReplaceFields
from isotok.spec.json_record import JsonRecord


class BertNormalizer(JsonRecord, tag="ignored", selected_by="Bert"):
    clean_text: bool
    handle_chinese_chars: bool
    strip_accents: bool | None
    lowercase: bool


class Strip(JsonRecord, tag="ignored"):
    strip_left: bool
    strip_right: bool


class StripAccents(JsonRecord):
    pass


class NFC(JsonRecord):
    pass


class NFD(JsonRecord):
    pass


class NFKC(JsonRecord):
    pass


class NFKD(JsonRecord):
    pass


class Sequence(JsonRecord, tag="ignored"):
    normalizers: tuple["Normalizer", ...]


class Lowercase(JsonRecord):
    pass


class Nmt(JsonRecord):
    pass


class Precompiled(JsonRecord, tag="ignored"):
    precompiled_charsmap: str


class Replace(ReplaceFields, tag="ignored"):
    pass


class Prepend(JsonRecord, tag="ignored"):
    prepend: str


class ByteLevel(JsonRecord):
    pass


class SentencePiece(JsonRecord):
    """isotok's own: the normalizer of the `sentencepiece` library."""

    precompiled_charsmap: str
    user_pieces: tuple[str, ...]
    dummy_space: Literal["none", "first", "last"]
    remove_extra_whitespaces: bool


class SentencePieceRules(JsonRecord):
    """isotok's own. Spaces stay spaces, or with `marks_words` give way to a ▁ before each word."""

    precompiled_charsmap: str
    user_pieces: tuple[str, ...]
    marks_words: bool = False


class CharacterMap(JsonRecord):
    """isotok's own. Each entry is a range's first and last character, then what each becomes."""

    ranges: tuple[str, ...]


class LongestTokensFirst(JsonRecord):
    """isotok's own. It changes no text, but has added tokens cut out as llama.cpp cuts them."""


# Each union lists its records in the order in which a section without a known `type` tries them.
Normalizer = (
    BertNormalizer
    | Strip
    | StripAccents
    | NFC
    | NFD
    | NFKC
    | NFKD
    | Sequence
    | Lowercase
    | Nmt
    | Precompiled
    | Replace
    | Prepend
    | ByteLevel
    | SentencePiece
    | SentencePieceRules
    | CharacterMap
    | LongestTokensFirst
)
