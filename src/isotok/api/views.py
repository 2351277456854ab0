"""What a tokenizer's stage getters return: live views, each class named after its stage."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, get_args

from isotok import pickles
from isotok.api.bindings import Binding, to_record
from isotok.api.model_tokens import Token, tokenize
from isotok.arguments import choice, flag, text, unsigned
from isotok.encoding.encoding import Encoding, from_layout, layout_of
from isotok.encoding.processing import count_special_tokens, process
from isotok.engine.models.model import Model
from isotok.engine.steps.stages import Stages
from isotok.old_pickles import old_names
from isotok.spec import Record, pre_tokenizers, processors

_BEHAVIORS = {
    re.sub("(?<=.)(?=[A-Z])", "_", name).lower(): name for name in get_args(pre_tokenizers.Behavior)
}
_ALIASES = {"left": "strip_left", "right": "strip_right"}
_HIDDEN = ("vocab", "merges")
__getattr__ = old_names(__name__)


def view(binding: Binding, path: tuple[int, ...] = ()) -> Any:
    """A view of the bound stage, or of the step at `path` in its nested Sequences."""
    record = _descend(binding.record, path)
    return (
        None
        if record is None
        else _view_class(binding.section, type(record).__name__)(binding, path)
    )


@cache
def _view_class(section: str, name: str) -> type[StageView]:
    bases = (SequenceView, _VIEWS[section]) if name == "Sequence" else (_VIEWS[section],)
    return type(name, bases, {"__module__": __name__, "__slots__": ()})


def _steps(sequence: Record) -> tuple[Any, ...]:
    steps: tuple[Any, ...] = getattr(sequence, sequence.__match_args__[0])
    return steps


def _descend(record: Any, path: tuple[int, ...]) -> Any:
    for index in path:
        record = _steps(record)[index]
    return record


def _changed(record: Any, path: tuple[int, ...], change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(record)
    steps = list(_steps(record))
    steps[path[0]] = _changed(steps[path[0]], path[1:], change)
    return type(record)(tuple(steps))


def _with_field(record: Any, name: str, value: Any) -> Any:
    if name == "behavior":
        value = choice(name, value, _BEHAVIORS)
    elif name in ("single", "pair"):
        value = tuple(map(_parse_piece, value.split(" ") if isinstance(value, str) else value))
    elif isinstance(value, str):
        value = text(name, value)
    return record.replace(**{name: value})


def _parse_piece(piece: str) -> Record:
    match = re.fullmatch(r"(?:\$([ABab]|[0-9]*)|([^$:][^:]*|))(?::([0-9]+))?", piece)
    if match is None:
        raise ValueError(f'Cannot build Piece from string "{piece}"')
    sequence, token, type_id = match.groups()
    if token is not None:
        return processors.SpecialTokenPiece(token, int(type_id or 0))
    type_id = type_id or (sequence if sequence.isdigit() else "0")
    return processors.SequencePiece("B" if sequence in ("B", "b") else "A", int(type_id))


class StageView:
    """Its attributes are the fields of the stage. Setting one changes the tokenizer."""

    __slots__ = ("_binding", "_path")
    _binding: Binding
    _path: tuple[int, ...]

    def __init__(self, binding: Binding, path: tuple[int, ...]) -> None:
        object.__setattr__(self, "_binding", binding)
        object.__setattr__(self, "_path", path)

    @property
    def _record(self) -> Any:
        return _descend(self._binding.record, self._path)

    def _field(self, name: str) -> str:
        field = _ALIASES.get(name, name)
        if field in _HIDDEN or field not in self._record.__match_args__:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return field

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._record, self._field(name))
        return value.lower() if name == "behavior" else value

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._field(name)
        self._edit((), lambda record: _with_field(record, field, value))

    def _edit(self, path: tuple[int, ...], change: Callable[[Any], Any]) -> None:
        self._binding.edit(lambda record: _changed(record, self._path + path, change))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(n for n in self._record.__match_args__ if n not in _HIDDEN)]

    def __getstate__(self) -> bytes:
        """The stage as JSON, which the reference's `__setstate__` takes."""
        from isotok.spec.writing import write_stage

        return write_stage(self._record).encode()

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(StageView, self._binding.section, self._record)

    @staticmethod
    def _restore(section: str, record: Record) -> Any:
        return view(Binding(section, record))

    def __repr__(self) -> str:
        return repr(self._record)


class SequenceView(StageView):
    __slots__ = ()

    def __len__(self) -> int:
        return len(_steps(self._record))

    def __getitem__(self, index: int) -> Any:
        return view(self._binding, (*self._path, range(len(self))[index]))

    def __setitem__(self, index: int, step: Any) -> None:
        record = to_record(self._binding.section, step)
        self._edit((range(len(self))[index],), lambda _: record)

    def __bool__(self) -> bool:
        """The reference gives a length only to a Sequence of normalizers."""
        return self._binding.section != "normalizer" or len(self) > 0


@lru_cache(maxsize=16)
def _compile(normalizer: Any, pre_tokenizer: Any) -> Stages:
    return Stages(normalizer, pre_tokenizer)


class NormalizerView(StageView):
    __slots__ = ()

    def normalize_str(self, sequence: str) -> str:
        return _compile(self._record, None).normalize(text("sequence", sequence))


class PreTokenizerView(StageView):
    __slots__ = ()

    def pre_tokenize_str(self, sequence: str) -> list[tuple[str, tuple[int, int]]]:
        return _compile(None, self._record).pre_tokenize(text("sequence", sequence))


class PostProcessorView(StageView):
    __slots__ = ()

    def num_special_tokens_to_add(self, is_pair: bool) -> int:
        return count_special_tokens(self._record, flag("is_pair", is_pair))

    def process(
        self, encoding: Encoding, pair: Encoding | None = None, add_special_tokens: bool = True
    ) -> Encoding:
        layouts = [layout_of(each) for each in ([encoding] if pair is None else [encoding, pair])]
        return from_layout(
            process(self._record, layouts, flag("add_special_tokens", add_special_tokens))
        )


class DecoderView(StageView):
    __slots__ = ()

    def decode(self, tokens: list[str]) -> str:
        from isotok.decoding.chain import decode_tokens

        if isinstance(tokens, str):
            raise TypeError("`tokens` must be a list of str, not one str")
        return decode_tokens(self._record, [text("token", token) for token in tokens])


class ModelView(StageView):
    __slots__ = ()

    @property
    def _model(self) -> Model:
        return self._binding.model or self._binding.compiled_model()

    def tokenize(self, sequence: str) -> list[Token]:
        return tokenize(self._binding.model or self._model, sequence)

    def token_to_id(self, token: str) -> int | None:
        return self._model.token_to_id(text("token", token))

    def id_to_token(self, id: int) -> str | None:
        return self._model.id_to_token(unsigned("id", id, 32))

    def save(
        self, folder: str | os.PathLike[str], prefix: str | None = None, name: str | None = None
    ) -> list[str]:
        """Writes the model's own files, such as vocab.json. `name` is the old word for `prefix`."""
        from isotok.api.files import save_model

        return save_model(self._record, folder, name if prefix is None else prefix)

    def get_trainer(self) -> Any:
        from isotok.training.trainers import default_trainer

        return default_trainer(self._record)


_VIEWS = {
    "normalizer": NormalizerView,
    "pre_tokenizer": PreTokenizerView,
    "post_processor": PostProcessorView,
    "decoder": DecoderView,
    "model": ModelView,
}
