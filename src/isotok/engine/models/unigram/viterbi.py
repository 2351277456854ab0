# cython: infer_types=True
"""Unigram: the split with the highest sum of scores.

If `ab` scores -3, `a` -1 and `b` -1.5, "ab" is `a`, `b`. Each place between two characters keeps
the best path that ends there, and a walk down the trie from each offers it every token after it.

Sums run left to right from zero, and a path gives way only to a strictly better one, because that
is how the reference breaks ties.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.models.model import (
    HIGHEST_ID,
    ByteIds,
    Model,
    Scratch,
    add_token,
    token_count,
    tokens_of,
)
from cython.cimports.isotok.engine.models.unigram.segments import (
    SHORTEST_DIVIDED,
    SegmentBreaks,
    Stretch,
    UnigramScratch,
    keep,
    recall,
)
from cython.cimports.isotok.engine.models.unigram.viterbi import (
    IS_SLOT,
    REBASE_AT,
    Path,
    Place,
    Two,
)
from cython.cimports.isotok.engine.steps.text import Text
from cython.cimports.isotok.native.bits import select32
from cython.cimports.isotok.native.buffers import Buffer, append, refuse, reserve
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import string_at, utf8_buffer
from cython.cimports.isotok.native.trie import (
    IS_KEY,
    Recent,
    Trie,
    child_mark,
    descend,
    expect,
    from_root,
    longest_key,
)
from cython.cimports.isotok.native.utf8 import char_width, read_char
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.stdint import uint32_t

from isotok.errors import SpecError

if TYPE_CHECKING:
    from isotok.spec import models


# By whether a node is a key: what is added to its distance from the best path.
HANDICAPS = cython.declare(Two, [INFINITY, 0])


def offer(
    place: cython.pointer[Place],
    score: cython.double,
    previous: uint32_t,
    slot: uint32_t,
    is_key: cython.bint,
) -> cython.bint:
    """Takes no branch. Returns whether the place has taken the offer."""
    is_better: cython.bint = ((score > place.score) | (place.previous == NO_TOKEN)) & is_key
    scores = cython.declare(Two)
    scores[0], scores[1] = place.score, score
    place.score = scores[is_better]
    place.previous = select32(is_better, previous, place.previous)
    place.slot = select32(is_better, slot, place.slot)
    return is_better


def rebase(places: cython.pointer[Place], start: cython.size_t, reached: cython.size_t) -> None:
    """SentencePiece's way to keep 32-bit sums precise."""
    base = places[start].score
    for at in range(start, reached + 1):
        places[at].score = cython.cast(cython.float, places[at].score - base)


