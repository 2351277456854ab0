"""The pre-tokenizers, under the names that they have in `tokenizers`."""

from isotok.api.stages.classes import PreTokenizer as PreTokenizer
from isotok.api.stages.stage import stage_class as _derive
from isotok.spec import pre_tokenizers as _records

BertPreTokenizer = _derive(_records.BertPreTokenizer)
ByteLevel = _derive(_records.ByteLevel)
CharDelimiterSplit = _derive(_records.CharDelimiterSplit)
Digits = _derive(_records.Digits)
FixedLength = _derive(_records.FixedLength)
Metaspace = _derive(_records.Metaspace)
Punctuation = _derive(_records.Punctuation)
Sequence = _derive(_records.Sequence)
Split = _derive(_records.Split)
UnicodeScripts = _derive(_records.UnicodeScripts)
Whitespace = _derive(_records.Whitespace)
WhitespaceSplit = _derive(_records.WhitespaceSplit)
