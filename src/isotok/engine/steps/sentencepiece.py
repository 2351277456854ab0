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
from cython.cimports.isotok.engine.steps.charsmap import Charsmap
from cython.cimports.isotok.engine.steps.rewriter import Edit, Rewriter, keep, write
from cython.cimports.isotok.engine.steps.sentencepiece import PLAIN_STRETCH
from cython.cimports.isotok.engine.steps.text import Span, Text, origin_of
from cython.cimports.isotok.native.buffers import Buffer, Table, extend, reserve
from cython.cimports.isotok.native.simd import Bytes, store32
from cython.cimports.isotok.native.strings import Slice, Strings, string_at
from cython.cimports.isotok.native.trie import Trie, from_root, longest_key
from cython.cimports.isotok.native.utf8 import char_width, is_continuation, two_bytes
from cython.cimports.libc.stdint import uint32_t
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


def trim_end(text: Text, edit: Edit) -> cython.int:
    """This also takes a `▁` that was typed, and the dummy space if nothing follows it."""
    out = text.new_bytes.data
    while text.new_bytes.size >= edit.new_start + 3:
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
        self.may_start = Table()  # by two bytes: whether a rule or a user-defined piece may
        self.may_start.allocate(0x10000)
        if self.has_rules:
            self.rules = Charsmap(a2b_base64(spec.precompiled_charsmap, strict_mode=True))
            self.rules.mark_starts(self.may_start.data)
        keys, values = Strings(), Buffer()
        for piece in spec.user_pieces:
            keys.add(piece, 0, -1)
            store32(extend(values, 4), 0)
            key = string_at(keys, keys.count - 1)
            if key.size > 1:
                self.may_start.data[two_bytes(key.data)] = True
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
                if data[i] == 0x20 and self.escapes:
                    write_space(text, span)
                else:
                    write(text, data + i, 1, span)
            if size:
                after_space = self.squeezes and data[size - 1] == 0x20
        if self.squeezes:
            trim_end(text, edit)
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
        data, may_start = text.data, self.may_start.data
        stop = min(end - 1, at + PLAIN_STRETCH)
        start = out = reserve(text.new_bytes, 3 * PLAIN_STRETCH)
        unit = cython.declare(Slice)
        drops_space: cython.bint = after_space[0]
        while at < stop:
            byte = data[at]
            width = char_width(byte)
            if may_start[two_bytes(data + at)] and (
                self.read_unit(text, at, end, cython.address(unit)) != width
                or unit.data != data + at
            ):
                break
            if byte == 0x20 and self.escapes:
                memcpy(out, space_mark(), 4)
                out += 0 if drops_space else 3
            elif byte < 0x80:
                out[0] = byte
                out += 1
            else:
                for i in range(width):
                    out[i] = data[at + i]
                out += width
            drops_space = self.squeezes & (byte == 0x20)
            at += width
        text.new_bytes.size += out - start
        after_space[0] = drops_space
        return at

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
