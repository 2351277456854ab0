"""Mistral's tekken.json: tiktoken ranks, shifted up by a block of special tokens."""

from binascii import a2b_base64
from typing import Any

from isotok.errors import SpecError
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.rank_table import ranks_of
from isotok.loading.formats.ranks import ranked_spec, refuse_missing_bytes, special_token
from isotok.loading.formats.split_patterns import oniguruma_pattern
from isotok.spec.reading import read_exactly, read_unsigned

# Files up to v7 do not list their special tokens.
_OLD_VERSIONS = ("v1", "v2", "v3", "v7")
_OLD_SPECIAL_TOKENS = """
    <unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS]
    [/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX]
    [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]
"""
_NAMED = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}


def read_tekken(tree: dict[str, Any]) -> Contents:
    config = read_exactly(dict, tree.get("config"), "config")
    pattern = read_exactly(str, config.get("pattern"), "config.pattern")
    size = read_unsigned(32, config.get("default_vocab_size"), "config.default_vocab_size")
    shift = read_unsigned(
        16, config.get("default_num_special_tokens"), "config.default_num_special_tokens"
    )
    entries = read_exactly(list, tree.get("vocab"), "vocab")
    if not shift <= size <= shift + len(entries):
        raise SpecError("config.default_vocab_size", "does not fit the tokens that the file lists")

    tokens: dict[bytes, int] = {}
    for rank, entry in enumerate(entries[: size - shift]):
        try:
            tokens[a2b_base64(_field(entry, rank, "token_bytes"), strict_mode=True)] = rank + shift
            if len(tokens) == rank:
                raise ValueError("repeats a token")
        except ValueError as error:
            raise SpecError(f"vocab[{rank}]", str(error)) from None
    try:
        ranks = ranks_of(tokens)
    except ValueError as error:
        raise SpecError("vocab", str(error)) from None
    try:
        split = oniguruma_pattern(pattern)
    except ValueError as error:
        raise SpecError("config.pattern", str(error)) from None
    refuse_missing_bytes(ranks)

    names = _special_names(tree, config.get("version"))
    if len(names) > shift:
        raise SpecError("special_tokens", f"more than the {shift} that the config has room for")
    names += [f"<SPECIAL_{token_id}>" for token_id in range(len(names), shift)]
    return Contents(
        "Tekken",
        ranked_spec(ranks, split, dict(enumerate(special_token("").for_each(names)))),
        {name: text for name, text in _NAMED.items() if text in names},
        specials_are_text=True,
    )


def _special_names(tree: dict[str, Any], version: Any) -> list[str]:
    if tree.get("special_tokens") is None and version in _OLD_VERSIONS:
        return _OLD_SPECIAL_TOKENS.split()
    names = []
    for rank, entry in enumerate(read_exactly(list, tree.get("special_tokens"), "special_tokens")):
        try:
            names.append(_field(entry, rank, "token_str").encode().decode())
        except ValueError as error:
            raise SpecError(f"special_tokens[{rank}]", str(error)) from None
    return names


def _field(entry: Any, rank: int, name: str) -> str:
    text = entry.get(name) if type(entry) is dict and entry.get("rank") == rank else None
    if not text or type(text) is not str:
        raise ValueError(f"expected an object with `rank` {rank} and a string in `{name}`")
    return text
