"""`save_pretrained`: a folder that `isotok.load` and AutoTokenizer both read back whole."""

import hashlib
import json
import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from isotok.api.files import write_whole
from isotok.api.tokenizer import Tokenizer
from isotok.loading.config import STANDARD_NAMES
from isotok.loading.formats.files import read_object
from isotok.loading.formats.portable import portable_spec
from isotok.loading.source import EXACT_FILE, EXACT_KEY, TEMPLATE_FOLDER
from isotok.spec import Spec

_FILE_STEM = re.compile(r"[a-z0-9_-]{1,100}")


class Saveable(Protocol):
    """What is read of a ModelTokenizer."""

    model_max_length: int | None
    special_tokens_map: Mapping[str, str]
    chat_templates: Mapping[str, str]
    chat_control_tokens: tuple[str, ...] | None
    transformers_settings: Mapping[str, Any]

    @property
    def encode_special_tokens(self) -> bool: ...
    def get_added_tokens_decoder(self) -> Mapping[int, Any]: ...
    def to_spec(self) -> Spec: ...
    def to_str(self, pretty: bool = ...) -> str: ...


def save_pretrained(tokenizer: Saveable, folder: str | os.PathLike[str]) -> tuple[str, ...]:
    """Replaces the folder's tokenizer and chat templates, and returns the files written."""
    folder = Path(folder).expanduser()
    config = _config(tokenizer)
    files = _pipeline_files(tokenizer)
    if EXACT_FILE in files:
        config[EXACT_KEY] = hashlib.sha256(files["tokenizer.json"].encode()).hexdigest()
    templates = tokenizer.chat_templates
    if all(_survives_as_file(name, text) for name, text in templates.items()):
        files |= {_template_file(name): text for name, text in templates.items()}
    elif templates.keys() == {"default"}:
        config["chat_template"] = templates["default"]
    else:
        config["chat_template"] = [{"name": n, "template": text} for n, text in templates.items()]
    files["tokenizer_config.json"] = _as_json(config)
    files |= _processor_without_template(folder)

    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, text)
    # What an earlier tokenizer left would be read as a part of this one.
    leftovers = [
        folder / name for name in (EXACT_FILE, "chat_template.jinja", "chat_template.json")
    ]
    for path in {*leftovers, *folder.glob(f"{TEMPLATE_FOLDER}/*.jinja")}:
        if path.relative_to(folder).as_posix() not in files:
            path.unlink(missing_ok=True)
    return tuple(str(folder / name) for name in files)


def _config(tokenizer: Saveable) -> dict[str, Any]:
    names = tokenizer.special_tokens_map
    flags = ("content", "lstrip", "normalized", "rstrip", "single_word", "special")
    config = {
        **tokenizer.transformers_settings,
        # Any other class would rebuild stages. transformers 4 knows this name too.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "added_tokens_decoder": {
            token_id: {flag: getattr(token, flag) for flag in flags}
            for token_id, token in tokenizer.get_added_tokens_decoder().items()
        },
        # A null keeps the class of a config.json from naming a token of its own.
        **{name: names.get(name) for name in STANDARD_NAMES},
        **{name: text for name, text in names.items() if name.endswith("_token")},
        "split_special_tokens": tokenizer.encode_special_tokens,
    }
    optional = {
        "extra_special_tokens": {n: text for n, text in names.items() if n not in STANDARD_NAMES},
        "model_max_length": tokenizer.model_max_length,
    }
    config |= {key: value for key, value in optional.items() if value}
    if tokenizer.chat_control_tokens is not None:
        config["chat_control_tokens"] = tokenizer.chat_control_tokens
    return config


def _pipeline_files(tokenizer: Saveable) -> dict[str, str]:
    exact = tokenizer.to_str(pretty=True)
    spec, notes = portable_spec(tokenizer.to_spec())
    added = {token.content for token in spec.added_tokens}
    files = {"tokenizer.json": Tokenizer(spec).to_str(pretty=True) if notes else exact}
    if plain := sorted(set(tokenizer.special_tokens_map.values()) - added):
        notes.append(f"it makes a special token of each named one: {', '.join(map(repr, plain))}")
    if notes:
        files[EXACT_FILE] = exact
        warnings.warn(
            "isotok.load reads this folder back exactly, but in transformers: " + "; ".join(notes),
            stacklevel=4,
        )
    return files


def _survives_as_file(name: str, text: str) -> bool:
    """Readers refuse an empty file, drop a byte-order mark and change line ends."""
    return bool(_FILE_STEM.fullmatch(name)) and text[:1] not in "\ufeff" and "\r" not in text


def _template_file(name: str) -> str:
    return "chat_template.jinja" if name == "default" else f"{TEMPLATE_FOLDER}/{name}.jinja"


def _processor_without_template(folder: Path) -> dict[str, str]:
    path = folder / "processor_config.json"
    settings = read_object(path) if path.exists() else {}
    return {path.name: _as_json(settings)} if settings.pop("chat_template", None) else {}


def _as_json(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
