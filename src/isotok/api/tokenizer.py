# cython: annotation_typing=False, binding=False, embedsignature=True, embedsignature.format=clinic
"""The tokenizer: the reference's inference API, as a thin holder of one immutable state."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.api.added_token import from_record
from cython.cimports.isotok.api.rows import count_tokens, encode_one, encode_rows, plain_text
from cython.cimports.isotok.api.state import State
from cython.cimports.isotok.encoding.options import is_on
from cython.cimports.isotok.encoding.settings import (
    BYTE_OFFSETS,
    CHAR_OFFSETS,
    NO_DETAIL,
    CallSettings,
)

from isotok import pickles
from isotok.api import rows
from isotok.api.added_token import to_records
from isotok.api.assembly import Assembly
from isotok.arguments import warn_of_unknown
from isotok.encoding import options
from isotok.encoding.encoding import from_layout, layout_of
from isotok.engine.pipeline import MATCH_NONE
from isotok.errors import SpecError
from isotok.results.lists import unpack_ids
from isotok.spec import Spec, parse_spec, read_spec

if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine, Iterable, Sequence
    from typing import Literal, Self

    from isotok.api.added_token import AddedToken
    from isotok.api.arrays import Arrays
    from isotok.api.chunks import Chunk
    from isotok.encoding.encoding import Encoding

    Input = str | Sequence[str]
    Batch = Iterable[Input | Sequence[Input]]
    TruncationOption = int | dict[str, Any] | None
    PaddingOption = Literal[False] | dict[str, Any] | None


def _stage_property(section: str) -> Any:
    def read(tokenizer: Any) -> Any:
        return cython.cast(Tokenizer, tokenizer, typecheck=True).stage(section)

    def assign(tokenizer: Any, stage: Any) -> None:
        from isotok.api.stages import bindings

        bindings.assign(tokenizer, section, stage)

    return property(read, assign)


class Tokenizer:
    """Turns text into ids and back, exactly as `tokenizers.Tokenizer` does.

    Threads may share one. Each call reads the state once, and each setter replaces it whole.
    The keywords `truncation`, `padding` and `encode_special_tokens` override it for one call.
    """

    normalizer = _stage_property("normalizer")
    pre_tokenizer = _stage_property("pre_tokenizer")
    model = _stage_property("model")
    post_processor = _stage_property("post_processor")
    decoder = _stage_property("decoder")

    def __cinit__(self) -> None:
        self._views: dict[str, tuple[Spec, Any, Any]] = {}

    def __init__(self, model: Any) -> None:
        """Takes a model, a Spec, or a Tokenizer of either library. isotok's shares its tables."""
        if isinstance(model, Tokenizer):
            state = cython.cast(Tokenizer, model).current()
        elif isinstance(model, Spec):
            state = State(Assembly.compile(model), model.truncation, model.padding, False)
        else:
            from isotok.api.stages.starting import spec_of, take_over

            Tokenizer.__init__(self, spec_of(model))
            take_over(self, model)
            return
        with cython.critical_section(self):
            self.state: State = state

    @classmethod
    def from_spec(cls, spec: Spec, source: str = "") -> Self:
        """`source` names the file in errors. Like pickle, this skips a subclass's `__init__`."""
        tokenizer = cls.__new__(cls)
        try:
            Tokenizer.__init__(tokenizer, spec)
        except SpecError as error:
            raise SpecError(error.path, error.cause, error.source or source) from None
        return tokenizer

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        return cls.from_spec(read_spec(path), os.fspath(path))

    @classmethod
    def from_str(cls, json: str) -> Self:
        return cls.from_spec(parse_spec(json))

    @classmethod
    def from_buffer(cls, buffer: bytes | bytearray | memoryview) -> Self:
        return cls.from_spec(
            parse_spec(buffer if type(buffer) is bytes else bytes(memoryview(buffer)))
        )

    @classmethod
    def from_pretrained(
        cls, identifier: str, revision: str = "main", token: str | None = None
    ) -> Self:
        """Loads the tokenizer.json of a model on the Hugging Face Hub."""
        from isotok.hub import download_file

        return cls.from_file(
            download_file(identifier, "tokenizer.json", revision=revision, token=token)
        )

    def encode(
        self,
        sequence: Input,
        pair: Input | None = None,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        *,
        truncation: TruncationOption = None,
        padding: PaddingOption = None,
        encode_special_tokens: bool | None = None,
    ) -> Encoding:
        """Encodes a text or a pair. With `is_pretokenized`, each is a list of words."""
        settings = self.settings(add_special_tokens, truncation, padding, encode_special_tokens, 0)
        return encode_one(settings, sequence, pair, is_on("is_pretokenized", is_pretokenized))

    def encode_batch(
        self,
        input: Batch,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        *,
        truncation: TruncationOption = None,
        padding: PaddingOption = None,
        encode_special_tokens: bool | None = None,
    ) -> list[Encoding]:
        """Encodes texts or pairs on all cores, and pads them together."""
        settings = self.settings(add_special_tokens, truncation, padding, encode_special_tokens, 0)
        return encode_rows(settings, input, is_on("is_pretokenized", is_pretokenized))

    def encode_batch_fast(
        self,
        input: Batch,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> list[Encoding]:
        """As in the reference, tokens, offsets and words are blank. Here that saves no time."""
        settings = self._settings(add_special_tokens, NO_DETAIL, **overrides)
        return encode_rows(settings, input, is_on("is_pretokenized", is_pretokenized))

    def encode_batch_flat(
        self,
        texts: Batch,
        add_special_tokens: bool = True,
        *,
        is_pretokenized: bool = False,
        offsets: bool = False,
        word_ids: bool = False,
        **overrides: Any,
    ) -> Arrays:
        """Returns the ids of `encode_batch` back to back, and the n + 1 row starts, as arrays.

        The arrays of `offsets` and `word_ids` follow if they are asked for. `texts` may be an
        Arrow array of strings, which is read in place.
        """
        from isotok.api.arrays import encode_arrays

        settings = self._settings(add_special_tokens, **overrides)
        details = is_on("offsets", offsets), is_on("word_ids", word_ids)
        return encode_arrays(settings, texts, is_on("is_pretokenized", is_pretokenized), *details)

    def count(
        self,
        text: str,
        add_special_tokens: bool = True,
        *,
        truncation: TruncationOption = None,
        padding: PaddingOption = None,
        encode_special_tokens: bool | None = None,
    ) -> int:
        """The length of `encode(text)` with the same keywords."""
        settings = self.settings(add_special_tokens, truncation, padding, encode_special_tokens, 0)
        return count_tokens(settings, text)

    def chunk(self, text: str, max_tokens: int, overlap: int = 0, **options: Any) -> list[Chunk]:
        """Cuts a text at natural breaks, into parts of at most `max_tokens` when encoded alone."""
        return self.chunk_batch([text], max_tokens, overlap, **options)[0]

    def chunk_batch(
        self,
        texts: Iterable[str],
        max_tokens: int,
        overlap: int = 0,
        *,
        add_special_tokens: bool = True,
        encode_special_tokens: bool | None = None,
    ) -> list[list[Chunk]]:
        settings = self.settings(add_special_tokens, False, False, encode_special_tokens, 0)
        return _chunking()(settings, rows.batch_items(texts), max_tokens, overlap)

    def encode_ordinary(self, text: str) -> list[int]:
        """The ids of the text alone: no added token is matched, and nothing is added or cut."""
        settings = self.current().own_settings(False)
        ids = settings.pipeline.encode(plain_text(text), MATCH_NONE, settings.new_seed())
        return unpack_ids(ids)

    def post_process(
        self, encoding: Encoding, pair: Encoding | None = None, add_special_tokens: bool = True
    ) -> Encoding:
        """Truncates, adds special tokens and pads."""
        layouts = [layout_of(each) for each in ([encoding] if pair is None else [encoding, pair])]
        return from_layout(self._settings(add_special_tokens).post_process(layouts))

    def async_encode(
        self,
        sequence: Input,
        pair: Input | None = None,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> Coroutine[Any, Any, Encoding]:
        """`encode` on another thread. As in the reference, its offsets count bytes."""
        settings = self._settings(add_special_tokens, BYTE_OFFSETS, **overrides)
        return _in_thread(
            rows.encode_one, settings, sequence, pair, is_on("is_pretokenized", is_pretokenized)
        )

    def async_encode_batch(
        self,
        input: Batch,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> Coroutine[Any, Any, list[Encoding]]:
        settings = self._settings(add_special_tokens, **overrides)
        return _in_thread(
            rows.encode_rows,
            settings,
            rows.batch_items(input),
            is_on("is_pretokenized", is_pretokenized),
        )

    def async_encode_batch_fast(
        self,
        input: Batch,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> Coroutine[Any, Any, list[Encoding]]:
        settings = self._settings(add_special_tokens, NO_DETAIL, **overrides)
        return _in_thread(
            rows.encode_rows,
            settings,
            rows.batch_items(input),
            is_on("is_pretokenized", is_pretokenized),
        )

    def decode(self, ids: Iterable[int], skip_special_tokens: bool = True) -> str:
        state, skips = self.current(), is_on("skip_special_tokens", skip_special_tokens)
        text = state.assembly.decode_without_table(ids, skips) if state.decoding is None else None
        return state.detokenizer().decode(ids, skips) if text is None else text

    def decode_batch(
        self, sequences: Iterable[Iterable[int]], skip_special_tokens: bool = True
    ) -> list[str]:
        skips = is_on("skip_special_tokens", skip_special_tokens)
        return self.current().detokenizer().decode_batch(sequences, skips)

    def async_decode_batch(
        self, sequences: Iterable[Iterable[int]], skip_special_tokens: bool = True
    ) -> Coroutine[Any, Any, list[str]]:
        return _in_thread(
            Tokenizer(self).decode_batch, rows.batch_items(sequences), skip_special_tokens
        )

    def token_bytes(self, id: int) -> bytes:
        """The bytes that a token adds in the middle of a text."""
        return self.current().detokenizer().token_bytes(id)

    def vocab_bytes(self) -> list[bytes]:
        """`token_bytes` for every id."""
        return self.current().detokenizer().vocab_bytes()

    def token_label(self, id: int) -> str:
        """A readable string that no other id has."""
        return self.current().detokenizer().token_label(id)

    def token_to_id(self, token: str) -> int | None:
        return self.current().token_to_id(plain_text(token))

    def id_to_token(self, id: int) -> str | None:
        return self.current().id_to_token(id)

    def get_vocab(self, with_added_tokens: bool = True) -> dict[str, int]:
        state = self.current()
        added = state.added_ids if is_on("with_added_tokens", with_added_tokens) else {}
        return state.vocabulary.as_dict() | added

    def get_vocab_size(self, with_added_tokens: bool = True) -> int:
        state = self.current()
        is_whole = is_on("with_added_tokens", with_added_tokens)
        return state.assembly.size if is_whole else len(state.vocabulary)

    def get_added_tokens_decoder(self) -> dict[int, AddedToken]:
        tokens = self.current().added_tokens
        return {token_id: from_record(tokens[token_id]) for token_id in sorted(tokens)}

    def add_tokens(self, tokens: Iterable[Any]) -> int:
        """Takes strings and AddedTokens, and returns how many were new or changed."""
        return self._add(to_records(tokens, special=False))

    def add_special_tokens(self, tokens: Iterable[Any]) -> int:
        """Like `add_tokens`, for tokens that decoding skips."""
        return self._add(to_records(tokens, special=True))

    def num_special_tokens_to_add(self, is_pair: bool) -> int:
        return self.current().assembly.encoder.processor.special_counts[is_on("is_pair", is_pair)]

    @property
    def truncation(self) -> dict[str, Any] | None:
        return options.truncation_keywords(self.current().truncation)

    def enable_truncation(
        self,
        max_length: int,
        stride: int = 0,
        strategy: str = "longest_first",
        direction: str = "right",
        **unknown: Any,
    ) -> None:
        warn_of_unknown(unknown)
        truncation = options.make_truncation(max_length, stride, strategy, direction)
        options.check_truncation(truncation, Tokenizer.num_special_tokens_to_add(self, False))
        self.update("truncation", truncation)

    def no_truncation(self) -> None:
        self.update("truncation", None)

    @property
    def padding(self) -> dict[str, Any] | None:
        return options.padding_keywords(self.current().padding)

    def enable_padding(
        self,
        direction: str = "right",
        pad_id: int | None = None,
        pad_type_id: int = 0,
        pad_token: str | None = None,
        length: int | None = None,
        pad_to_multiple_of: int | None = None,
        **unknown: Any,
    ) -> None:
        """The pad is a ModelTokenizer's own by default, or else the id 0 and "[PAD]"."""
        length = unknown.pop("max_length", length)  # its older name
        warn_of_unknown(unknown)
        pad_id, pad_token = self._choose_pad(pad_id, pad_token)
        fields = (direction, pad_id, pad_type_id, pad_token, length, pad_to_multiple_of)
        self.update("padding", options.make_padding(*fields))

    def no_padding(self) -> None:
        self.update("padding", None)

    @property
    def encode_special_tokens(self) -> bool:
        """Whether a special token that is spelled out in a text stays text."""
        return self.current().encode_special_tokens

    @encode_special_tokens.setter
    def encode_special_tokens(self, value: object) -> None:
        self.update("encode_special_tokens", is_on("encode_special_tokens", value))

    def to_spec(self) -> Spec:
        return self.current().to_spec()

    def to_str(self, pretty: bool = False) -> str:
        return self.current().to_str(is_on("pretty", pretty))

    def save(self, path: str | os.PathLike[str], pretty: bool = True) -> None:
        """Writes tokenizer.json. If that fails, an existing file is left as it was."""
        self.current().save(path, is_on("pretty", pretty))

    def train(self, files: Any, trainer: Any = None) -> None:
        from isotok.training.run import train_from_files

        train_from_files(self, files, trainer)

    def train_from_iterator(self, iterator: Any, trainer: Any = None, length: Any = None) -> None:
        from isotok.training.run import train_from_texts

        train_from_texts(self, iterator, trainer, length)

    def __reduce__(self) -> tuple[Any, ...]:
        """Also serves copy and deepcopy, which share the state and keep a subclass's attributes."""
        return *pickles.reduced(type(self), self.current()), self.__getstate__()

    @classmethod
    def _restore(cls, state: State) -> Self:
        tokenizer = cls.__new__(cls)
        cython.cast(Tokenizer, tokenizer).state = state
        return tokenizer

    def __repr__(self) -> str:
        return type(self).__name__ + repr(self.to_spec()).removeprefix("Spec")

    def _choose_pad(self, pad_id: int | None, token: str | None) -> tuple[int | None, str | None]:
        """A subclass that knows a pad token fills in what the caller has left out."""
        return pad_id, token

    def _settings(
        self,
        add_special_tokens: bool,
        detail: int = CHAR_OFFSETS,
        *,
        truncation: TruncationOption = None,
        padding: PaddingOption = None,
        encode_special_tokens: bool | None = None,
    ) -> CallSettings:
        return self.settings(add_special_tokens, truncation, padding, encode_special_tokens, detail)

    @property
    def _state(self) -> State:
        return self.current()

    def _add(self, records: list[Any]) -> int:
        while True:
            state = self.current()
            assembly, changed = state.assembly.with_tokens(records)
            if not changed or self.swap(state, state.replace(assembly=assembly)):
                return changed

    def _set_stage(self, section: str, record: Any, in_place: bool) -> Assembly:
        return self._change(lambda assembly: assembly.with_stage(section, record, in_place))

    def _change(self, change: Callable[[Assembly], Assembly]) -> Assembly:
        while True:
            state = self.current()
            assembly = change(state.assembly)
            if self.swap(state, state.replace(assembly=assembly)):
                return assembly

    def current(self) -> State:
        with cython.critical_section(self):
            state = self.state
        if state is None:
            raise TypeError("this Tokenizer has no model: its __init__ was not called")
        return state

    def swap(self, old: State, new: State) -> bool:
        """Fails if another thread has replaced `old`. The caller then tries again."""
        with cython.critical_section(self):
            if self.state is not old:
                return False
            self.state = new
        return True

    def update(self, name: str, value: Any) -> int:
        while True:
            state = self.current()
            if getattr(state, name) == value or self.swap(state, state.replace(**{name: value})):
                return 0

    def settings(
        self, add: Any, truncation: Any, padding: Any, special: Any, detail: int
    ) -> CallSettings:
        if isinstance(padding, dict):
            pad_id, token = self._choose_pad(padding.get("pad_id"), padding.get("pad_token"))
            padding = {**padding, "pad_id": pad_id, "pad_token": token}
        adds = is_on("add_special_tokens", add)
        return self.current().settings(adds, truncation, padding, special, detail)

    def stage(self, section: str) -> Any:
        known = self._views.get(section)
        if known is not None and known[0] is self.current().stages:
            return known[1]
        from isotok.api.stages import bindings

        return bindings.stage_of(self, section)


@cache
def _chunking() -> Callable[..., list[list[Chunk]]]:
    """An import in each call would take longer than a short text does."""
    from isotok.api.chunks import chunk_texts

    return chunk_texts


def _in_thread(function: Callable[..., Any], *args: Any) -> Coroutine[Any, Any, Any]:
    import asyncio

    return asyncio.to_thread(function, *args)
