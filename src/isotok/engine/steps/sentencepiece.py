# cython: infer_types=True
"""The `sentencepiece` library's normalizer, which has no notion of grapheme clusters.

It reads the text in units: a user-defined piece, which stays as it is, or else the longest match
of a rule, or else one character. The whitespace rules then see each unit's output.
"""

from __future__ import annotations

from binascii import a2b_base64

import cython
from cython.cimports.isotok.engine.models.model import HIGHEST_ID
from cython.cimports.isotok.engine.steps.added import AddedTokens
from cython.cimports.isotok.engine.steps.chars import CharTable
from cython.cimports.isotok.engine.steps.charsmap import ANY_BYTE, Charsmap, may_start_unit
from cython.cimports.isotok.engine.steps.rewriter import Edit, Rewriter, keep, write
from cython.cimports.isotok.engine.steps.sentencepiece import PLAIN_STRETCH
from cython.cimports.isotok.engine.steps.text import Span, Text, origin_of
from cython.cimports.isotok.native.bits import bits_of_byte, first_bits, without_lowest
from cython.cimports.isotok.native.buffers import Buffer, Table, extend, reserve
from cython.cimports.isotok.native.simd import Bytes, lowest_bit, store32
from cython.cimports.isotok.native.strings import Slice, Strings, string_at
from cython.cimports.isotok.native.trie import Trie, from_root, longest_key
from cython.cimports.isotok.native.utf8 import char_width, is_continuation, read_char, two_bytes
from cython.cimports.libc.stdint import UINT32_MAX, uint32_t
from cython.cimports.libc.string import memcmp, memcpy

from isotok.spec import AddedToken, normalizers, pre_tokenizers


def user_pieces_step(stage: pre_tokenizers.UserPieces) -> AddedTokens:
    """They are found as added tokens are, but in the normalized text and by their own spelling."""
    for _, piece_id in stage.pieces:
        if piece_id > HIGHEST_ID:
            raise ValueError(f"the id {piece_id} is above the limit of {HIGHEST_ID}")
    options = AddedToken("", single_word=isinstance(stage, pre_tokenizers.RunPieces))
    step: AddedTokens = AddedTokens([(i, text, options, False) for text, i in stage.pieces])
    if options.single_word:
        codes = set(map(ord, "".join([text for text, _ in stage.pieces])))
        step.word_chars = CharTable([(code, code + 1, 1) for code in codes])
    return step


def span_of(text: Text, start: cython.size_t, end: cython.size_t) -> Span:
    return origin_of(text, start, end) if text.tracking else Span(0, 0)


def space_mark() -> Bytes:
    return cython.cast(Bytes, cython.cast(cython.p_char, b"\xe2\x96\x81"))


def write_space(text: Text, span: Span) -> cython.int:
    return write(text, space_mark(), 3, span)


def trim_end(text: Text, edit: Edit, most: cython.size_t) -> cython.int:
    """Takes up to `most` of `▁`: also one that was typed, or a dummy space that nothing follows."""
    out = text.new_bytes.data
    while most and text.new_bytes.size >= edit.new_start + 3:
        most -= 1
        if memcmp(out + text.new_bytes.size - 3, space_mark(), 3):
            break
        text.new_bytes.size -= 3
        if text.tracking:
            text.new_spans.size -= 3 * cython.sizeof(Span)
    return 0


