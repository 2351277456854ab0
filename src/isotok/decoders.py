"""The decoders and streaming decoding, under the names that they have in `tokenizers`."""

from isotok.api.stages.classes import Decoder as Decoder
from isotok.api.stages.stage import stage_class as _derive
from isotok.api.stream import DecodeStream as DecodeStream
from isotok.decoding.window import InvalidPrefixError as InvalidPrefixError
from isotok.spec import decoders as _records

BPEDecoder = _derive(_records.BPEDecoder)
ByteFallback = _derive(_records.ByteFallback)
ByteLevel = _derive(_records.ByteLevel)
CTC = _derive(_records.CTC)
Fuse = _derive(_records.Fuse)
Metaspace = _derive(_records.Metaspace)
Replace = _derive(_records.Replace)
Sequence = _derive(_records.Sequence)
Strip = _derive(_records.Strip)
WordPiece = _derive(_records.WordPiece)
