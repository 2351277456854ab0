"""`isotok.load`: from a name or a path to a tokenizer."""

import os
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.completion import name_class_tokens
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.files import blame
from isotok.loading.gguf_source import is_gguf, read_gguf_file
from isotok.loading.model_tokenizer import ModelTokenizer
from isotok.loading.reader import read_contents
from isotok.loading.source import EXACT_FILE, Source, find_source


class Checkpoint(NamedTuple):
    """A model's files as they were read, and the tokenizer that they make."""

    source: Source
    config: Config
    contents: Contents
    tokenizer: ModelTokenizer


def load(
    name_or_path: str | os.PathLike[str],
    *,
    revision: str | None = None,
    subfolder: str | None = None,
    gguf_file: str | None = None,
    family: str | None = None,
    pattern: str | None = None,
    token: str | bool | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    local_files_only: bool = False,
) -> ModelTokenizer:
    """Loads a tokenizer file, a model's folder, or a model on the Hugging Face Hub.

    `subfolder` holds the tokenizer inside the model, and `gguf_file` names a GGUF file there.
    `family` names the pipeline of a vocabulary that has no config, and `pattern` is the split regex
    of a tiktoken rank file. The other options are the hub client's. Raises OSError if the files
    cannot be had, and SpecError, a ValueError, if they cannot be used.
    """
    return read_checkpoint(
        name_or_path,
        subfolder=subfolder,
        gguf_file=gguf_file,
        family=family,
        pattern=pattern,
        revision=revision,
        token=token,
        cache_dir=cache_dir,
        local_files_only=local_files_only,
    ).tokenizer


def read_checkpoint(
    name_or_path: str | os.PathLike[str],
    *,
    subfolder: str | None = None,
    gguf_file: str | None = None,
    family: str | None = None,
    pattern: str | None = None,
    **hub_options: Any,
) -> Checkpoint:
    if gguf_file is not None or is_gguf(name_or_path):
        if family is not None or pattern is not None:
            raise ValueError(
                "a GGUF file gives its own pipeline: family= and pattern= do not apply"
            )
        inner = PurePosixPath(subfolder or "", gguf_file or "")
        path, contents = read_gguf_file(name_or_path, inner, **hub_options)
        source = Source(path, None)
        config = Config(source)
    else:
        source = find_source(name_or_path, subfolder, **hub_options)
        config = Config(source)
        contents = read_contents(source, config, family, pattern)
    with blame(source.vocabulary):
        tokenizer = _assemble(contents, config)
    _describe(tokenizer, contents, config)
    tokenizer.name_or_path = os.fspath(name_or_path)
    return Checkpoint(source, config, contents, tokenizer)


def _assemble(contents: Contents, config: Config) -> ModelTokenizer:
    """The pipeline, with the config's tokens in it."""
    spec = contents.spec
    tokenizer = ModelTokenizer.from_spec(spec.replace(truncation=None, padding=None))

    def has(token: str) -> bool:
        return tokenizer.token_to_id(token) is not None

    if spec.padding and has(spec.padding.pad_token):
        config.set_default("pad_token", spec.padding.pad_token)
    if contents.format == "tokenizer.json":
        name_class_tokens(spec, config, has)
    elif contents.format != EXACT_FILE:
        from isotok.loading.own_code import refuse_unknown_tokens

        refuse_unknown_tokens(config, has, is_ranked=contents.format in ("tiktoken", "Tekken"))
    if contents.format != EXACT_FILE and (new := list(config.tokens_to_add(spec.added_tokens))):
        tokenizer.add_tokens(new)
    if contents.make_processor:
        tokenizer.post_processor = contents.make_processor(partial(_id_of, tokenizer))
    if contents.specials_are_text or config.flag("split_special_tokens"):
        tokenizer.encode_special_tokens = True
    return tokenizer


def _describe(tokenizer: ModelTokenizer, contents: Contents, config: Config) -> None:
    """Sets what a ModelTokenizer knows besides its pipeline."""
    # The file's own names come last, so that they never make a token special.
    for name, text in contents.named_tokens.items():
        if text not in config.renamed:
            config.set_default(name, text)
    tokenizer.special_tokens_map = config.token_names
    for name, text in config.token_names.items():
        if name.endswith("_token") and not hasattr(tokenizer, name):
            vars(tokenizer).update({name: text, f"{name}_id": tokenizer.token_to_id(text)})
    tokenizer.model_max_length = config.max_length or contents.max_length
    tokenizer.chat_templates = config.chat_templates or dict(contents.chat_templates)
    tokenizer.chat_control_tokens = config.control_tokens
    tokenizer.transformers_settings = config.passed_on


def _id_of(tokenizer: ModelTokenizer, token: str) -> int:
    token_id = tokenizer.token_to_id(token)
    if token_id is None:
        raise SpecError("", f"the special token {token!r} is not in the vocabulary")
    return token_id
