"""The `pre_tokenizer` section."""

from typing import Literal

from isotok.spec.fields import ByteLevelFields, Char, Id, MetaspaceFields, Pattern
from isotok.spec.record import Record

Behavior = Literal["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]


class BertPreTokenizer(Record):
    pass


class ByteLevel(ByteLevelFields):
    pass


class CharDelimiterSplit(Record):
    delimiter: Char


class Metaspace(MetaspaceFields):
    pass


class Whitespace(Record):
    pass


class Sequence(Record):
    pretokenizers: tuple["PreTokenizer", ...]


class Split(Record):
    pattern: Pattern
    behavior: Behavior
    invert: bool


class Punctuation(Record):
    behavior: Behavior = "Isolated"


class WhitespaceSplit(Record):
    pass


class Digits(Record):
    individual_digits: bool


class UnicodeScripts(Record):
    pass


class FixedLength(Record):
    length: int = 5


class UserPieces(Record):
    """isotok's own: takes out SentencePiece's user-defined pieces, each a text and its id."""

    pieces: tuple[tuple[str, Id], ...]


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
)
