"""Finds the files that a name or a path stands for."""

import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from isotok.errors import SpecError
from isotok.loading.formats.files import read_object
from isotok.spec import Record

TEMPLATE_FOLDER = "additional_chat_templates"
EXACT_FILE = "isotok_tokenizer.json"
"""What `save_pretrained` writes where a tokenizer.json cannot say all."""
EXACT_KEY = "isotok_tokenizer_replaces"
"""In the config: the SHA-256 of the tokenizer.json that was written with the exact file."""

_MAIN_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "config.json",
    "sentence_bert_config.json",
    "chat_template.jinja",
    f"{TEMPLATE_FOLDER}/*.jinja",
    "chat_template.json",
    "processor_config.json",
    EXACT_FILE,
)
# In order of preference. `*.model` is left out on the hub, where it can match weights.
_VOCABULARIES = (
    "tokenizer.json",
    "tekken.json",
    "tokenizer.model",
    "tokenizer.model.v*",
    "tekken*.json",
    "spiece.model",
    "sentencepiece.bpe.model",
    "sentencepiece.model",
    "spm.model",
    "tiktoken.model",
    "*.tiktoken",
    "vocab.json",
    "vocab.txt",
)
_COMPANIONS = ("merges.txt", "params.json")
_FILE_SUFFIXES = (".json", ".model", ".tiktoken", ".txt", ".gguf")


class ModelFiles(Record):
    vocabulary: Path
    folder: Path | None
    """Where the config is, or None for a file that stands alone."""
    confirm_absent: Callable[[str], None] | None = None
    """For the hub's cache, which may lack a file only because nobody has fetched it."""
    hub_subfolder: str = ""

    @property
    def is_tokenizer_json(self) -> bool:
        return self.vocabulary.name == "tokenizer.json"

    @property
    def has_mistrals_name(self) -> bool:
        """Only Mistral's own library reads such a .model, whatever config lies beside it."""
        return self.vocabulary.name.startswith("tokenizer.model.v")

    def find(self, name: str, is_needed: bool = True) -> Path | None:
        """A file of the folder. If it `is_needed`, None is proof that the model has none."""
        if self.folder is None:
            return None
        path = self.folder / name
        if is_needed and self.confirm_absent and not path.exists():
            self.confirm_absent(name)
        # A broken link must be reported, not passed over.
        return path if os.path.lexists(path) else None

    def read_object(self, name: str, is_needed: bool = True) -> dict[str, Any]:
        path = self.find(name, is_needed)
        return read_object(path) if path else {}


def find_source(
    name_or_path: str | os.PathLike[str], subfolder: str | None = None, **hub_options: Any
) -> ModelFiles:
    name = os.fspath(name_or_path)
    if not name:
        raise FileNotFoundError("the model's name is empty")
    inner = PurePosixPath(subfolder or "")
    if inner.is_absolute() or ".." in inner.parts:
        raise ValueError(
            f"subfolder must lie inside the model's folder, and {subfolder!r} does not"
        )
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user)
    if path.exists():
        if hub_options.get("revision") is not None:
            raise ValueError(f"{name} is a local path, which has no revisions")
        if inner.parts and not (path / inner).is_dir():
            raise FileNotFoundError(f"{name} has no subfolder {subfolder}")
        return _local_source(path / inner)
    if looks_like_path(name_or_path):
        raise FileNotFoundError(f"{name}: no such file or folder")
    return _hub_source(name, inner, hub_options)


def looks_like_path(name: str | os.PathLike[str]) -> bool:
    if not isinstance(name, str):
        return True
    return name.startswith((".", "/", "~")) or name.endswith(_FILE_SUFFIXES)


def _local_source(path: Path) -> ModelFiles:
    if path.is_dir():
        return ModelFiles(_find_vocabulary(path, str(path)), path)
    if path.name == "merges.txt":
        return ModelFiles(path.with_name("vocab.json"), path.parent)
    # These two mean nothing without the config beside them.
    return ModelFiles(path, path.parent if path.name in ("vocab.json", "vocab.txt") else None)


def _hub_source(name: str, inner: PurePosixPath, options: dict[str, Any]) -> ModelFiles:
    from glob import escape

    from isotok import hub

    def download(*patterns: str) -> Path:
        prefix = PurePosixPath(escape(str(inner)))
        return hub.download_matching(name, [str(prefix / each) for each in patterns], **options)

    snapshot = download(*_MAIN_FILES)

    def confirm_absent(file: str) -> None:
        hub.confirm_absent(name, str(inner / file), snapshot, **options)

    folder = snapshot / inner
    source = ModelFiles(folder / "tokenizer.json", folder, confirm_absent, "/".join(inner.parts))
    if source.find("tokenizer.json"):
        return source
    options = options | {"revision": snapshot.name}  # the branch may have moved meanwhile
    download(*_VOCABULARIES, *_COMPANIONS)
    try:
        return source.replace(vocabulary=_find_vocabulary(folder, str(name / inner)))
    except FileNotFoundError:
        for file in _VOCABULARIES:
            source.find(file, is_needed="*" not in file)  # or was it only never fetched?
        raise


def visible_files(folder: Path) -> list[Path]:
    """With broken links, which must be reported, but without the `._NAME` that macOS adds."""
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in paths if not path.name.startswith("."))


def _find_vocabulary(folder: Path, name: str) -> Path:
    paths = visible_files(folder)
    for pattern in (*_VOCABULARIES, "*.model"):
        found = [path for path in paths if path.match(pattern)]
        if len(found) > 1:
            names = ", ".join(path.name for path in found)
            raise SpecError("", f"holds several vocabularies ({names}): name one file", name)
        if found:
            return found[0]
    raise FileNotFoundError(
        f"{name} has no tokenizer that isotok reads: no tokenizer.json, tekken.json, .model,"
        " .tiktoken, vocab.json or vocab.txt. For one in a subfolder, as in diffusers, pass"
        " subfolder= (--subfolder), and for a GGUF file, gguf_file= (--gguf-file)"
    )
