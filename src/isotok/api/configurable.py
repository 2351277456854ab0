# cython: annotation_typing=False
"""The half of Tokenizer that reads and changes its vocabulary, settings and stages."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cython.cimports.isotok.api.plan import State
from cython.cimports.isotok.api.rows import plain_text

from isotok.api import options

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from isotok.api.added_token import AddedToken
    from isotok.api.assembly import Assembly


class Configurable:
    """Holds one immutable state. A setter that loses a race to replace it tries again."""

    if TYPE_CHECKING:
        state: State
        bindings: Any

    def token_to_id(self, token: str) -> int | None:
        assembly, token = self.current().assembly, plain_text(token)
        found = assembly.added.ids.get(token)
        return assembly.model.token_to_id(token) if found is None else found

    def id_to_token(self, id: int) -> str | None:
        assembly = self.current().assembly
        if type(id) is not int or not 0 <= id <= 0xFFFFFFFF:
            id = options.unsigned("id", id, 32)
        return (assembly.added if id in assembly.added.tokens else assembly.model).id_to_token(id)

    def get_vocab(self, with_added_tokens: bool = True) -> dict[str, int]:
        assembly = self.current().assembly
        return assembly.model.vocab() | (assembly.added.ids if with_added_tokens else {})

    def get_vocab_size(self, with_added_tokens: bool = True) -> int:
        assembly = self.current().assembly
        return assembly.size if with_added_tokens else assembly.model.size

    def get_added_tokens_decoder(self) -> dict[int, AddedToken]:
        from isotok.api.added_token import from_record

        tokens = self.current().assembly.added.tokens
        return {token_id: from_record(tokens[token_id]) for token_id in sorted(tokens)}

    def add_tokens(self, tokens: Iterable[Any]) -> int:
        """Takes strings and AddedTokens, and returns how many were new or changed."""
        return self._add(tokens, special=False)

    def add_special_tokens(self, tokens: Iterable[Any]) -> int:
        """Like `add_tokens`, for tokens that decoding skips."""
        return self._add(tokens, special=True)

    def num_special_tokens_to_add(self, is_pair: bool) -> int:
        return self.current().assembly.special_counts[bool(is_pair)]

    @property
    def truncation(self) -> dict[str, Any] | None:
        truncation = self.current().truncation
        return None if truncation is None else options.truncation_keywords(truncation)

    def enable_truncation(
        self,
        max_length: int,
        stride: int = 0,
        strategy: str = "longest_first",
        direction: str = "right",
        **unknown: Any,
    ) -> None:
        options.warn_of_unknown(unknown)
        truncation = options.make_truncation(max_length, stride, strategy, direction)
        options.check_truncation(truncation, Configurable.num_special_tokens_to_add(self, False))
        self.update("truncation", truncation)

    def no_truncation(self) -> None:
        self.update("truncation", None)

    @property
    def padding(self) -> dict[str, Any] | None:
        padding = self.current().padding
        return None if padding is None else options.padding_keywords(padding)

    def enable_padding(
        self,
        direction: str = "right",
        pad_id: int = 0,
        pad_type_id: int = 0,
        pad_token: str = "[PAD]",
        length: int | None = None,
        pad_to_multiple_of: int | None = None,
        **unknown: Any,
    ) -> None:
        length = unknown.pop("max_length", length)  # its older name
        options.warn_of_unknown(unknown)
        settings = (direction, pad_id, pad_type_id, pad_token, length, pad_to_multiple_of)
        self.update("padding", options.make_padding(*settings))

    def no_padding(self) -> None:
        self.update("padding", None)

    @property
    def encode_special_tokens(self) -> bool:
        """Whether a special token that is spelled out in a text stays text."""
        return self.current().encode_special_tokens

    @encode_special_tokens.setter
    def encode_special_tokens(self, value: object) -> None:
        self.update("encode_special_tokens", options.flag("encode_special_tokens", value))

    @property
    def normalizer(self) -> Any:
        return self.stage("normalizer")

    @normalizer.setter
    def normalizer(self, stage: Any) -> None:
        self.stage_bindings().set(self, "normalizer", stage)

    @property
    def pre_tokenizer(self) -> Any:
        return self.stage("pre_tokenizer")

    @pre_tokenizer.setter
    def pre_tokenizer(self, stage: Any) -> None:
        self.stage_bindings().set(self, "pre_tokenizer", stage)

    @property
    def model(self) -> Any:
        return self.stage("model")

    @model.setter
    def model(self, stage: Any) -> None:
        self.stage_bindings().set(self, "model", stage)

    @property
    def post_processor(self) -> Any:
        return self.stage("post_processor")

    @post_processor.setter
    def post_processor(self, stage: Any) -> None:
        self.stage_bindings().set(self, "post_processor", stage)

    @property
    def decoder(self) -> Any:
        return self.stage("decoder")

    @decoder.setter
    def decoder(self, stage: Any) -> None:
        self.stage_bindings().set(self, "decoder", stage)

    @property
    def _state(self) -> State:
        return self.current()

    def _add(self, tokens: Iterable[Any], special: bool) -> int:
        from isotok.api.added_token import to_records

        records = to_records(tokens, special)
        while True:
            state = self.current()
            assembly, changed = state.assembly.with_tokens(records)
            if self.replace(state, state.replace(assembly=assembly)):
                return changed

    def _set_stage(self, section: str, record: Any, in_place: bool) -> Assembly:
        return self._change(lambda assembly: assembly.with_stage(section, record, in_place))

    def _change(self, change: Callable[[Assembly], Assembly]) -> Assembly:
        while True:
            state = self.current()
            assembly = change(state.assembly)
            if self.replace(state, state.replace(assembly=assembly)):
                return assembly

    def current(self) -> State:
        if self.state is None:
            raise TypeError("this Tokenizer has no model: its __init__ was not called")
        return self.state

    def replace(self, old: State, new: State) -> bool:
        """Fails if another thread was quicker. Nothing here lets go of the GIL."""
        if self.state is not old:
            return False
        self.state = new
        return True

    def update(self, name: str, value: Any) -> int:
        while True:
            state = self.current()
            if self.replace(state, state.replace(**{name: value})):
                return 0

    def stage_bindings(self) -> Any:
        if self.bindings is None:
            from isotok.api.bindings import Bindings

            bindings = Bindings(self)
            if self.bindings is None:  # another thread may have run in between
                self.bindings = bindings
        return self.bindings

    def stage(self, section: str) -> Any:
        from isotok.api.views import view

        return view(self.stage_bindings().get(self, section))