class Unigram(Model):
    def __init__(self, spec: models.Unigram) -> None:
        vocabulary: Vocabulary = spec.packed_vocab()
        super().__init__(vocabulary)
        if self.size > HIGHEST_ID:
            raise SpecError("model.vocab", f"more than {HIGHEST_ID} pieces")
        if spec.unk_id is not None and spec.unk_id >= len(vocabulary):
            raise SpecError("model.unk_id", f"{spec.unk_id} is not in the vocabulary")
        self.unknown_id = self.spelled_id = NO_TOKEN if spec.unk_id is None else spec.unk_id
        self.byte_ids: ByteIds
        self.byte_fallback = spec.byte_fallback
        self.float32_sums = getattr(spec, "float32_sums", False)
        self.rounding = 0.5**24 if self.float32_sums else 0.5**53
        self.sum_limit = REBASE_AT if self.float32_sums else 1e30
        # SentencePiece and llama.cpp have 32-bit scores, and give the model all of a text at once.
        self.is_native = hasattr(spec, "reserved_ids")
        reserved = frozenset(getattr(spec, "reserved_ids", ()))
        ids, scores = (
            ids_of(vocabulary),
            cython.cast(cython.pointer[cython.double], vocabulary.scores.data),
        )
        own_ids, own_scores = Buffer(), Buffer()
        if self.is_native:
            append(own_ids, ids, 4 * self.size)
            append(own_scores, scores, 8 * self.size)
            ids = cython.cast(cython.pointer[uint32_t], own_ids.data)
            scores = cython.cast(cython.pointer[cython.double], own_scores.data)
        for piece_id in reserved:
            if piece_id < self.size:
                ids[piece_id] = NO_TOKEN
        lowest: cython.double = INFINITY
        largest: cython.double = 0
        for index in range(self.size):
            if self.is_native:
                scores[index] = cython.cast(cython.float, scores[index])
            if ids[index] != NO_TOKEN:
                lowest, largest = min(lowest, scores[index]), max(largest, fabs(scores[index]))
        if (lowest_id := getattr(spec, "lowest_id", self.size)) < self.size:
            lowest = scores[lowest_id]
        self.unknown_score, self.largest_score = lowest - 10, max(largest, fabs(lowest)) + 10
        if self.is_native:
            self.unknown_score = cython.cast(cython.float, self.unknown_score)
        self.trie = Trie()
        self.trie.build(vocabulary.strings, ids, scores)
        self.unknown_slot = NO_TOKEN
        if self.unknown_id != NO_TOKEN:
            unknown = string_at(vocabulary.strings, self.unknown_id)
            found = longest_key(self.trie, from_root(), unknown.data, 0, unknown.size)
            if found.end and found.value == self.unknown_id:
                self.unknown_slot = found.slot
        if self.byte_fallback:
            self.find_fallback_bytes(self.byte_ids)
        spelled = "" if spec.unk_id is None else vocabulary.strings.text(spec.unk_id)
        chars = [char for char in (*map(chr, range(0x80)), "▁") if char not in spelled]
        known = "".join(
            [c for c in chars if self.find(c) != NO_TOKEN and self.find(c) not in reserved]
        )
        self.breaks = SegmentBreaks(
            vocabulary.strings, known, self.is_native and spec.unk_id is not None
        )

    def new_scratch(self) -> Scratch:
        return UnigramScratch()

    def find(self, token: str) -> uint32_t:
        # The trie spares a load the dict, but lacks the empty piece and the reserved ones.
        if self.vocabulary.ids_by_token or self.is_native or not token:
            return self.vocabulary.find(token)
        piece = utf8_buffer(token)
        found = longest_key(self.trie, from_root(), piece.data, 0, piece.size)
        return found.value if found.end == piece.size else NO_TOKEN

    def spell(self, id: uint32_t, source: str, is_first: cython.bint) -> str | None:
        """The unknown token may itself be a fallback byte."""
        if self.byte_fallback and self.find(source) == NO_TOKEN:
            byte_ids = [self.byte_ids[byte] for byte in source.encode()]
            if NO_TOKEN not in byte_ids:
                return self.id_to_token(id)
        return source

    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        path = Path(0, 0)
        start: cython.size_t = 0
        if size < SHORTEST_DIVIDED:
            return self.add_path(scratch, data, 0, size, cython.address(path))
        summed = token_count(scratch)  # the tokens whose scores are in the path's
        stretch = cython.declare(Stretch)
        largest_sum: cython.double
        while start < size:
            for i in range(self.breaks.look_ahead(scratch, data, start, size, stretch)):
                end, first = stretch[i].end, token_count(scratch)
                bound = fabs(path.score) + (first - summed + end - start) * self.largest_score
                if not recall(scratch, stretch[i], data, start, bound):
                    for number in range(summed, first):
                        slot = tokens_of(scratch)[number].id ^ IS_SLOT
                        path.score = self.plus(path.score, self.trie.nodes[slot].score)
                    path.closest = INFINITY if stretch[i].kept else 0
                    if self.breaks.is_foreign(data + start):
                        self.add_foreign(scratch, data, start, end, cython.address(path))
                    else:
                        self.add_path(scratch, data, start, end, cython.address(path))
                        largest_sum = path.closest / (2 * (end - start) * self.rounding) - bound
                        if largest_sum > 0 and bound < self.sum_limit:
                            largest_sum = min(largest_sum, self.sum_limit)
                            keep(scratch, stretch[i], data, start, first, largest_sum)
                    summed = token_count(scratch)
                start = end
        return 0

    def plus(self, score: cython.double, more: cython.double) -> cython.double:
        if not self.float32_sums:
            return score + more
        if fabs(score) > REBASE_AT:
            return more
        return cython.cast(cython.float, score) + cython.cast(cython.float, more)

    def add_foreign(
        self,
        scratch: Scratch,
        data: Bytes,
        start: cython.size_t,
        end: cython.size_t,
        path: cython.pointer[Path],
    ) -> cython.int:
        """The only path over characters that no piece has."""
        at, score = start, path.score
        while at < end:
            score = self.plus(score, self.unknown_score)
            at += char_width(data[at])
        path.score = score
        return self.add_unknown(scratch, data, start, end)

    def add_path(
        self,
        scratch: Scratch,
        data: Bytes,
        start: cython.size_t,
        end: cython.size_t,
        path: cython.pointer[Path],
    ) -> cython.int:
        """Carries the path on over a range. An unknown character counts as a tie."""
        room = reserve(scratch.work, (end - start + 1) * cython.sizeof(Place))
        places = cython.cast(cython.pointer[Place], room)
        count: cython.size_t = 0
        at: cython.size_t = start
        recent = Recent(0, 0, 0, 0)
        while at < end:
            char = read_char(data + at)
            expect(self.trie, cython.address(recent), char)
            places[count] = Place(0, NO_TOKEN, NO_TOKEN, at, char.code)
            at += char.width
            count += 1
        places[count] = Place(0, NO_TOKEN, NO_TOKEN, end, 0)
        places.score = path.score
        self.find_best_paths(places, count, path)

        at = count
        while at:  # turns the path around, reusing `code` as the link forward
            places[places[at].previous].code = at
            at = places[at].previous
        unknown_from: cython.size_t = start
        while at < count:
            start, at = places[at].offset, places[at].code
            slot = places[at].slot
            if slot in (NO_TOKEN, self.unknown_slot):
                path.closest = 0
                continue
            if unknown_from < start:
                self.add_unknown(scratch, data, unknown_from, start)
            unknown_from = places[at].offset
            add_token(scratch, slot | IS_SLOT, start, unknown_from)
        if unknown_from < end:
            self.add_unknown(scratch, data, unknown_from, end)
        return 0

    def finish(self, scratch: Scratch, text: Text) -> cython.int:
        """Reads all ids together, so that the waits for memory overlap."""
        tokens, values = tokens_of(scratch), self.trie.values
        for i in range(token_count(scratch)):
            if tokens[i].id & IS_SLOT:
                tokens[i].id = values[tokens[i].id ^ IS_SLOT]
        return 0

    def find_best_paths(
        self, places: cython.pointer[Place], count: cython.size_t, path: cython.pointer[Path]
    ) -> cython.int:
        reached: cython.size_t = 0
        closest: cython.double = path.closest
        is_watched: cython.bint = closest > 0
        is_float32: cython.bint = self.float32_sums
        for start in range(count):
            if self.float32_sums and fabs(places[start].score) > REBASE_AT:
                rebase(places, start, max(start, reached))
            base = places[start].score
            walk = from_root()
            node = descend(self.trie, cython.address(walk), places[start].code)
            if not node.edge & IS_KEY:
                score = base + self.unknown_score
                if self.float32_sums:
                    score = cython.cast(cython.float, score)
                closest = min(closest, fabs(score - places[start + 1].score))
                is_taken: cython.bint = offer(places + start + 1, score, start, NO_TOKEN, True)
                if is_taken and self.unknown_id == NO_TOKEN:
                    refuse(b"the text has a character with no piece, and the model has no unk_id")
            end = start + 1
            while True:
                # Whether a node is a key cannot be predicted, so every one makes an offer.
                score = base + node.score
                if is_float32:
                    score = cython.cast(cython.float, score)
                is_key: cython.bint = node.edge & IS_KEY
                if is_watched:
                    closest = min(closest, fabs(score - places[end].score) + HANDICAPS[is_key])
                offer(places + end, score, start, walk.slot, is_key)
                if end == count or not node.edge & child_mark(places[end].code):
                    break
                node = descend(self.trie, cython.address(walk), places[end].code)
                end += 1
            reached = max(reached, end)
        path[0] = Path(places[count].score, closest)
        return 0

    def add_unknown(
        self, scratch: Scratch, data: Bytes, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        """A run of unknowns is looked up again, then becomes its bytes or one unknown token."""
        if not self.is_native:
            found = longest_key(self.trie, from_root(), data, start, end)
            if found.end == end:
                return add_token(scratch, found.value, start, end)
        before = scratch.tokens.size
        for at in range(start, end):
            if not self.byte_fallback or self.byte_ids[data[at]] == NO_TOKEN:
                scratch.tokens.size = before
                last = tokens_of(scratch) + token_count(scratch) - 1
                if self.is_native and start and last.id == self.unknown_id:  # across a break
                    last.end = end
                    return 0
                return add_token(scratch, self.unknown_id, start, end)
            add_token(scratch, self.byte_ids[data[at]], start, end)
        return 0
