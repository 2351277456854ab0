"""Reads a vocabulary file together with the config around it."""

from pathlib import Path

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.completion import completed
from isotok.loading.families.table import FAMILIES, GENERIC
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.detect import kind_of, read_file
from isotok.loading.formats.files import blame, read_bytes
from isotok.loading.source import EXACT_FILE, EXACT_KEY, ModelFiles


def read_contents(
    source: ModelFiles, config: Config, family: str | None, pattern: str | None
) -> Contents:
    if family is not None and family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}")
    path = _familys_file(source, family or config.family)
    with blame(path):
        content = read_bytes(path)
        kind = kind_of(path, content, family is not None)
        if pattern is not None and kind != "tiktoken":
            raise SpecError("", "pattern= (--pattern) is only for tiktoken rank files")
        has_family = family or (config.exists and not source.has_mistrals_name)
        if kind in ("vocab.json", "vocab.txt") or (kind == ".model" and has_family):
            from isotok.loading.families.vocabularies import read_as_family

            if kind == "vocab.json":
                source.find("merges.txt")
            return read_as_family(path, content, _choose_family(path, kind, config, family), config)
        if family is not None:
            raise SpecError("", f"a {kind} file gives its own pipeline, so family= does not apply")
        if source.folder is None:
            return read_file(kind, content, pattern)
        if kind == "tokenizer.json":
            return _exact_twin(source, config, content) or completed(
                read_file(kind, content, None), config
            )
        from isotok.loading.vendor_files import read_vendor_file

        return read_vendor_file(source, config, kind, content, pattern)


def _familys_file(source: ModelFiles, family: str | None) -> Path:
    """A folder can hold a second vocabulary that the model's class does not read."""
    wanted = FAMILIES[family].file if family else None
    if source.vocabulary.suffix == ".model" and wanted in ("vocab.json", "vocab.txt"):
        return source.find(wanted, is_needed=False) or source.vocabulary
    return source.vocabulary


def _exact_twin(source: ModelFiles, config: Config, content: bytes) -> Contents | None:
    """Stale, and so passed over, once another program has rewritten the tokenizer.json."""
    if EXACT_KEY not in config.settings:
        return None
    import hashlib

    path = source.find(EXACT_FILE)
    if path is None or hashlib.sha256(content).hexdigest() != config.settings[EXACT_KEY]:
        return None
    with blame(path):
        return read_file("tokenizer.json", read_bytes(path), None)._replace(format=EXACT_FILE)


def _choose_family(path: Path, kind: str, config: Config, given: str | None) -> str:
    name = given or config.family
    # The generic class reads no other name. Models that have one lay out their ids differently.
    is_readable = name != GENERIC or given or path.name == "tokenizer.model"
    if name and FAMILIES[name].file == kind and is_readable:
        return name
    declared = " for ".join(filter(None, (config.class_name, config.model_type)))
    if given and FAMILIES[given].file:
        raise SpecError("", f"the family {given} uses a {FAMILIES[given].file} file")
    if given or declared:
        # No advice of `family=`: with any other family's pipeline the ids would be wrong.
        reason = f"isotok cannot build that of {given or declared} from it"
        advice = "only a tokenizer.json from the model's makers would load"
    else:
        reason = "no config names the model's family"
        advice = "put the model's own config files beside it, or name its family= (--family)"
    raise SpecError("", f"the file does not give its whole pipeline, and {reason}: {advice}")
