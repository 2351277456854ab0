"""`isotok.load`: from a name or a path to a tokenizer."""

import os
from functools import partial
from typing import Any, NamedTuple

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.table import FAMILIES, family_of
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.files import blame
from isotok.loading.model_tokenizer import ModelTokenizer
from isotok.loading.reader import read_contents
from isotok.loading.source import Source, find_source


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
    family: str | None = None,
    pattern: str | None = None,
    token: str | bool | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    local_files_only: bool = False,
) -> ModelTokenizer:
    """Loads a tokenizer file, a model's folder, or a model on the Hugging Face Hub.

    `family` names the pipeline of a vocabulary that has no config, and `pattern` is the split
    regex of a tiktoken rank file. The other options are the hub client's. Raises OSError if the
    files cannot be had, and SpecError, a ValueError, if they cannot be used.
    """
    return read_checkpoint(
        name_or_path,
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
    family: str | None = None,
    pattern: str | None = None,
    **hub_options: Any,
) -> Checkpoint:
    source = find_source(name_or_path, **hub_options)
    config = Config(source.folder)
    with blame(source.vocabulary):
        contents = read_contents(source.vocabulary, config, family, pattern)
        tokenizer = _assemble(contents, config)
    tokenizer.name_or_path = os.fspath(name_or_path)
    return Checkpoint(source, config, contents, tokenizer)


def _assemble(contents: Contents, config: Config) -> ModelTokenizer:
    spec = contents.spec
    tokenizer = ModelTokenizer.from_spec(spec.replace(truncation=None, padding=None))
    if spec.padding and tokenizer.token_to_id(spec.padding.pad_token) is not None:
        config.set_default("pad_token", spec.padding.pad_token)
    if new_tokens := list(config.tokens_to_add(spec.added_tokens)):
        tokenizer.add_tokens(new_tokens)
    if contents.make_processor:
        tokenizer.post_processor = contents.make_processor(partial(_id_of, tokenizer))
    if contents.specials_are_text or config.flag("split_special_tokens"):
        tokenizer.encode_special_tokens = True

    # Old configs, such as GPT-2's, leave the names to the class. These defaults come last, and
    # only name tokens that are there, so that a class never changes the pipeline.
    defaults = dict(contents.named_tokens)
    if family := family_of(config.class_name, config.model_type):
        special = {token.content for token in spec.added_tokens if token.special}
        defaults |= {
            name: text for name, text in FAMILIES[family].tokens.items() if text in special
        }
    for name, text in defaults.items():
        config.set_default(name, text)

    tokenizer.special_tokens_map = config.token_names
    for name, text in config.token_names.items():
        if name.endswith("_token") and not hasattr(tokenizer, name):
            vars(tokenizer).update({name: text, f"{name}_id": tokenizer.token_to_id(text)})
    tokenizer.model_max_length = config.max_length
    tokenizer.chat_templates = config.chat_templates
    tokenizer.chat_control_tokens = config.control_tokens
    return tokenizer


def _id_of(tokenizer: ModelTokenizer, token: str) -> int:
    token_id = tokenizer.token_to_id(token)
    if token_id is None:
        raise SpecError("", f"the special token {token!r} is not in the vocabulary")
    return token_id
