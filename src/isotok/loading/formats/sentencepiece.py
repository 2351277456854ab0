"""SentencePiece's `.model` files, BPE and Unigram."""

import math
from binascii import b2a_base64
from collections import defaultdict
from pathlib import Path
from typing import Any, Self

from isotok.errors import SpecError
from isotok.extras import needs_extra
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.files import read_bytes
from isotok.loading.formats.merging import MAX_TOKEN_LENGTH, spellings
from isotok.spec import AddedToken, Pattern, Spec, decoders, models, normalizers, pre_tokenizers
from isotok.vocab.merges import Merges

with needs_extra("sentencepiece", "reading a SentencePiece model"):
    from google.protobuf.message import DecodeError
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
_ALGORITHMS = {1: "Unigram", 2: "BPE", 3: "word", 4: "character"}


class PieceFile:
    """A parsed model. `texts`, `scores` and `kinds` describe its pieces, by id."""

    def __init__(self, content: bytes) -> None:
        try:
            proto = ModelProto.FromString(content)
        except DecodeError:
            proto = None
        # Both specs are written after the pieces.
        if proto is None or not (
            proto.HasField("trainer_spec") and proto.HasField("normalizer_spec")
        ):
            raise SpecError("", "the SentencePiece model is cut off or damaged: download it again")
        self.trainer, self.normalizer = proto.trainer_spec, proto.normalizer_spec
        self.algorithm = _ALGORITHMS[self.trainer.model_type]
        self.adds_prefix: bool = self.normalizer.add_dummy_prefix
        self.charsmap = b2a_base64(self.normalizer.precompiled_charsmap, newline=False).decode()
        self.has_denormalizer = bool(proto.denormalizer_spec.precompiled_charsmap)
        pieces = list(proto.pieces)
        self.texts: list[str] = [piece.piece for piece in pieces]
        self.scores: list[float] = [piece.score for piece in pieces]
        self.kinds: list[int] = [piece.type for piece in pieces]
        self.ids = {text: piece_id for piece_id, text in enumerate(self.texts)}
        self._check()
        self.unknown_id = self.kinds.index(UNKNOWN)

    @classmethod
    def read(cls, path: Path, algorithm: str) -> Self:
        file = cls(read_bytes(path))
        if file.algorithm != algorithm:
            raise SpecError("", f"a {file.algorithm} model, but its family uses {algorithm}")
        return file

    def _check(self) -> None:
        for piece_id, (text, score) in enumerate(zip(self.texts, self.scores, strict=True)):
            # protobuf gives bytes for a string that is not UTF-8.
            is_text = type(text) is str and 0 < len(text) <= MAX_TOKEN_LENGTH
            if not is_text or self.ids[text] != piece_id or not math.isfinite(score):
                cause = "is empty, too long, repeated, not UTF-8 or without a finite score"
                raise SpecError(f"pieces[{piece_id}]", f"{text!r:.40} {cause}")
        if self.kinds.count(UNKNOWN) != 1:
            raise SpecError("pieces", "there must be one unknown piece")
        if type(self.trainer.unk_surface) is not str:
            raise SpecError("trainer_spec.unk_surface", "not UTF-8")
        wanted = {f"<0x{byte:02X}>" for byte in range(256 * self.trainer.byte_fallback)}
        if set(self.of_kind(BYTE)) != wanted:
            raise SpecError("pieces", "there must be 256 byte pieces with byte_fallback, else none")

    def of_kind(self, *kinds: int) -> list[str]:
        return [text for text, kind in zip(self.texts, self.kinds, strict=True) if kind in kinds]

    def scored_pieces(self) -> list[list[Any]]:
        return [[text, score] for text, score in zip(self.texts, self.scores, strict=True)]

    def added_tokens(self, user_pieces: bool) -> tuple[AddedToken, ...]:
        kinds = (CONTROL, USER_DEFINED) if user_pieces else (CONTROL,)
        return tuple(
            AddedToken(text, normalized=False, special=self.kinds[self.ids[text]] == CONTROL)
            for text in self.of_kind(*kinds)
        )

    def bpe(self) -> models.BPE:
        """Merges in the order of their results' scores. Those of equal score share a rank."""
        parts = {*self.of_kind(NORMAL, USER_DEFINED), *(t for t in self.texts if len(t) == 1)}
        # SentencePiece puts 0.0 before -0.0. User-defined pieces are split out whole, so their
        # merges only serve `encode_ordinary`, and need no shared rank.
        by_priority = defaultdict(list)
        for piece_id, kind in enumerate(self.kinds):
            if kind in (NORMAL, USER_DEFINED):
                score, place = (
                    self.scores[piece_id],
                    len(self.kinds) if kind == NORMAL else piece_id,
                )
                by_priority[-score, -math.copysign(1, score), place].append(self.texts[piece_id])
        merges: list[tuple[str, str]] = []
        ties = []
        for _, equals in sorted(by_priority.items()):
            found = spellings(equals, parts)
            if len(equals) > 1 and len(found) > 1:
                ties.append((len(merges), len(merges) + len(found)))
                # Where ranks cannot be shared, this order still lets a run grow from the left.
                found.sort(key=lambda pair: -len(pair[0]))
            merges += found
        model = models.BPE(
            self.ids,
            Merges(merges),
            unk_token=self.texts[self.unknown_id],
            fuse_unk=True,
            byte_fallback=self.trainer.byte_fallback,
        )
        return models.SentencePieceBPE(**vars(model), tied_merges=tuple(ties)) if ties else model

    def unigram(self) -> models.Unigram:
        vocab = self.scored_pieces()
        for text in self.of_kind(USER_DEFINED):
            vocab[self.ids[text]][1] = 0.1 * (len(text.encode()) - 1)
        reserved = self.of_kind(UNKNOWN, CONTROL, UNUSED, BYTE)
        return models.SentencePieceUnigram(
            vocab,
            self.unknown_id,
            self.trainer.byte_fallback,
            reserved_ids=tuple(map(self.ids.__getitem__, reserved)),
        )


