# cython: annotation_typing=False
"""The tokenizer: the reference's inference API, as a thin holder of one immutable state."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.api.configurable import Configurable
from cython.cimports.isotok.api.plan import State
from cython.cimports.isotok.api.rows import encode_one, encode_rows, plain_text

from isotok import pickles
from isotok.api import rows
from isotok.api.assembly import Assembly
from isotok.api.plan import BYTE_OFFSETS, CHAR_OFFSETS, NO_DETAIL
from isotok.encoding.encoding import from_layout, layout_of
from isotok.engine.pipeline import MATCH_NONE
from isotok.errors import SpecError
from isotok.results.lists import unpack_ids
from isotok.spec import Spec, parse_spec, read_spec

if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine, Iterable, Sequence
    from typing import Literal, NoReturn, Self

    from isotok.api.arrays import Flat
    from isotok.decoding.detokenizer import Detokenizer
    from isotok.encoding.encoding import Encoding

    Input = str | Sequence[str]
    Batch = Iterable[Input | Sequence[Input]]
    TruncationOption = int | dict[str, Any] | None
    PaddingOption = Literal[False] | dict[str, Any] | None


class Tokenizer(Configurable):
    """Turns text into ids and back, exactly as `tokenizers.Tokenizer` does.

    Threads may share one. Each call reads the state once, and each setter replaces it whole.
    The keywords `truncation`, `padding` and `encode_special_tokens` override it for one call.
    """

    def __init__(self, model: Any) -> None:
        """Takes a model, a whole Spec, or another Tokenizer whose tables it will share."""
        if isinstance(model, Tokenizer):
            self.state = cython.cast(Tokenizer, model).current()
            return
        if not isinstance(model, Spec):
            from isotok.api.bindings import to_record

            model = Spec(to_record("model", model))
        assembly = Assembly.compile(model)
        self.state = State(assembly, model.truncation, model.padding, False)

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
        plan = self.current().plan(
            add_special_tokens, truncation, padding, encode_special_tokens, 0
        )
        return encode_one(plan, sequence, pair, is_pretokenized)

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
        plan = self.current().plan(
            add_special_tokens, truncation, padding, encode_special_tokens, 0
        )
        return encode_rows(plan, input, is_pretokenized)

    def encode_batch_fast(
        self,
        input: Batch,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> list[Encoding]:
        """As in the reference, tokens, offsets and words are blank. Here that saves no time."""
        plan = self._plan(add_special_tokens, NO_DETAIL, **overrides)
        return encode_rows(plan, input, is_pretokenized)

    def encode_batch_flat(
        self,
        texts: Batch,
        add_special_tokens: bool = True,
        *,
        is_pretokenized: bool = False,
        **overrides: Any,
    ) -> Flat:
        """Returns the ids of `encode_batch` back to back, and the n + 1 row starts, as arrays.

        `texts` may be an Arrow array of strings, which is read in place.
        """
        from isotok.api.arrays import encode_arrays

        plan = self._plan(add_special_tokens, CHAR_OFFSETS, **overrides)
        return encode_arrays(plan, texts, is_pretokenized)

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
        plan = self.current().plan(
            add_special_tokens, truncation, padding, encode_special_tokens, 0
        )
        return rows.count_tokens(plan, text)

    def encode_ordinary(self, text: str) -> list[int]:
        """The ids of the text alone: no added token is matched, and nothing is added or cut."""
        plan = self.current().plan(False, None, None, None, 0)
        return unpack_ids(plan.pipeline.encode(plain_text(text), MATCH_NONE, plan.new_seed()))

    def post_process(
        self, encoding: Encoding, pair: Encoding | None = None, add_special_tokens: bool = True
    ) -> Encoding:
        """Truncates, adds special tokens and pads."""
        from isotok.encoding.sources import post_process

        layouts = [layout_of(each) for each in ([encoding] if pair is None else [encoding, pair])]
        return from_layout(post_process(self._plan(add_special_tokens, CHAR_OFFSETS), layouts))

    def async_encode(
        self,
        sequence: Input,
        pair: Input | None = None,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> Coroutine[Any, Any, Encoding]:
        """`encode` on another thread. As in the reference, its offsets count bytes."""
        plan = self._plan(add_special_tokens, BYTE_OFFSETS, **overrides)
        return _in_thread(rows.encode_one, plan, sequence, pair, is_pretokenized)

    def async_encode_batch(
        self,
        input: Batch,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> Coroutine[Any, Any, list[Encoding]]:
        plan = self._plan(add_special_tokens, CHAR_OFFSETS, **overrides)
        return _in_thread(rows.encode_rows, plan, rows.batch_items(input), is_pretokenized)

    def async_encode_batch_fast(
        self,
        input: Batch,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
        **overrides: Any,
    ) -> Coroutine[Any, Any, list[Encoding]]:
        plan = self._plan(add_special_tokens, NO_DETAIL, **overrides)
        return _in_thread(rows.encode_rows, plan, rows.batch_items(input), is_pretokenized)

    def decode(self, ids: Iterable[int], skip_special_tokens: bool = True) -> str:
        return self.detokenizer().decode(ids, skip_special_tokens)

    def decode_batch(
        self, sequences: Iterable[Iterable[int]], skip_special_tokens: bool = True
    ) -> list[str]:
        return self.detokenizer().decode_batch(sequences, skip_special_tokens)

    def async_decode_batch(
        self, sequences: Iterable[Iterable[int]], skip_special_tokens: bool = True
    ) -> Coroutine[Any, Any, list[str]]:
        decode_batch = self.detokenizer().decode_batch
        return _in_thread(decode_batch, rows.batch_items(sequences), skip_special_tokens)

    def token_bytes(self, id: int) -> bytes:
        """The bytes that a token adds in the middle of a text."""
        return self.detokenizer().token_bytes(id)

    def vocab_bytes(self) -> list[bytes]:
        """`token_bytes` for every id."""
        return self.detokenizer().vocab_bytes()

    def token_label(self, id: int) -> str:
        """A readable string that no other id has."""
        return self.detokenizer().token_label(id)

    def to_spec(self) -> Spec:
        return _whole_spec(self.current())

    def to_str(self, pretty: bool = False) -> str:
        return b"".join(_written(self.current(), pretty)).decode()

    def save(self, path: str | os.PathLike[str], pretty: bool = True) -> None:
        """Writes tokenizer.json. If that fails, an existing file is left as it was."""
        from isotok.api.files import write_whole

        write_whole(path, _written(self.current(), pretty))

    def train(self, files: Any, trainer: Any = None) -> NoReturn:
        refuse_training()

    def train_from_iterator(
        self, iterator: Any, trainer: Any = None, length: Any = None
    ) -> NoReturn:
        refuse_training()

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

    def _plan(
        self,
        add_special_tokens: bool,
        detail: int,
        *,
        truncation: TruncationOption = None,
        padding: PaddingOption = None,
        encode_special_tokens: bool | None = None,
    ) -> Any:
        state = self.current()
        return state.plan(add_special_tokens, truncation, padding, encode_special_tokens, detail)

    def detokenizer(self) -> Detokenizer:
        state = self.current()
        if state.detokenizer is None:
            state.detokenizer = state.assembly.detokenizer()
        return state.detokenizer


def _whole_spec(state: State) -> Spec:
    tokens = state.assembly.added.tokens
    return state.assembly.spec.replace(
        added_tokens=tuple([tokens[token_id] for token_id in sorted(tokens)]),
        truncation=state.truncation,
        padding=state.padding,
    )


def _written(state: State, pretty: bool) -> list[bytes]:
    from isotok.spec.writing import write_spec

    return write_spec(_whole_spec(state), sorted(state.assembly.added.tokens), pretty)


def _in_thread(function: Callable[..., Any], *args: Any) -> Coroutine[Any, Any, Any]:
    import asyncio

    return asyncio.to_thread(function, *args)


def refuse_training() -> NoReturn:
    raise NotImplementedError(
        "isotok does not train: train with `tokenizers`, save, and load the file with from_file"
    )
