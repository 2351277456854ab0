# cython: infer_types=True
"""The result of encoding a text or a pair."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.api.plan import Frame, Plan, Slot
from cython.cimports.isotok.encoding.encoding import (
    ATTENTION_MASK,
    SPECIAL_TOKENS_MASK,
    TYPE_IDS,
    Field,
)
from cython.cimports.isotok.results.lists import id_list, unpack_spans
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memcpy

from isotok import pickles
from isotok.api import options
from isotok.encoding.layout import BLANKS, Layout, merge

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import SupportsIndex

    from isotok.encoding.lookups import Lookups
    from isotok.encoding.sources import TextSource

Span = tuple[int, int]


class Encoding:
    """Token ids. Every other field is worked out when read, as of the moment of encoding.

    Until it is changed, the fields that callers read most come straight from its plan's frame.
    The others, and all fields after a change, come from a layout of parts.
    """

    if TYPE_CHECKING:
        is_framed: bool
        plan: Plan
        frame: Frame
        first: Any
        second: Any
        first_ids: bytes
        second_ids: bytes
        first_spans: bytes | None
        sides: Any
        unpadded: int
        length: int
        padded_length: int
        built: Layout | None
        traced: list[TextSource] | None
        index: Lookups | None

    @property
    def ids(self) -> list[int]:
        if not self.is_framed:
            return self.layout().read("ids")
        if self.length == self.sides[0].kept and self.frame.first_uses:
            return id_list(self.kept_ids(0), self.length)
        packed: bytes = PyBytes_FromStringAndSize(cython.NULL, 4 * self.length)
        self.write_ids(id_pointer(packed))
        return id_list(id_pointer(packed), self.length)

    @property
    def type_ids(self) -> list[int]:
        return self.uniform_field(TYPE_IDS) if self.is_framed else self.layout().read("type_ids")

    @property
    def special_tokens_mask(self) -> list[int]:
        if not self.is_framed:
            return self.layout().read("special_tokens_mask")
        return self.uniform_field(SPECIAL_TOKENS_MASK)

    @property
    def attention_mask(self) -> list[int]:
        if not self.is_framed:
            return self.layout().read("attention_mask")
        return self.uniform_field(ATTENTION_MASK)

    @property
    def offsets(self) -> list[Span]:
        """The start and end of each token, in characters of its own text or word."""
        return self.traced_field("offsets")

    @property
    def tokens(self) -> list[str]:
        return self.traced_field("tokens")

    @property
    def word_ids(self) -> list[int | None]:
        return self.traced_field("word_ids")

    @property
    def words(self) -> list[int | None]:
        import warnings

        warnings.warn("Encoding.words is deprecated: use word_ids", DeprecationWarning, 1)
        return self.word_ids

    @property
    def sequence_ids(self) -> list[int | None]:
        return self.lookups().sequence_ids()

    @property
    def n_sequences(self) -> int:
        return self.frame.n_sequences if self.is_framed else len(self.layout().ranges) or 1

    @property
    def overflowing(self) -> list[Encoding]:
        """What truncation cut off, as further encodings."""
        if self.is_framed and self.plan.truncation is None:
            return []
        return [from_layout(layout) for layout in self.layout().overflowing()]

    def token_to_sequence(self, token_index: SupportsIndex) -> int | None:
        return self.lookups().token_to_sequence(options.unsigned("token_index", token_index))

    def token_to_chars(self, token_index: SupportsIndex) -> Span | None:
        return self.lookups().token_to_chars(options.unsigned("token_index", token_index))

    def token_to_word(self, token_index: SupportsIndex) -> int | None:
        return self.lookups().token_to_word(options.unsigned("token_index", token_index))

    def word_to_tokens(
        self, word_index: SupportsIndex, sequence_index: SupportsIndex = 0
    ) -> Span | None:
        word = options.unsigned("word_index", word_index, 32)
        return self.lookups().word_to_tokens(word, sequence_index)

    def word_to_chars(
        self, word_index: SupportsIndex, sequence_index: SupportsIndex = 0
    ) -> Span | None:
        word = options.unsigned("word_index", word_index, 32)
        return self.lookups().word_to_chars(word, sequence_index)

    def char_to_token(
        self, char_pos: SupportsIndex, sequence_index: SupportsIndex = 0
    ) -> int | None:
        return self.lookups().char_to_token(options.unsigned("char_pos", char_pos), sequence_index)

    def char_to_word(
        self, char_pos: SupportsIndex, sequence_index: SupportsIndex = 0
    ) -> int | None:
        return self.lookups().char_to_word(options.unsigned("char_pos", char_pos), sequence_index)

    def set_sequence_id(self, sequence_id: SupportsIndex) -> None:
        self.become(self.layout().as_sequence(options.unsigned("sequence_id", sequence_id)))

    def pad(
        self,
        length: SupportsIndex,
        direction: Any = "right",
        pad_id: SupportsIndex = 0,
        pad_type_id: SupportsIndex = 0,
        pad_token: Any = "[PAD]",
        **unknown: Any,
    ) -> None:
        options.warn_of_unknown(unknown)
        padding = options.make_padding(direction, pad_id, pad_type_id, pad_token)
        self.become(self.layout().padded(options.unsigned("length", length), padding))

    def truncate(
        self, max_length: SupportsIndex, stride: SupportsIndex = 0, direction: Any = "right"
    ) -> None:
        cut = options.make_truncation(max_length, stride, direction=direction)
        self.become(self.layout().truncated(cut.max_length, cut.stride, cut.direction == "Left"))

    @staticmethod
    def merge(encodings: Iterable[Encoding], growing_offsets: cython.bint = True) -> Encoding:
        return from_layout(
            merge([layout_of(encoding) for encoding in encodings], bool(growing_offsets))
        )

    def __len__(self) -> int:
        return self.length if self.is_framed else self.layout().length

    def __repr__(self) -> str:
        return (
            f"Encoding(num_tokens={len(self)}, attributes=[ids, type_ids, tokens, offsets,"
            " attention_mask, special_tokens_mask, overflowing])"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        from isotok.encoding.lookups import to_data

        return *pickles.reduced(Encoding), to_data(self.layout())

    @staticmethod
    def _restore() -> Encoding:
        return Encoding()

    def __setstate__(self, data: dict[str, Any]) -> None:
        from isotok.encoding.lookups import from_data

        self.become(from_data(data))

    def __copy__(self) -> Encoding:
        return from_layout(self.layout())

    def __deepcopy__(self, memo: object) -> Encoding:
        return from_layout(self.layout())

    def truncate_to_plan(self) -> cython.int:
        """Call this once the ids are in, and `pad_to` after it."""
        first: cython.Py_ssize_t = len(self.first_ids) // 4
        second: cython.Py_ssize_t = 0 if self.second is None else len(self.second_ids) // 4
        if self.second is None:
            if first > self.plan.single_limit:
                first, second = self.plan.kept_lengths(first, -1)
        elif first + second > self.plan.pair_limit:
            first, second = self.plan.kept_lengths(first, second)
        frame = self.frame
        self.sides[0].kept, self.sides[1].kept = first, second
        self.unpadded = frame.literals + frame.first_uses * first + frame.second_uses * second
        self.length = self.unpadded
        return 0

    def pad_to(self, length: cython.Py_ssize_t) -> None:
        self.padded_length = length
        self.length = max(self.unpadded, length)

    def kept_ids(self, sequence: cython.int) -> cython.pointer[cython.const[uint32_t]]:
        ids = self.second_ids if sequence else self.first_ids
        skipped = len(ids) // 4 - self.sides[sequence].kept if self.plan.from_end else 0
        return id_pointer(ids) + skipped

    def write_ids(self, target: cython.pointer[uint32_t]) -> None:
        """Writes `length` ids."""
        pads = self.length - self.unpadded
        padding = target if self.plan.pads_left else target + self.unpadded
        for i in range(pads):
            padding[i] = self.plan.pad_id
        if self.plan.pads_left:
            target += pads
        for item in self.frame.slots:
            slot = cython.cast(Slot, item)
            if slot.sequence < 0:
                count = len(slot.ids) // 4
                memcpy(target, id_pointer(slot.ids), 4 * count)
            else:
                count = self.sides[slot.sequence].kept
                memcpy(target, self.kept_ids(slot.sequence), 4 * count)
            target += count

    def uniform_field(self, field: Field) -> list[int]:
        """A field that has one value for each slot, and one for the padding."""
        usual: object = 1 if field == ATTENTION_MASK else 0
        values: list[Any] = [usual] * self.length
        pads = self.length - self.unpadded
        pad_value: object = 1 if field == SPECIAL_TOKENS_MASK else 0
        if field == TYPE_IDS and self.plan.padding is not None:
            pad_value = self.plan.padding.pad_type_id
        if pad_value is not usual:
            fill(values, 0 if self.plan.pads_left else self.unpadded, pads, pad_value)
        if field == ATTENTION_MASK:
            return values
        position = pads if self.plan.pads_left else 0
        for item in self.frame.slots:
            slot = cython.cast(Slot, item)
            count = len(slot.ids) // 4 if slot.sequence < 0 else self.sides[slot.sequence].kept
            value = slot.type_id if field == TYPE_IDS else slot.special
            if value is not usual:
                fill(values, position, count, value)
            position += count
        return values

    def traced_field(self, name: str) -> list[Any]:
        """Tokens, offsets or word ids, for which the text goes through the engine again."""
        if not self.is_framed:
            return self.layout().read(name)
        plan = self.plan
        values: list[Any] = []
        slot: Slot
        for slot in self.frame.slots:
            if slot.sequence < 0:
                run = [(0, 0)] * (len(slot.ids) // 4) if name == "offsets" else slot.part.read(name)
            elif name != "offsets":
                run = self.sources()[slot.sequence].kept(name, self.sides[slot.sequence].kept)
            elif (spans := self.slot_offsets(slot)) is not None:
                run = spans
            else:
                return self.layout().read(name)
            if not values:
                values = run
            elif len(values) < len(run):
                run[:0] = values  # moves the longer list without touching its items
                values = run
            else:
                values += run
        if self.length > self.unpadded and plan.padding is not None:
            pad = plan.padding.pad_token if name == "tokens" else BLANKS[name]
            position = 0 if plan.pads_left else len(values)
            values[position:position] = [pad] * (self.length - self.unpadded)
        return values

    def slot_offsets(self, slot: Slot) -> list[Span] | None:
        """Returns None where only a full trace can tell."""
        plan, side = self.plan, self.sides[slot.sequence]
        text = self.second if slot.sequence else self.first
        ids = self.second_ids if slot.sequence else self.first_ids
        if plan.detail or not isinstance(text, str):
            return None
        if side.cut >= 0 and not plan.from_end:
            text = text[: side.cut]
        plan.expects_offsets = True
        spans: list[Span]
        if slot.sequence or self.first_spans is None:
            spans = plan.pipeline.offsets(text, plan.matching, side.seed)
        else:
            spans = unpack_spans(self.first_spans)
        if len(spans) > side.kept:
            if plan.from_end:
                del spans[: len(spans) - side.kept]
                ids = ids[len(ids) - 4 * side.kept :]
            else:
                del spans[side.kept :]
        for trim in slot.trims:
            if not plan.assembly.trimmer.trim(spans, ids, trim.first == 0, trim.add_prefix_space):
                return None
        return spans

    def sources(self) -> list[TextSource]:
        if self.traced is None:
            plan = self.plan
            source, first, second = tracing().TextSource, self.sides[0], self.sides[1]
            traced = [source(plan, self.first, first.seed, self.first_ids, first.cut)]
            if self.second is not None:
                traced.append(source(plan, self.second, second.seed, self.second_ids, second.cut))
            self.traced = traced
        return self.traced

    def layout(self) -> Layout:
        if self.built is None:
            if not self.is_framed:
                return Layout()
            self.built = tracing().lay_out(self.plan, self.sources(), self.padded_length)
        return self.built

    def lookups(self) -> Lookups:
        if self.index is None:
            from isotok.encoding.lookups import Lookups

            self.index = Lookups(self.layout())
        return self.index

    def become(self, layout: Layout) -> None:
        self.built = layout
        self.index = None
        self.is_framed = False


@cache
def tracing() -> Any:
    """An import statement takes a microsecond each time that it runs."""
    from isotok.encoding import sources

    return sources


def id_pointer(ids: bytes) -> cython.pointer[uint32_t]:
    return cython.cast(cython.pointer[uint32_t], cython.cast(cython.p_char, ids))


def fill(
    values: list[Any], start: cython.Py_ssize_t, count: cython.Py_ssize_t, value: Any
) -> cython.int:
    for i in range(start, start + count):
        values[i] = value
    return 0


def start_encoding(plan: Plan, first: Any, second: Any, seed: uint64_t) -> Encoding:
    """An Encoding that still lacks its ids. Each text or word takes the next seed."""
    encoding: Encoding = Encoding.__new__(Encoding)
    encoding.frame = plan.frame(second is not None)
    encoding.plan, encoding.is_framed = plan, True
    encoding.first, encoding.second = first, second
    encoding.sides[0].cut = encoding.sides[1].cut = -1
    encoding.sides[0].seed = seed
    encoding.sides[1].seed = seed + (len(first) if type(first) is tuple else 1)
    return encoding


def from_layout(layout: Layout) -> Encoding:
    encoding: Encoding = Encoding.__new__(Encoding)
    encoding.built = layout
    return encoding


def layout_of(encoding: object) -> Layout:
    if not isinstance(encoding, Encoding):
        raise TypeError(f"expected an isotok.Encoding, not {type(encoding).__name__}")
    return cython.cast(Encoding, encoding).layout()