def read_sentencepiece(content: bytes) -> Contents:
    """The pipeline that the `sentencepiece` library runs."""
    file = PieceFile(content)
    _refuse_unsupported(file)
    rules = file.normalizer
    normalizer = _normalizer(file)
    added = file.added_tokens(user_pieces=False)
    splitter = None
    if file.algorithm == "BPE":
        # BPE first takes out the longest user-defined pieces, from the left. So do added tokens,
        # which are faster, but their own text is normalized: that must leave it as it is.
        user_pieces = [text for text in file.of_kind(USER_DEFINED) if " " not in text]
        if isinstance(normalizer, normalizers.Replace):
            added += tuple(map(AddedToken, user_pieces))
        elif user_pieces:
            pieces = tuple((text, file.ids[text]) for text in user_pieces)
            splitter = pre_tokenizers.UserPieces(pieces)
    spec = Spec(
        file.bpe() if file.algorithm == "BPE" else file.unigram(),
        added_tokens=added,
        normalizer=normalizer,
        pre_tokenizer=splitter,
        decoder=decoders.SentencePiece(
            unk_piece=file.texts[file.unknown_id],
            unk_surface=file.trainer.unk_surface,
            byte_fallback=file.trainer.byte_fallback,
            add_dummy_prefix=rules.add_dummy_prefix,
            remove_extra_whitespaces=rules.remove_extra_whitespaces,
        ),
    )
    control = set(file.of_kind(CONTROL))
    named = {
        f"{role}_token": text
        for role in ("bos", "eos", "pad")
        if (text := getattr(file.trainer, f"{role}_piece")) in control
    }
    named["unk_token"] = file.texts[file.unknown_id]
    return Contents("SentencePiece", spec, named, specials_are_text=True)


def _normalizer(file: PieceFile) -> normalizers.Normalizer:
    rules = file.normalizer
    as_suffix = rules.add_dummy_prefix and file.trainer.treat_whitespace_as_suffix
    if file.charsmap or rules.remove_extra_whitespaces or as_suffix:
        return normalizers.SentencePiece(
            precompiled_charsmap=file.charsmap,
            user_pieces=tuple(file.of_kind(USER_DEFINED)),
            dummy_space="none" if not rules.add_dummy_prefix else "last" if as_suffix else "first",
            remove_extra_whitespaces=rules.remove_extra_whitespaces,
        )
    # What is left of its rules are the reference's own two steps, which the memo can follow.
    escape = normalizers.Replace(Pattern(" ", False), "▁")
    return normalizers.Sequence((normalizers.Prepend("▁"), escape)) if file.adds_prefix else escape


def _refuse_unsupported(file: PieceFile) -> None:
    if file.algorithm not in ("BPE", "Unigram"):
        raise SpecError("", f"a {file.algorithm} model: isotok runs only BPE and Unigram")
    if not file.normalizer.escape_whitespaces:  # SentencePiece's own trainer refuses this too.
        raise SpecError("normalizer_spec.escape_whitespaces", "must be true")
    if file.has_denormalizer:
        raise SpecError("denormalizer_spec", "isotok does not run denormalization rules")
    if file.algorithm == "BPE":
        characters = set("".join(file.of_kind(NORMAL)))
        if missing := characters.difference(file.texts):
            raise SpecError(
                "pieces", f"{min(missing)!r} is in longer pieces only, which isotok cannot merge"
            )
        if unused := spellings(file.of_kind(UNUSED), file.ids):
            raise SpecError(
                "pieces",
                f"merges go through the unused piece {''.join(unused[0])!r}: not supported",
            )
