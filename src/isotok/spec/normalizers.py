"""The `normalizer` section."""

from typing import Literal

from isotok.spec.fields import ReplaceFields
from isotok.spec.record import Record


class BertNormalizer(Record, tag="ignored", selected_by="Bert"):
    clean_text: bool
    handle_chinese_chars: bool
    strip_accents: bool | None
    lowercase: bool


class Strip(Record, tag="ignored"):
    strip_left: bool
    strip_right: bool


class StripAccents(Record):
    pass


class NFC(Record):
    pass


class NFD(Record):
    pass


class NFKC(Record):
    pass


class NFKD(Record):
    pass


class Sequence(Record, tag="ignored"):
    normalizers: tuple["Normalizer", ...]


class Lowercase(Record):
    pass


class Nmt(Record):
    pass


class Precompiled(Record, tag="ignored"):
    precompiled_charsmap: str


class Replace(ReplaceFields, tag="ignored"):
    pass


class Prepend(Record, tag="ignored"):
    prepend: str


class ByteLevel(Record):
    pass


class SentencePiece(Record):
    """isotok's own: the normalizer of the `sentencepiece` library."""

    precompiled_charsmap: str
    user_pieces: tuple[str, ...]
    dummy_space: Literal["none", "first", "last"]
    remove_extra_whitespaces: bool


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
)