class SentencePieceNormalizer(Rewriter):
    def __init__(self, spec: normalizers.SentencePiece | normalizers.SentencePieceRules) -> None:
        super().__init__(positional=False)
        self.has_rules = bool(spec.precompiled_charsmap)
        # Whether a rule or a user-defined piece may: by three bytes, then by a character of three.
        self.may_start = Table()
        self.may_start.allocate(0x20000)
        if self.has_rules:
            self.rules = Charsmap(a2b_base64(spec.precompiled_charsmap, strict_mode=True))
            self.rules.mark_starts(self.may_start.data)
        keys, values = Strings(), Buffer()
        for piece in spec.user_pieces:
            keys.add(piece, 0, -1)
            store32(extend(values, 4), 0)
            key = string_at(keys, keys.count - 1)
            if key.size > 1:
                self.may_start.data[two_bytes(key.data)] = ANY_BYTE
                self.may_start.data[0x10000 + min(read_char(key.data).code, 0xFFFF)] = True
        self.has_user_pieces = keys.count > 0
        self.user_pieces = Trie()
        self.user_pieces.build(
            keys, cython.cast(cython.pointer[uint32_t], values.data), cython.NULL
        )
        if isinstance(spec, normalizers.SentencePiece):
            self.space_first = spec.dummy_space == "first"
            self.space_last = spec.dummy_space == "last"
            self.squeezes = spec.remove_extra_whitespaces
            self.escapes = True
        elif spec.marks_words:  # llama.cpp's way, which squeezes within a unit too
            self.space_first = self.squeezes = self.escapes = self.marks_words = True

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        keep(text, edit, start)
        edit.read = edit.cursor = end
        at: cython.size_t = start
        unit = cython.declare(Slice)
        span = Span(0, 0)
        has_begun: cython.bint = False
        after_space: cython.bint = self.squeezes
        while at < end:
            if has_begun and not text.tracking:
                at = self.copy_plain(text, at, end, cython.address(after_space))
                if at == end:
                    break
            width = self.read_unit(text, at, end, cython.address(unit))
            span = span_of(text, at, at + width)
            at += width
            data: Bytes = unit.data
            size: cython.size_t = unit.size
            if not has_begun:
                if self.squeezes and size == 1 and data[0] == 0x20:
                    continue
                has_begun = True
                if self.space_first:
                    write_space(text, span)
            while after_space and size and data[0] == 0x20:
                data += 1
                size -= 1
            for i in range(size):
                if data[i] != 0x20 or not self.escapes:
                    write(text, data + i, 1, span)
                elif not (self.marks_words and i and data[i - 1] == 0x20):
                    write_space(text, span)
            if size:
                after_space = self.squeezes and data[size - 1] == 0x20
        if self.squeezes:
            trim_end(text, edit, has_begun and after_space if self.marks_words else UINT32_MAX)
        if has_begun and self.space_last:
            write_space(text, span)
        return 0

    def copy_plain(
        self,
        text: Text,
        at: cython.size_t,
        end: cython.size_t,
        after_space: cython.pointer[cython.bint],
    ) -> cython.Py_ssize_t:
        """Does the same for a stretch of units that are one character and stay as they are."""
        data, stop = text.data, self.plain_end(text, at, end)
        start = out = reserve(text.new_bytes, 3 * (stop - at))
        space: uint32_t = 0x8196E2 if self.escapes else 0x20  # ▁, as store32 writes it
        space_size: cython.size_t = 3 if self.escapes else 1
        squeezes: cython.bint = self.squeezes
        drops_space: cython.bint = after_space[0]
        while at < stop:  # a word at a time, so no branch depends on where the spaces are
            block, size = at, min(stop - at, 64)
            spaces = bits_of_byte(data + block, 0x20) & first_bits(size)
            while spaces:
                length: cython.size_t = block + lowest_bit(spaces) - at
                spaces = without_lowest(spaces)
                memcpy(out, data + at, 64)
                store32(out + length, space)
                out += length + space_size * (not (drops_space & (length == 0)))
                at += length + 1
                drops_space = squeezes
            memcpy(out, data + at, 64)
            drops_space &= at == block + size
            out += block + size - at
            at = block + size
        text.new_bytes.size += out - start
        after_space[0] = drops_space
        return at

    def plain_end(self, text: Text, at: cython.size_t, end: cython.size_t) -> cython.Py_ssize_t:
        """Where the next other unit starts, or an earlier character if that is far."""
        data, may_start = text.data, self.may_start.data
        stop = min(end - 1, at + PLAIN_STRETCH)
        while stop > at and is_continuation(data[stop]):
            stop -= 1
        while at < stop:
            if may_start_unit(may_start, data + at) and self.starts_unit(text, at, end):
                break
            at += 1
        return at

    def starts_unit(self, text: Text, at: cython.size_t, end: cython.size_t) -> cython.bint:
        """Whether a rule or a user-defined piece of several characters starts here."""
        if is_continuation(text.data[at]):  # only a damaged map marks one
            return False
        char, unit = read_char(text.data + at), cython.declare(Slice)
        if char.width == 3 and not self.may_start.data[0x10000 + char.code]:
            return False
        width = self.read_unit(text, at, end, cython.address(unit))
        return width != char.width or unit.data != text.data + at

    def read_unit(
        self, text: Text, at: cython.size_t, end: cython.size_t, output: cython.pointer[Slice]
    ) -> cython.Py_ssize_t:
        """Returns the unit's size in the input."""
        size: cython.size_t = 0
        if self.has_user_pieces:
            size = longest_key(self.user_pieces, from_root(), text.data, at, end).end - at
        if not size and self.has_rules:
            matched: cython.size_t = self.rules.find(text.data + at, end - at, True, output)
            # A damaged map could end a match inside a character.
            if matched and (at + matched == end or not is_continuation(text.data[at + matched])):
                return matched
        if not size:
            size = char_width(text.data[at])
        output[0] = Slice(text.data + at, size)
        return size
