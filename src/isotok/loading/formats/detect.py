"""Tells a vocabulary file's format from its content, and reads a file that stands alone."""

import re
from pathlib import Path

from isotok.errors import SpecError
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.files import parse_object, refuse_cut_json
from isotok.spec import parse_spec

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*("|\}|\Z)')
_RANK_LINE = re.compile(rb"(\xef\xbb\xbf)?\s*[A-Za-z0-9+/]{2,}={0,2}[ \t]+\d+[ \t]*[\r\n]")
_TEKKEN_KEY = re.compile(rb'"token_bytes"\s*:\s*"')
# A protobuf that begins with a list of pieces, each of which begins with its text.
_PIECE_LIST = re.compile(rb"\n[\x80-\xff]?[\x03-\x7f]\n", re.DOTALL)


def kind_of(path: Path, content: bytes, has_family: bool = False) -> str:
    """With a family, any .txt file is a list of words."""
    if path.name == "tokenizer.json":
        return path.name
    if _JSON_START.match(content):
        if path.name.endswith("vocab.json"):
            return "vocab.json"
        is_tekken = path.name == "tekken.json" or bool(_TEKKEN_KEY.search(content, 0, 1 << 20))
        return "tekken.json" if is_tekken else "tokenizer.json"
    if _RANK_LINE.match(content):
        return "tiktoken"
    if path.suffix.lower() == ".txt" and (has_family or "vocab" in path.name.lower()):
        return "vocab.txt"
    if _PIECE_LIST.match(content):
        return ".model"
    if path.suffix == ".json":
        parse_object(content)
    if content.startswith(b"GGUF"):
        raise SpecError("", "a GGUF file: load it by its own path, which must not be a pipe")
    raise SpecError(
        "",
        "an unknown format; isotok reads tokenizer.json, GGUF, SentencePiece models, tiktoken rank"
        " files, tekken.json, vocab.json with merges.txt, and vocab.txt",
    )


def read_file(kind: str, content: bytes, pattern: str | None) -> Contents:
    """For every kind but vocab.json and vocab.txt, which need a family."""
    if kind == ".model":
        from isotok.loading.formats.sentencepiece import read_sentencepiece

        return read_sentencepiece(content)
    if kind == "tiktoken":
        from isotok.loading.formats.tiktoken import read_tiktoken

        return read_tiktoken(content, pattern, {})
    if kind == "tekken.json":
        from isotok.loading.formats.tekken import read_tekken

        return read_tekken(parse_object(content))
    try:
        return Contents("tokenizer.json", parse_spec(content))
    except SpecError as error:
        if not error.path:
            refuse_cut_json(content)
        raise
