"""The `pre_tokenizer` section."""

from typing import Literal

from isotok.spec.fields import ByteLevelFields, Char, Id, MetaspaceFields, Pattern
from isotok.spec.json_record import JsonRecord

Behavior = Literal["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]


class BertPreTokenizer(JsonRecord):
    pass


class ByteLevel(ByteLevelFields):
    pass


class CharDelimiterSplit(JsonRecord):
    delimiter: Char


class Metaspace(MetaspaceFields):
    pass


class Whitespace(JsonRecord):
    pass


class Sequence(JsonRecord):
    pretokenizers: tuple["PreTokenizer", ...]


class Split(JsonRecord):
    pattern: Pattern
    behavior: Behavior
    invert: bool


class Punctuation(JsonRecord):
    behavior: Behavior = "Isolated"


class WhitespaceSplit(JsonRecord):
    pass


class Digits(JsonRecord):
    individual_digits: bool


class UnicodeScripts(JsonRecord):
    pass


class FixedLength(JsonRecord):
    length: int = 5


class UserPieces(JsonRecord):
    """isotok's own: takes out SentencePiece's user-defined pieces, each a text and its id."""

    pieces: tuple[tuple[str, Id], ...]


class RunPieces(UserPieces):
    """isotok's own. A piece counts only if no character of any piece stands next to it."""


PreTokenizer = (
    BertPreTokenizer
    | ByteLevel
    | CharDelimiterSplit
    | Metaspace
    | Whitespace
    | Sequence
    | Split
    | Punctuation
    | WhitespaceSplit
    | Digits
    | UnicodeScripts
    | FixedLength
    | UserPieces
    | RunPieces
)
