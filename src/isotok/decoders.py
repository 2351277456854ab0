"""Streaming decoding, under the name that it has in `tokenizers`."""

from isotok.api.stream import DecodeStream
from isotok.decoding.window import InvalidPrefixError

__all__ = ["DecodeStream", "InvalidPrefixError"]
