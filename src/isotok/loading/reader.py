"""Reads a vocabulary file together with the config around it."""

from pathlib import Path

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.table import FAMILIES, family_of
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.detect import kind_of, read_file
from isotok.loading.formats.files import read_bytes


def read_contents(path: Path, config: Config, family: str | None, pattern: str | None) -> Contents:
    if family is not None and family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}")
    content = read_bytes(path)
    kind = kind_of(path, content, family is not None)
    if pattern is not None and kind != "tiktoken":
        raise SpecError("", "pattern= (--pattern) is only for tiktoken rank files")
    if kind in ("vocab.json", "vocab.txt") or (kind == ".model" and (family or config.exists)):
        from isotok.loading.families.pipelines import read_as_family

        return read_as_family(path, _choose_family(kind, config, family), config)
    if family is not None:
        raise SpecError("", f"a {kind} file gives its own pipeline, so family= does not apply")
    if kind == "tiktoken":
        from isotok.loading.formats.tiktoken import read_tiktoken

        return read_tiktoken(content, pattern, config.numbered)
    return read_file(kind, content, pattern)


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
