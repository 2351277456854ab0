# cython: infer_types=True
"""BPE over characters, with all of its options."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.models.bpe.base import MergingModel
from cython.cimports.isotok.engine.models.bpe.characters import Progress
from cython.cimports.isotok.engine.models.bpe.junctions import Junctions, may_merge
from cython.cimports.isotok.engine.models.bpe.merging import LONGEST_UNCUT, Merger, cut_unless
from cython.cimports.isotok.engine.models.bpe.pair_index import CUT, NO_ID
from cython.cimports.isotok.engine.models.bpe.pairs import PairTable
from cython.cimports.isotok.engine.models.bpe.queue import QueueMerger
from cython.cimports.isotok.engine.models.bpe.scratch import BpeScratch
from cython.cimports.isotok.engine.models.bpe.whole_words import WholeWords
from cython.cimports.isotok.engine.models.model import (
    ByteIds,
    Token,
    add_token,
    tokens_of,
)
from cython.cimports.isotok.native.atomics import release_fence
from cython.cimports.isotok.native.buffers import Table, append, refuse, reserve
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import Slice, string_at, utf8_buffer
from cython.cimports.isotok.native.utf8 import char_width, previous_char, read_char
from cython.cimports.isotok.vocab.vocabulary import id_of, ids_of, vocabulary_of
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from isotok.spec import models

UTF8_BYTES = [*range(0xC0), *range(0xC2, 0xF5)]


def add_symbol(
    scratch: BpeScratch,
    progress: cython.pointer[Progress],
    id: uint32_t,
    size: cython.size_t,
    is_cut: cython.bint,
) -> cython.int:
    start = progress.end
    progress.end += size
    return add_token(scratch, id | (CUT if is_cut or not start else 0), start, progress.end)


class Bpe(MergingModel):
    def __init__(self, spec: models.BPE) -> None:
        super().__init__(vocabulary_of(spec, NO_ID - 1))
        prefix, suffix = spec.continuing_subword_prefix or "", spec.end_of_word_suffix or ""
        self.table = PairTable(spec.merges, self.vocabulary, prefix)
        self.prefix, self.suffix = utf8_buffer(prefix), utf8_buffer(suffix)
        self.has_unknown = spec.unk_token is not None
        self.unknown_id = NO_TOKEN if spec.unk_token is None else self.find(spec.unk_token)
        self.fuse_unknown = spec.fuse_unk
        self.byte_ids: ByteIds
        self.byte_fallback = spec.byte_fallback
        if self.byte_fallback:
            self.find_fallback_bytes(self.byte_ids)
            self.has_all_bytes = NO_TOKEN not in [self.byte_ids[byte] for byte in UTF8_BYTES]
        self.has_shared_ids = self.vocabulary.has_shared_ids()
        self.has_loose_spans = self.byte_fallback and len(prefix + suffix) > 0
        # An odd merge may not lengthen its token, and then a stale candidate can still count.
        has_odd_merges = bool(self.has_shared_ids or self.table.has_empty_part or prefix)
        ties = getattr(spec, "tied_merges", ())
        self.is_random = cython.cast(cython.float, spec.dropout or 0) > 0
        if spec.ignore_merges and not self.is_random:
            self.whole_words = WholeWords(self.vocabulary)
        # In a regular BPE a token is the text that it was made from, wherever it stands.
        self.is_regular = not (has_odd_merges or suffix or self.is_random)
        fallbacks = {self.unknown_id}
        if self.byte_fallback:
            fallbacks.update(self.byte_ids)
        self.merges_fallbacks = self.table.merges_any(fallbacks)
        self.table.rank_all(self.is_regular and not (self.merges_fallbacks or ties))
        queue = QueueMerger(self.table, spec.dropout or 0, ties)
        needs_queue = has_odd_merges or self.is_random
        if ties and self.is_regular and not self.merges_fallbacks:
            queue.mark_ties(spec.merges, self.vocabulary, ties)
        elif ties:
            needs_queue = True
        self.merger = Merger(self.table, queue, needs_queue)
        self.is_prepared = False

    def prepare(self) -> None:
        if self.is_prepared or self.prefix.size:
            return
        char_ids = Table()
        char_ids.allocate(4 * 0x10000)
        for number in range(self.vocabulary.strings.count):
            token = string_at(self.vocabulary.strings, number)
            if token.size < 4 and token.size == char_width(token.data[0]):
                inverted = cython.cast(cython.pointer[uint32_t], char_ids.data)  # zero is NO_TOKEN
                inverted[read_char(token.data).code] = ~ids_of(self.vocabulary)[number]
        junctions = None
        if self.is_regular:
            junctions = Junctions(self.table, self.vocabulary, self.vocabulary.id_limit)
        with cython.critical_section(self):
            if not self.is_prepared:  # or another thread was quicker, and its tables are in use
                self.char_ids, self.junctions = char_ids, cython.cast(Junctions, junctions)
                release_fence()
                self.is_prepared = True

    def safe_cuts(self, chars: str) -> list[int]:
        """A cut needs a known character on one side, so that no unknown token is held across it.

        Dropped characters would let others meet, and fallbacks for unknown ones must never merge.
        """
        self.prepare()
        drops = not (self.has_unknown or self.has_all_bytes)
        if drops or self.whole_words or not self.is_regular or self.merges_fallbacks:
            return [0] * (len(chars) + 1)
        are_known = [self.find(char) != NO_TOKEN for char in chars] + [False]
        known = int("".join(["1" if is_known else "0" for is_known in reversed(are_known)]), 2)
        rows = zip(self.junctions.safe_cuts(chars), are_known, strict=True)
        return [row if is_known else row & known for row, is_known in rows]

    def add_symbols(self, scratch: BpeScratch, data: Bytes, size: cython.size_t) -> cython.int:
        progress = Progress(0, 0)
        bare_size = previous_char(data, size) if self.suffix.size else size
        at: cython.size_t = 0
        while at < size:
            if self.is_prepared and not progress.unknown_size:
                at = self.add_known(scratch, cython.address(progress), data, at, bare_size)
                if at == size:
                    break
            width = char_width(data[at])
            self.spell_out(scratch, data, at, at + width, size)
            at += width
            token_id = id_of(self.vocabulary, scratch.spelling.data, scratch.spelling.size)
            if token_id == NO_TOKEN:
                spelling = Slice(scratch.spelling.data, scratch.spelling.size)
                self.add_missing(scratch, cython.address(progress), spelling, width)
            else:
                self.flush_unknown(scratch, cython.address(progress))
                add_symbol(scratch, cython.address(progress), token_id, width, False)
        return self.flush_unknown(scratch, cython.address(progress))

    def add_known(
        self,
        scratch: BpeScratch,
        progress: cython.pointer[Progress],
        data: Bytes,
        at: cython.size_t,
        size: cython.size_t,
    ) -> cython.Py_ssize_t:
        """Adds characters for as long as the table settles them. Returns where it stopped."""
        inverted_ids = cython.cast(cython.pointer[uint32_t], self.char_ids.data)
        room = reserve(scratch.tokens, (size - at) * cython.sizeof(Token))
        out = cython.cast(cython.pointer[Token], room)
        end, last_code = progress.end, NO_TOKEN
        while at < size:
            char = read_char(data + at)
            if char.code > 0xFFFF:
                break
            if not inverted_ids[char.code]:
                if not self.has_all_bytes:
                    break
                for i in range(char.width):
                    out[i] = Token(self.byte_ids[data[at + i]], end + i, end + i + 1)
                out.id |= 0 if end else CUT
                out += char.width
                at, end, last_code = at + char.width, end + char.width, NO_TOKEN
                continue
            cut: uint32_t = 0 if end else CUT
            if size > LONGEST_UNCUT and self.is_regular and last_code != NO_TOKEN:
                cut = cut_unless(may_merge(self.junctions, last_code, char.code))
            out[0] = Token(~inverted_ids[char.code] | cut, end, end + char.width)
            out += 1
            at, end, last_code = at + char.width, end + char.width, char.code
        progress.end = end
        scratch.tokens.size = (out - tokens_of(scratch)) * cython.sizeof(Token)
        return at

    def spell_out(
        self,
        scratch: BpeScratch,
        data: Bytes,
        start: cython.size_t,
        end: cython.size_t,
        size: cython.size_t,
    ) -> cython.int:
        """Writes a character with the prefix and suffix that its place in the piece calls for."""
        scratch.spelling.size = 0
        if start:
            append(scratch.spelling, self.prefix.data, self.prefix.size)
        append(scratch.spelling, data + start, end - start)
        if end == size:
            append(scratch.spelling, self.suffix.data, self.suffix.size)
        return 0

    def add_missing(
        self,
        scratch: BpeScratch,
        progress: cython.pointer[Progress],
        spelling: Slice,
        width: cython.size_t,
    ) -> cython.int:
        """A character with no token becomes bytes, or unknown, or else leaves no trace at all."""
        has_bytes: cython.bint = self.byte_fallback
        for i in range(spelling.size):
            has_bytes &= self.byte_ids[spelling.data[i]] != NO_TOKEN
        if has_bytes:  # these go before an unknown token that is held back
            for i in range(spelling.size):
                add_symbol(scratch, progress, self.byte_ids[spelling.data[i]], 1, False)
        elif self.has_unknown:
            if self.unknown_id == NO_TOKEN:
                refuse(b"a character needs the model's unk_token, which is not in the vocabulary")
            if not self.fuse_unknown:
                self.flush_unknown(scratch, progress)
            progress.unknown_size += width
        return 0

    def flush_unknown(self, scratch: BpeScratch, progress: cython.pointer[Progress]) -> cython.int:
        if progress.unknown_size:
            add_symbol(scratch, progress, self.unknown_id, progress.unknown_size, False)
            progress.unknown_size = 0
        return 0
