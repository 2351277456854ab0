"""Tells a vocabulary file's format from its content, and has it read."""

import re
from pathlib import Path

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.families import FAMILIES, family_of
from isotok.loading.formats.files import parse_object, read_bytes, refuse_cut_json
from isotok.spec import parse_spec

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*("|\}|\Z)')
_RANK_LINE = re.compile(rb"(\xef\xbb\xbf)?\s*[A-Za-z0-9+/]{2,}={0,2}[ \t]+\d+[ \t]*[\r\n]")
_TEKKEN_KEY = re.compile(rb'"token_bytes"\s*:\s*"')
# A protobuf that begins with a list of pieces, each of which begins with its text.
_PIECE_LIST = re.compile(rb"\n[\x80-\xff]?[\x03-\x7f]\n", re.DOTALL)


def read_contents(path: Path, config: Config, family: str | None, pattern: str | None) -> Contents:
    if family is not None and family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}")
    content = read_bytes(path)
    kind = _kind(path, content, family)
    if pattern is not None and kind != "tiktoken":
        raise SpecError("", "pattern= (--pattern) is only for tiktoken rank files")
    if kind in ("vocab.json", "vocab.txt") or (kind == ".model" and (family or config.exists)):
        from isotok.loading.formats.pipelines import read_as_family

        return read_as_family(path, _choose_family(kind, config, family), config)
    if family is not None:
        raise SpecError("", f"a {kind} file gives its own pipeline, so family= does not apply")
    if kind == ".model":
        from isotok.loading.formats.sentencepiece import read_sentencepiece

        return read_sentencepiece(content)
    if kind == "tiktoken":
        from isotok.loading.formats.tiktoken import read_tiktoken

        return read_tiktoken(content, pattern, config.numbered)
    if kind == "tekken.json":
        from isotok.loading.formats.tekken import read_tekken

        return read_tekken(parse_object(content))
    try:
        return Contents("tokenizer.json", parse_spec(content))
    except SpecError as error:
        if not error.path:
            refuse_cut_json(content)
        raise


def _kind(path: Path, content: bytes, family: str | None) -> str:
    if path.name == "tokenizer.json":
        return path.name
    if _JSON_START.match(content):
        if path.name.endswith("vocab.json"):
            return "vocab.json"
        is_tekken = path.name == "tekken.json" or bool(_TEKKEN_KEY.search(content, 0, 1 << 20))
        return "tekken.json" if is_tekken else "tokenizer.json"
    if _RANK_LINE.match(content):
        return "tiktoken"
    if path.suffix == ".txt" and (family or "vocab" in path.name):
        return "vocab.txt"
    if _PIECE_LIST.match(content):
        return ".model"
    if path.suffix == ".json":
        parse_object(content)
    what = "a GGUF file" if content.startswith(b"GGUF") else "an unknown format"
    raise SpecError(
        "",
        f"{what}; isotok reads tokenizer.json, SentencePiece models, tiktoken rank files,"
        " tekken.json, vocab.json with merges.txt, and vocab.txt",
    )


def _choose_family(kind: str, config: Config, given: str | None) -> str:
    name = given or family_of(config.class_name, config.model_type)
    if name and FAMILIES[name].file == kind:
        return name
    fitting = ", ".join(name for name, family in FAMILIES.items() if family.file == kind)
    declared = config.class_name or config.model_type
    if name:
        reason = f"the family {name} uses a {FAMILIES[name].file} file"
    elif declared:
        reason = f"isotok does not know that of {declared}"
    else:
        reason = "no config names the model's family"
    advice = f"pass family= (--family) if it is one of {fitting}"
    if kind == ".model":
        advice += ", or load this file by its path for SentencePiece's own ids"
    raise SpecError("", f"the file does not give its whole pipeline, and {reason}: {advice}")
