"""All that a tokenizer is at one moment, and the settings that it makes of a call's keywords."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.encoding.options import is_on, whole_number
from cython.cimports.isotok.encoding.settings import CHAR_OFFSETS, CallSettings
from cython.cimports.isotok.native.ids import NO_TOKEN

from isotok import pickles
from isotok.encoding.options import call_padding, call_truncation
from isotok.engine.pipeline import MATCH_ALL, MATCH_NON_SPECIAL

if TYPE_CHECKING:
    from isotok.api.assembly import Assembly
    from isotok.decoding.detokenizer import Detokenizer
    from isotok.spec import Padding, Spec, Truncation

MAX_KNOWN_SETTINGS = 256
NO_KEY = object()


class State:
    """Immutable: a setter replaces it whole. What it makes on first use is stored only once."""

    if TYPE_CHECKING:
        decoding: Detokenizer | None
        framed: CallSettings | None
        bare: CallSettings | None

    def __init__(
        self,
        assembly: Assembly,
        truncation: Truncation | None,
        padding: Padding | None,
        encode_special_tokens: bool,
    ) -> None:
        self.assembly = assembly
        self.truncation = truncation
        self.padding = padding
        self.encode_special_tokens = encode_special_tokens
        self.known_settings: dict[Any, CallSettings] = {}
        # The calls that take under 100 ns have no time to look these up in the assembly.
        self.stages = assembly.spec
        self.vocabulary = assembly.spec.model.packed_vocab()
        self.added_ids, self.added_tokens = assembly.added.ids, assembly.added.tokens
        self.keeps_models_ids = assembly.keeps_models_ids

    def replace(self, **changes: Any) -> State:
        return State(
            changes.get("assembly", self.assembly),
            changes.get("truncation", self.truncation),
            changes.get("padding", self.padding),
            changes.get("encode_special_tokens", self.encode_special_tokens),
        )

    def to_spec(self) -> Spec:
        tokens = tuple([self.added_tokens[token_id] for token_id in sorted(self.added_tokens)])
        settings = {"truncation": self.truncation, "padding": self.padding}
        return self.stages.replace(added_tokens=tokens, **settings)

    def to_str(self, pretty: bool) -> str:
        from isotok.spec.json_writer import to_json

        return to_json(self._tree(), pretty)

    def save(self, path: Any, pretty: bool) -> None:
        from isotok.api.files import write_whole
        from isotok.spec.json_writer import write_json

        write_whole(path, partial(write_json, self._tree(), pretty))

    def _tree(self) -> Any:
        from isotok.spec.writing import document_tree

        spec = self.stages.replace(truncation=self.truncation, padding=self.padding)
        return document_tree(spec, self.added_tokens)

    def token_to_id(self, token: str) -> int | None:
        found = self.vocabulary.find(token)
        if found == NO_TOKEN or not self.keeps_models_ids:
            return self.added_ids.get(token, None if found == NO_TOKEN else found)
        return found

    def id_to_token(self, token_id: Any) -> str | None:
        number = whole_number("id", token_id, 32)
        if (token_id if type(token_id) is int else number) in self.added_tokens:
            return self.assembly.added.id_to_token(number)
        return self.vocabulary.by_id()[number] if number < self.vocabulary.id_limit else None

    def detokenizer(self) -> Detokenizer:
        if self.decoding is None:
            decoding = self.assembly.detokenizer()
            with cython.critical_section(self):
                if self.decoding is None:
                    self.decoding = decoding
        return self.decoding

    def own_settings(self, add_special_tokens: cython.bint) -> CallSettings:
        settings = self.framed if add_special_tokens else self.bare
        if settings is None:
            settings = self.new_settings(add_special_tokens, None, None, None, CHAR_OFFSETS)
            with cython.critical_section(self):
                if add_special_tokens and self.framed is None:
                    self.framed = settings
                elif not add_special_tokens and self.bare is None:
                    self.bare = settings
        return settings

    def settings(
        self,
        add_special_tokens: cython.bint,
        truncation: Any,
        padding: Any,
        encode_special_tokens: Any,
        detail: cython.int,
    ) -> CallSettings:
        """Takes the keywords of a call, where None means the tokenizer's own setting."""
        if encode_special_tokens is not None:
            encode_special_tokens = is_on("encode_special_tokens", encode_special_tokens)
        elif truncation is None and padding is None and detail == CHAR_OFFSETS:
            return self.own_settings(add_special_tokens)
        cut, pad = key_of(truncation), key_of(padding)
        key = (add_special_tokens, cut, pad, encode_special_tokens, detail)
        settings = self.known_settings.get(key)
        if settings is None:
            settings = self.new_settings(
                add_special_tokens, truncation, padding, encode_special_tokens, detail
            )
            if len(self.known_settings) >= MAX_KNOWN_SETTINGS:
                self.known_settings.clear()
            if cut is not NO_KEY and pad is not NO_KEY:
                self.known_settings[key] = settings
        return settings

    def new_settings(
        self,
        add_special_tokens: cython.bint,
        truncation: Any,
        padding: Any,
        encode_special_tokens: Any,
        detail: cython.int,
    ) -> CallSettings:
        encoder = self.assembly.encoder
        if truncation is None:
            truncation = self.truncation
        else:
            added = encoder.processor.special_counts[0] if add_special_tokens else 0
            truncation = call_truncation(truncation, added)
        padding = self.padding if padding is None else call_padding(padding)
        if encode_special_tokens is None:
            encode_special_tokens = self.encode_special_tokens
        matching = MATCH_NON_SPECIAL if encode_special_tokens else MATCH_ALL
        return CallSettings(encoder, add_special_tokens, truncation, padding, matching, detail)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self.truncation, self.padding, self.encode_special_tokens
        return pickles.reduced(State, self.assembly, *settings)

    @staticmethod
    def _restore(*fields: Any) -> State:
        return State(*fields)

    def __deepcopy__(self, memo: object) -> State:
        return self


def is_exact(value: Any) -> cython.bint:
    """Whether it equals no other such value. `2.0` equals 2 but is refused, so it is no key."""
    return value is None or type(value) is int or type(value) is str


def key_of(option: Any) -> Any:
    """A key for a `truncation` or `padding`, or NO_KEY if it must be checked at each call."""
    if is_exact(option):
        return option
    if option is False:  # which equals 0, but the one turns truncation off and the other keeps none
        return (None,)
    if type(option) is not dict:
        return NO_KEY
    items = tuple(option.items())
    for _, value in items:
        if not is_exact(value):
            return NO_KEY
    return items
