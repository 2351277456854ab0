"""`isotok.load`: from a name or a path to a tokenizer."""

import os
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.completion import name_class_tokens
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.detect import read_file
from isotok.loading.formats.files import blame
from isotok.loading.gguf_source import is_gguf, read_gguf_file
from isotok.loading.model_tokenizer import ModelTokenizer
from isotok.loading.reader import read_contents
from isotok.loading.source import EXACT_FILE, ModelFiles, find_source, looks_like_path
from isotok.spec import Record


class Checkpoint(Record):
    """A model's files as they were read, and the tokenizer that they make."""

    source: ModelFiles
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
    """Loads a tokenizer file, a folder, a model on the Hugging Face Hub, or one of OpenAI's.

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
        _refuse_options("a GGUF file, which gives its own pipeline", family=family, pattern=pattern)
        inner = PurePosixPath(subfolder or "", gguf_file or "")
        path, contents = read_gguf_file(name_or_path, inner, **hub_options)
        source = ModelFiles(path, None)
        config = Config(source)
    elif encoding := _openai_encoding(name_or_path):
        from isotok.loading.openai import rank_file

        _refuse_options(
            f"OpenAI's {encoding}, which is one fixed file, kept in TIKTOKEN_CACHE_DIR",
            subfolder=subfolder,
            family=family,
            pattern=pattern,
            revision=hub_options.get("revision"),
            cache_dir=hub_options.get("cache_dir"),
        )
        ranks = rank_file(encoding, hub_options.get("local_files_only", False))
        contents = read_file("tiktoken", ranks, encoding)
        source = ModelFiles(Path(encoding), None)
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


def _openai_encoding(name: str | os.PathLike[str]) -> str | None:
    """For a name such as o200k_base or gpt-4o. A local path wins, as it does over a hub name."""
    text = os.fspath(name)
    if "/" in text or looks_like_path(name) or Path(text).exists():
        return None
    from isotok.loading.openai import encoding_name

    return encoding_name(text)


def _refuse_options(source: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise ValueError(f"{name}= does not apply to {source}")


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

        is_ranked = contents.format in ("tiktoken", "Tekken")
        refuse_unknown_tokens(config, has, tokenizer.get_vocab_size, is_ranked)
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
