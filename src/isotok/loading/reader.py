"""Reads a vocabulary file together with the config around it."""

from functools import partial
from pathlib import Path

from isotok.errors import SpecError
from isotok.loading import own_code
from isotok.loading.config import Config
from isotok.loading.families.completion import completed
from isotok.loading.families.table import FAMILIES, GENERIC
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.detect import kind_of, read_file
from isotok.loading.formats.files import blame, read_bytes
from isotok.loading.source import EXACT_FILE, EXACT_KEY, Source


def read_contents(
    source: Source, config: Config, family: str | None, pattern: str | None
) -> Contents:
    if family is not None and family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}, not {family!r}")
    path = _familys_file(source, family or config.family)
    with blame(path):
        content = read_bytes(path)
        kind = kind_of(path, content, family is not None)
        if pattern is not None and kind != "tiktoken":
            raise SpecError("", "pattern= (--pattern) is only for tiktoken rank files")
        has_family = family or (config.exists and not _has_mistrals_name(path))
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
        return _native_in_folder(source, config, kind, content, pattern)


def _familys_file(source: Source, family: str | None) -> Path:
    """A folder can hold a second vocabulary that the model's class does not read."""
    wanted = FAMILIES[family].file if family else None
    if source.vocabulary.suffix == ".model" and wanted in ("vocab.json", "vocab.txt"):
        return source.find(wanted, is_needed=False) or source.vocabulary
    return source.vocabulary


def _has_mistrals_name(path: Path) -> bool:
    return path.name.startswith("tokenizer.model.v")


def _exact_twin(source: Source, config: Config, content: bytes) -> Contents | None:
    """Stale, and so passed over, once another program has rewritten the tokenizer.json."""
    if EXACT_KEY not in config.settings:
        return None
    import hashlib

    path = source.find(EXACT_FILE)
    if path is None or hashlib.sha256(content).hexdigest() != config.settings[EXACT_KEY]:
        return None
    with blame(path):
        return read_file("tokenizer.json", read_bytes(path), None)._replace(format=EXACT_FILE)


def _native_in_folder(
    source: Source, config: Config, kind: str, content: bytes, pattern: str | None
) -> Contents:
    """A file that gives its own pipeline, but for the tokens around a text."""
    from isotok.loading.families.choices import Choices
    from isotok.loading.families.ends import make_ends
    from isotok.loading.listed_ids import with_listed_ids

    if kind == "tiktoken":
        contents = _ranks_in_folder(config, content, pattern)
    else:
        contents = read_file(kind, content, None)
    contents = contents._replace(spec=with_listed_ids(contents.spec, config))
    # Mistral's and Meta's own code starts every text with BOS. params.json is their config.
    adds_bos = kind == "tekken.json" or _has_mistrals_name(source.vocabulary)
    adds_bos = adds_bos or (not config.exists and bool(source.find("params.json")))
    if not (adds_bos or config.flag("add_bos_token") or config.flag("add_eos_token")):
        return contents
    for name in ("bos_token", "eos_token"):
        if name in contents.named_tokens:
            config.set_default(name, contents.named_tokens[name])
    family = FAMILIES[GENERIC]._replace(settings={"add_bos_token": adds_bos})
    return contents._replace(make_processor=partial(make_ends, Choices(family, config)))


def _ranks_in_folder(config: Config, content: bytes, pattern: str | None) -> Contents:
    from isotok.loading.formats.tiktoken import read_tiktoken
    from isotok.loading.listed_ids import with_reserved

    # Its vision and audio models have more special tokens than the published ones.
    is_qwen = config.class_name == "QWenTokenizer" and not (
        {"visual", "audio"} & config.model_settings.keys()
    )
    is_own = own_code.has_own_class(config)
    no_ids = own_code.refusal(config, "no file gives the ids of the special tokens")
    if is_own and not (config.numbered or is_qwen):
        raise no_ids
    listed = {}
    if config.numbered and not is_qwen:
        listed = with_reserved(config.numbered, range(len(content.split()) // 2))
    try:
        contents = read_tiktoken(content, pattern, listed)
    except SpecError as error:
        if is_own and "pattern=" in error.cause:  # the code may do more than split
            raise own_code.refusal(config, "no file says how a text is split") from None
        raise
    if is_qwen and not contents.spec.added_tokens:
        raise no_ids
    return contents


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
