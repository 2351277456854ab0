# cython: infer_types=True
"""The result of encoding a text or a pair."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.encoding.frame import Frame
from cython.cimports.isotok.encoding.layout import Layout
from cython.cimports.isotok.encoding.lookups import lookups_of, sequence_ids, token_to_sequence
from cython.cimports.isotok.encoding.options import whole_number
from cython.cimports.isotok.encoding.runs import (
    ATTENTION_MASK,
    FIRST,
    PADDING,
    SECOND,
    SPECIAL_TOKENS_MASK,
    TYPE_IDS,
    Runs,
    new_run,
    pad_run,
)
from cython.cimports.isotok.encoding.settings import CallSettings
from cython.cimports.isotok.encoding.source import Source

from isotok import pickles
from isotok.arguments import choice, flag, text, warn_of_unknown
from isotok.encoding.layout import merge
from isotok.encoding.options import DIRECTIONS
from isotok.encoding.packing import layout_from_lists, pack_layout, unpack_layout

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import SupportsIndex as Index

    Pair = tuple[int, int]


class Encoding(Runs):
    """Token ids. Every other field is worked out when read, as of the moment of encoding."""

    # Its own runs are those of its frame. Once it has `built` a layout, to be edited or searched,
    # that takes their place.
    if TYPE_CHECKING:
        settings: CallSettings
        frame: Frame
        unpadded: int
        padded_length: int
        built: Layout | None

    @property
    def ids(self) -> list[int]:
        return self.current().list_ids()

    @property
    def type_ids(self) -> list[int]:
        return self.current().list_values(TYPE_IDS)

    @property
    def special_tokens_mask(self) -> list[int]:
        return self.current().list_values(SPECIAL_TOKENS_MASK)

    @property
    def attention_mask(self) -> list[int]:
        return self.current().list_values(ATTENTION_MASK)

    @property
    def offsets(self) -> list[Pair]:
        """The start and end of each token, in characters of its own text or word."""
        return self.current().list_spans()

    @property
    def tokens(self) -> list[str]:
        return self.current().list_tokens()

    @property
    def word_ids(self) -> list[int | None]:
        return self.current().list_words()

    @property
    def words(self) -> list[int | None]:
        import warnings

        warnings.warn("Encoding.words is deprecated: use word_ids", DeprecationWarning, 1)
        return self.word_ids

    @property
    def sequence_ids(self) -> list[int | None]:
        return sequence_ids(self.layout())

    @property
    def n_sequences(self) -> int:
        return self.frame.n_sequences if self.current() is self else len(self.layout().ranges) or 1

    @property
    def overflowing(self) -> list[Encoding]:
        """What truncation cut off, as further encodings."""
        if self.current() is self and self.settings.truncation is None:
            return []
        return [from_layout(layout) for layout in self.layout().overflowing()]

    def token_to_sequence(self, token_index: Index) -> int | None:
        layout = self.layout()
        return token_to_sequence(
            layout.ranges, layout.length, whole_number("token_index", token_index)
        )

    def token_to_chars(self, token_index: Index) -> Pair | None:
        return lookups_of(self.layout()).token_to_chars(whole_number("token_index", token_index))

    def token_to_word(self, token_index: Index) -> int | None:
        return lookups_of(self.layout()).token_to_word(whole_number("token_index", token_index))

    def word_to_tokens(self, word_index: Index, sequence_index: Index = 0) -> Pair | None:
        return lookups_of(self.layout()).word_to_tokens(
            whole_number("word_index", word_index, 32),
            whole_number("sequence_index", sequence_index),
        )

    def word_to_chars(self, word_index: Index, sequence_index: Index = 0) -> Pair | None:
        return lookups_of(self.layout()).word_to_chars(
            whole_number("word_index", word_index, 32),
            whole_number("sequence_index", sequence_index),
        )

    def char_to_token(self, char_pos: Index, sequence_index: Index = 0) -> int | None:
        return lookups_of(self.layout()).char_to_token(
            whole_number("char_pos", char_pos), whole_number("sequence_index", sequence_index)
        )

    def char_to_word(self, char_pos: Index, sequence_index: Index = 0) -> int | None:
        lookups = lookups_of(self.layout())
        position = whole_number("char_pos", char_pos)
        token = lookups.char_to_token(position, whole_number("sequence_index", sequence_index))
        return None if token is None else lookups.token_to_word(token)

    def set_sequence_id(self, sequence_id: Index) -> None:
        self.become(self.layout().as_sequence(whole_number("sequence_id", sequence_id)))

    def pad(
        self,
        length: Index,
        direction: Any = "right",
        pad_id: Index = 0,
        pad_type_id: Index = 0,
        pad_token: Any = "[PAD]",
        **unknown: Any,
    ) -> None:
        warn_of_unknown(unknown)
        type_id = whole_number("pad_type_id", pad_type_id, 32)
        pad = pad_run(whole_number("pad_id", pad_id, 32), text("pad_token", pad_token), type_id)
        on_left = choice("direction", direction, DIRECTIONS) == "Left"
        self.become(self.layout().padded(whole_number("length", length), pad, on_left))

    def truncate(self, max_length: Index, stride: Index = 0, direction: Any = "right") -> None:
        limit = whole_number("max_length", max_length)
        from_end = choice("direction", direction, DIRECTIONS) == "Left"
        self.become(self.layout().truncated(limit, whole_number("stride", stride), from_end))

    @staticmethod
    def merge(encodings: Iterable[Encoding], growing_offsets: Any = True) -> Encoding:
        layouts = [layout_of(encoding) for encoding in encodings]
        return from_layout(merge(layouts, flag("growing_offsets", growing_offsets)))

    def __len__(self) -> int:
        return self.current().length

    def __repr__(self) -> str:
        return (
            f"Encoding(num_tokens={len(self)}, attributes=[ids, type_ids, tokens, offsets,"
            " attention_mask, special_tokens_mask, overflowing])"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(Encoding, pack_layout(self.layout()))

    @staticmethod
    def _restore(packed: tuple[Any, ...]) -> Encoding:
        return from_layout(unpack_layout(packed))

    def __setstate__(self, fields: dict[str, Any]) -> None:
        self.become(layout_from_lists(fields))

    def __copy__(self) -> Encoding:
        return from_layout(self.layout())

    def __deepcopy__(self, memo: object) -> Encoding:
        return from_layout(self.layout())

    def fit(self, first: cython.Py_ssize_t, second: cython.Py_ssize_t) -> cython.int:
        """Truncates so many tokens of each source, from `starts` on. `pad_to` comes after it."""
        settings = self.settings
        self.counts[FIRST], self.counts[SECOND] = first, second
        if first + second > (settings.single_limit if self.second is None else settings.pair_limit):
            kept = settings.kept_lengths(first, -1 if self.second is None else second)
            self.counts[FIRST], self.counts[SECOND] = kept[0], kept[1]
            if settings.from_end:
                self.starts[FIRST] += first - self.counts[FIRST]
                self.starts[SECOND] += second - self.counts[SECOND]
        self.length = self.unpadded = self.frame.length_with(
            self.counts[FIRST], self.counts[SECOND]
        )
        return 0

    def pad_to(self, length: cython.Py_ssize_t) -> None:
        self.padded_length = length
        self.length = max(self.unpadded, length)
        self.counts[PADDING] = self.length - self.unpadded

    def current(self) -> Runs:
        with cython.critical_section(self):
            if self.built is not None:
                return self.built
        return Layout() if self.frame is None else self

    def layout(self) -> Layout:
        current = self.current()
        if current is not self:
            return cython.cast(Layout, current)
        overflow = None
        second = self.second
        if self.counts[FIRST] < self.first.size or (second and self.counts[SECOND] < second.size):
            overflow = partial(overflow_of, self.settings, self.first, second, self.padded_length)
        layout = self.frame.filled(self, overflow)
        with cython.critical_section(self):
            if self.built is None:
                self.built = layout
        return layout

    def become(self, layout: Layout) -> cython.int:
        with cython.critical_section(self):
            self.built = layout
        return 0


def overflow_of(
    settings: CallSettings, first: Source, second: Source | None, padded_length: int
) -> list[Layout]:
    layouts = []
    source: Source
    sources: Any = first, second
    for source, type_id in zip(sources, settings.type_ids(second is not None), strict=False):
        whole = source.whole()
        layouts.append(Layout([new_run(whole, whole.size, type_id, False)]))
    return settings.post_process(layouts, padded_length).overflowing()


def start_encoding(settings: CallSettings, first: Source, second: Source | None) -> Encoding:
    """An Encoding that is ready once its sources have their ids and `fit` has been called."""
    encoding: Encoding = Encoding.__new__(Encoding)
    encoding.settings, encoding.first, encoding.second = (
        settings,
        first,
        cython.cast(Source, second),
    )
    encoding.frame = settings.frame(second is not None)
    encoding.runs = encoding.frame.runs
    return encoding


def fit_alone(encoding: Encoding) -> cython.int:
    """Truncates and pads an encoding that is in no batch."""
    encoding.fit(encoding.first.size, 0 if encoding.second is None else encoding.second.size)
    if encoding.settings.padding is not None:
        encoding.pad_to(encoding.settings.padded_length(encoding.unpadded))
    return 0


def from_source(settings: CallSettings, source: Source) -> Encoding:
    encoding = start_encoding(settings, source, None)
    fit_alone(encoding)
    return encoding


def from_layout(layout: Layout) -> Encoding:
    encoding: Encoding = Encoding.__new__(Encoding)
    encoding.built = layout
    return encoding


def layout_of(encoding: object) -> Layout:
    if not isinstance(encoding, Encoding):
        raise TypeError(f"expected an isotok.Encoding, not {type(encoding).__name__}")
    return cython.cast(Encoding, encoding).layout()
