"""The `decoder` section."""

from isotok.spec.fields import ByteLevelFields, Char, MetaspaceFields, ReplaceFields
from isotok.spec.json_record import JsonRecord


class BPEDecoder(JsonRecord, tag="ignored"):
    suffix: str


class ByteLevel(ByteLevelFields):
    pass


class WordPiece(JsonRecord, tag="ignored"):
    prefix: str
    cleanup: bool


class Metaspace(MetaspaceFields):
    pass


class CTC(JsonRecord, tag="ignored"):
    pad_token: str
    word_delimiter_token: str
    cleanup: bool


class Sequence(JsonRecord):
    decoders: tuple["Decoder", ...]


class Replace(ReplaceFields, tag="ignored"):
    pass


class Fuse(JsonRecord):
    pass


class Strip(JsonRecord, tag="ignored"):
    content: Char
    start: int
    stop: int


class ByteFallback(JsonRecord):
    pass


class SentencePiece(JsonRecord):
    """isotok's own: the decoder of the `sentencepiece` library."""

    unk_piece: str
    unk_surface: str
    byte_fallback: bool
    add_dummy_prefix: bool
    remove_extra_whitespaces: bool


class Denormalize(JsonRecord):
    """isotok's own: SentencePiece's denormalization rules."""

    precompiled_charsmap: str


class LlamaCpp(JsonRecord):
    """isotok's own: llama.cpp's. `spellings` gives some tokens their bytes, as ByteLevel does."""

    byte_level: bool
    spellings: tuple[tuple[str, str], ...]
    strip_first_space: bool
    clean_spaces: bool


Decoder = (
    BPEDecoder
    | ByteLevel
    | WordPiece
    | Metaspace
    | CTC
    | Sequence
    | Replace
    | Fuse
    | Strip
    | ByteFallback
    | SentencePiece
    | Denormalize
    | LlamaCpp
)
