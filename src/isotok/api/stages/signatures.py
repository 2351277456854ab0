"""Where the reference's constructors and attributes differ from the fields of the records.

A constructor takes its record's fields, in their order and with their defaults. The tables here
hold the exceptions.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, get_args

from isotok import arguments, pickles
from isotok.api.stages.templates import checked_template, read_special_tokens, read_template
from isotok.api.stages.vocabularies import (
    complete_bpe,
    complete_unigram,
    complete_word_level,
    complete_word_piece,
)
from isotok.spec import Pattern, Record, decoders, models, normalizers, pre_tokenizers, processors

REQUIRED: Any = object()
_BYTE_LEVEL = {"add_prefix_space": True, "trim_offsets": True}
# Of fields that a file must give.
_DEFAULTS: dict[type, dict[str, Any]] = {
    decoders.BPEDecoder: {"suffix": "</w>"},
    decoders.ByteLevel: _BYTE_LEVEL,
    decoders.CTC: {"pad_token": "<pad>", "word_delimiter_token": "|", "cleanup": True},
    decoders.Metaspace: {"replacement": "▁"},
    decoders.Strip: {"content": " ", "start": 0, "stop": 0},
    decoders.WordPiece: {"prefix": "##", "cleanup": True},
    models.BPE: {"vocab": None, "merges": None},
    models.Unigram: {"vocab": None},
    models.WordLevel: {"vocab": None},
    models.WordPiece: {"vocab": None},
    normalizers.BertNormalizer: {
        "clean_text": True,
        "handle_chinese_chars": True,
        "strip_accents": None,
        "lowercase": True,
    },
    normalizers.Prepend: {"prepend": "▁"},
    normalizers.Strip: {"strip_left": True, "strip_right": True},
    pre_tokenizers.ByteLevel: _BYTE_LEVEL,
    pre_tokenizers.Digits: {"individual_digits": False},
    pre_tokenizers.Metaspace: {"replacement": "▁"},
    pre_tokenizers.Punctuation: {"behavior": "isolated"},
    pre_tokenizers.Split: {"invert": False},
    processors.ByteLevel: _BYTE_LEVEL,
    processors.RobertaProcessing: _BYTE_LEVEL,
    processors.TemplateProcessing: {"single": "$0", "pair": "$A:0 $B:1", "special_tokens": ()},
}
_ARGUMENT_NAMES = {
    "cls": "cls_token",
    "start": "left",
    "stop": "right",
    "strip_left": "left",
    "strip_right": "right",
}
# The reference's constructors of these pass over keywords that they do not know.
_LENIENT = ("BPE", "ByteLevel", "WordPiece")
_BEHAVIORS = {
    "".join("_" * c.isupper() + c.lower() for c in name)[1:]: name
    for name in get_args(pre_tokenizers.Behavior)
}


class Regex:
    """A pattern in Oniguruma's syntax, for `Split` and `Replace`, where a str is a literal."""

    def __init__(self, pattern: str) -> None:
        from isotok.engine.steps.stages import Stages

        self.pattern = arguments.text("pattern", pattern)
        Stages(normalizers.Replace(Pattern(self.pattern, True), ""))  # raises if it is not valid

    def __repr__(self) -> str:
        return f"Regex({self.pattern!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(type(self), self.pattern)

    @classmethod
    def _restore(cls, pattern: str) -> Regex:
        return cls(pattern)


def parameters(kind: type[Record]) -> dict[str, tuple[str, Any]]:
    """Each argument's field and default, by its name."""
    defaults = kind._defaults | _DEFAULTS.get(kind, {})
    return {
        _ARGUMENT_NAMES.get(field, field): (field, defaults.get(field, REQUIRED))
        for field in kind.__match_args__
    }


class LazySignature:
    """For `help` and notebooks. It is made on demand, as importing `inspect` is slow."""

    def __get__(self, stage: object, owner: Any) -> Any:
        from inspect import Parameter, Signature

        return Signature(
            [
                Parameter(
                    name,
                    Parameter.POSITIONAL_OR_KEYWORD,
                    default=Parameter.empty if default is REQUIRED else default,
                )
                for name, (_, default) in parameters(owner._kind).items()
            ]
        )


def make_record(kind: type[Record], args: tuple[Any, ...], named: dict[str, Any]) -> Record:
    """None stands for an argument's default."""
    known, name = parameters(kind), kind.__name__
    unknown = {key: value for key, value in named.items() if key not in known}
    if len(args) > len(known) or (unknown and name not in _LENIENT):
        given = f"`{min(unknown)}`" if unknown else f"{len(args)} arguments"
        raise TypeError(f"{name}({', '.join(known)}) does not take {given}")
    arguments.warn_of_unknown(unknown)
    values = dict(zip(known, args, strict=False))
    if twice := values.keys() & named.keys():
        raise TypeError(f"{name}() got two values for `{min(twice)}`")
    values |= named
    fields = {}
    for argument, (field, default) in known.items():
        value = default if values.get(argument) is None else values[argument]
        if value is REQUIRED:
            raise TypeError(f"{name}() needs `{argument}`")
        fields[field] = to_field(field, value)
    return kind(**_COMPLETIONS.get(kind, dict)(fields))


def attributes(kind: type[Record]) -> dict[str, str]:
    """The field that each stands for. A renamed one goes by both of its names."""
    fields = {name: field for name, (field, _) in parameters(kind).items()}
    fields |= {field: field for field in kind.__match_args__}
    return {name: field for name, field in fields.items() if field not in ("vocab", "merges")}


def to_field(field: str, value: Any) -> Any:
    if field in _CONVERSIONS:
        return _CONVERSIONS[field](value)
    return arguments.text(field, value) if isinstance(value, str) else value


def from_field(field: str, value: Any) -> Any:
    return value.lower() if field == "behavior" else value


def _pattern(value: Any) -> Any:
    if isinstance(value, Regex):
        return Pattern(value.pattern, True)
    if isinstance(value, Pattern):
        return value
    if (type(value).__module__, type(value).__name__) == ("tokenizers", "Regex"):
        import json

        holder = sys.modules["tokenizers"].normalizers.Replace(value, "")  # it has no getter
        return Pattern(json.loads(holder.__getstate__())["pattern"]["Regex"], True)
    if not isinstance(value, str):
        raise TypeError(f"`pattern` must be a str or a Regex, not {type(value).__name__}")
    return Pattern(arguments.text("pattern", value), False)


def _charsmap(value: Any) -> str:
    from binascii import b2a_base64

    if isinstance(value, (str, int)):
        raise TypeError(f"`precompiled_charsmap` must be bytes, not {type(value).__name__}")
    return b2a_base64(bytes(value), newline=False).decode()


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "behavior": lambda value: arguments.choice("behavior", value, _BEHAVIORS),
    "pair": read_template,
    "pattern": _pattern,
    "precompiled_charsmap": _charsmap,
    "single": read_template,
    "special_tokens": read_special_tokens,
}
# What a constructor does with several fields together.
_COMPLETIONS: dict[type, Callable[[dict[str, Any]], dict[str, Any]]] = {
    decoders.ByteLevel: lambda fields: _BYTE_LEVEL,  # no option has any effect on decoding
    models.BPE: complete_bpe,
    models.Unigram: complete_unigram,
    models.WordLevel: complete_word_level,
    models.WordPiece: complete_word_piece,
    processors.TemplateProcessing: checked_template,
}
