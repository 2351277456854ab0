"""The base class of each section, with its methods."""

from __future__ import annotations

import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar

from isotok import arguments, spec
from isotok.api.model_lookups import ModelLookups
from isotok.api.stages.stage import Stage, editing, refuse_sampling
from isotok.api.stages.vocabularies import read_vocab, read_vocab_and_merges, read_word_list
from isotok.encoding.encoding import Encoding, from_layout, layout_of
from isotok.encoding.processing import count_special_tokens, process
from isotok.engine.models import compile_model
from isotok.engine.steps.stages import Stages
from isotok.native.alphabet import STAND_INS
from isotok.spec import models, pre_tokenizers

if TYPE_CHECKING:
    from isotok.engine.models.model import Model as CompiledModel


@lru_cache(maxsize=16)
def _compile(normalizer: Any, pre_tokenizer: Any) -> Stages:
    return Stages(normalizer, pre_tokenizer)


@cache
def _token_decoder() -> Any:
    """Only decoding needs its modules, and an import in each call would take longer than it."""
    from isotok.decoding.chain import decode_tokens

    return decode_tokens


def byte_alphabet() -> list[str]:
    """The 256 characters that ByteLevel writes for bytes."""
    return list(STAND_INS)


def _from_file(cls: type[Model], *args: Any, **named: Any) -> Model:
    """The same as the constructor, which takes paths too."""
    return cls(*args, **named)


def _file_methods(read: Any) -> dict[str, Any]:
    return {"read_file": staticmethod(read), "from_file": classmethod(_from_file)}


class Normalizer(Stage):
    _section, _records, _home = "normalizer", spec.Normalizer, "isotok.normalizers"

    def _check(self) -> None:
        if isinstance(self._record, spec.normalizers.Precompiled):
            _compile(self._record, None)

    def normalize_str(self, sequence: str) -> str:
        return _compile(self._record, None).normalize(arguments.text("sequence", sequence))


class PreTokenizer(Stage):
    _section, _records, _home = "pre_tokenizer", spec.PreTokenizer, "isotok.pre_tokenizers"
    _extras: ClassVar = {pre_tokenizers.ByteLevel: {"alphabet": staticmethod(byte_alphabet)}}

    def pre_tokenize_str(self, sequence: str) -> list[tuple[str, tuple[int, int]]]:
        return _compile(None, self._record).pre_tokenize(arguments.text("sequence", sequence))


class PostProcessor(Stage):
    _section, _records, _home = "post_processor", spec.Processor, "isotok.processors"

    def num_special_tokens_to_add(self, is_pair: bool) -> int:
        return count_special_tokens(self._record, arguments.flag("is_pair", is_pair))

    def process(
        self, encoding: Encoding, pair: Encoding | None = None, add_special_tokens: bool = True
    ) -> Encoding:
        layouts = [layout_of(each) for each in ([encoding] if pair is None else [encoding, pair])]
        adds = arguments.flag("add_special_tokens", add_special_tokens)
        return from_layout(process(self._record, layouts, adds))


class Decoder(Stage):
    _section, _records, _home = "decoder", spec.Decoder, "isotok.decoders"

    def decode(self, tokens: list[str]) -> str:
        text: str = _token_decoder()(self._record, tokens)
        return text


class Model(Stage, ModelLookups):
    _section, _records, _home = "model", spec.Model, "isotok.models"
    _extras: ClassVar = {
        models.BPE: _file_methods(read_vocab_and_merges),
        models.WordLevel: _file_methods(read_vocab),
        models.WordPiece: _file_methods(read_word_list),
    }

    def __init__(self, *args: Any, **named: Any) -> None:
        named.pop("cache_capacity", None)  # each thread's memo sizes itself
        if self._kind is models.Unigram:
            named.pop("nbest_size", None)  # which only sampling reads
            refuse_sampling(named.pop("alpha", args[3] if len(args) > 3 else None))
            args = args[:3]
        super().__init__(*args, **named)

    def _check(self) -> None:
        self._compile()

    def _compile(self) -> CompiledModel:
        record = self._record
        model = compile_model(record)
        with editing():
            if self._record is record:
                self._compiled = model
        return model

    def _spread(self, record: spec.Record) -> None:
        self._compiled = None
        super()._spread(record)

    def save(
        self, folder: str | os.PathLike[str], prefix: str | None = None, name: str | None = None
    ) -> list[str]:
        """Writes the model's own files, such as vocab.json. `name` is the old word for `prefix`."""
        from isotok.api.files import save_model

        return save_model(self._record, folder, name if prefix is None else prefix)

    def get_trainer(self) -> Any:
        from isotok.training.trainers import default_trainer

        return default_trainer(self._record)
