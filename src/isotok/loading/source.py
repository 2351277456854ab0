"""Finds the files that a name or a path stands for."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from isotok.errors import SpecError

TEMPLATE_FOLDER = "additional_chat_templates"

_MAIN_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "config.json",
    "sentence_bert_config.json",
    "chat_template.jinja",
    f"{TEMPLATE_FOLDER}/*.jinja",
)
# In order of preference. `*.model` is left out on the hub, where it can match weights.
_VOCABULARIES = (
    "tokenizer.json",
    "tekken.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "sentencepiece.model",
    "spm.model",
    "tiktoken.model",
    "*.tiktoken",
    "vocab.json",
    "vocab.txt",
)
_FILE_SUFFIXES = (".json", ".model", ".tiktoken", ".txt", ".gguf")


class Source(NamedTuple):
    vocabulary: Path
    folder: Path | None
    """Where the config is, or None for a file that stands alone."""


def find_source(name_or_path: str | os.PathLike[str], **hub_options: Any) -> Source:
    name = os.fspath(name_or_path)
    if not name:
        raise FileNotFoundError("the model's name is empty")
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user)
    if path.exists():
        if hub_options.get("revision") is not None:
            raise ValueError(f"{name} is a local path, which has no revisions")
        return _local_source(path)
    is_path = name.startswith((".", "/", "~")) or name.endswith(_FILE_SUFFIXES)
    if is_path or not isinstance(name_or_path, str):
        raise FileNotFoundError(f"{name}: no such file or folder")

    from isotok.hub import download_matching as download

    folder = download(name, _MAIN_FILES, **hub_options)
    if not (folder / "tokenizer.json").exists():
        folder = download(name, (*_MAIN_FILES, *_VOCABULARIES, "merges.txt"), **hub_options)
    return Source(_find_vocabulary(folder, name), folder)


def _local_source(path: Path) -> Source:
    if path.is_dir():
        return Source(_find_vocabulary(path, str(path)), path)
    if path.name == "merges.txt":
        return Source(path.with_name("vocab.json"), path.parent)
    # These two mean nothing without the config beside them.
    return Source(path, path.parent if path.name in ("vocab.json", "vocab.txt") else None)


def _find_vocabulary(folder: Path, name: str) -> Path:
    # A listing also shows a broken link, which must be reported and not passed over.
    paths = sorted(folder.iterdir()) if folder.exists() else []
    for pattern in (*_VOCABULARIES, "*.model"):
        found = [path for path in paths if path.match(pattern)]
        if len(found) > 1:
            names = ", ".join(path.name for path in found)
            raise SpecError("", f"holds several vocabularies ({names}): name one file", name)
        if found:
            return found[0]
    raise FileNotFoundError(
        f"{name} has no tokenizer that isotok reads: no tokenizer.json, tekken.json,"
        " .model, .tiktoken, vocab.json or vocab.txt"
    )
