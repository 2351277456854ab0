"""SentencePiece's `.model` files."""

from binascii import b2a_base64
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from isotok.errors import SpecError
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.piece_list import BYTE as BYTE
from isotok.loading.formats.piece_list import CONTROL as CONTROL
from isotok.loading.formats.piece_list import NORMAL as NORMAL
from isotok.loading.formats.piece_list import UNKNOWN as UNKNOWN
from isotok.loading.formats.piece_list import UNUSED as UNUSED
from isotok.loading.formats.piece_list import USER_DEFINED as USER_DEFINED
from isotok.loading.formats.piece_list import PieceList
from isotok.loading.formats.protobuf import DAMAGED, read_message
from isotok.spec import AddedToken, Pattern, Spec, decoders, models, normalizers, pre_tokenizers
from isotok.vocab.deriving import IS_MADE, IS_PART, MAY_TIE

_ALGORITHMS = {1: "Unigram", 2: "BPE", 3: "word", 4: "character"}
_RESERVED = (UNKNOWN, CONTROL, UNUSED, BYTE)
# User-defined pieces are split out whole, so their merges only serve `encode_ordinary`, and need no
# shared rank.
_ROLES = {NORMAL: IS_PART | IS_MADE | MAY_TIE, USER_DEFINED: IS_PART | IS_MADE}
_TRAINER, _NORMALIZER, _DENORMALIZER = 2, 3, 5


class TrainerSpec:
    """The names and the numbers of fields are those of sentencepiece_model.proto."""

    def __init__(self, message: bytes) -> None:
        numbers, strings = read_message(message)

        def text(number: int, default: str) -> str:
            try:
                return strings[number][-1].decode() if number in strings else default
            except UnicodeDecodeError:
                raise SpecError("trainer_spec", f"field {number} is not UTF-8") from None

        self.model_type = numbers.get(3, 1)
        self.treat_whitespace_as_suffix = bool(numbers.get(24))
        self.byte_fallback = bool(numbers.get(35))
        self.unk_surface = text(44, " \u2047 ")
        self.unk_piece = text(45, "<unk>")
        self.bos_piece = text(46, "<s>")
        self.eos_piece = text(47, "</s>")
        self.pad_piece = text(48, "<pad>")


class NormalizerSpec:
    def __init__(self, message: bytes) -> None:
        numbers, strings = read_message(message)
        self.charsmap = b2a_base64(strings.get(2, [b""])[-1], newline=False).decode()
        self.add_dummy_prefix = bool(numbers.get(3, True))
        self.remove_extra_whitespaces = bool(numbers.get(4, True))
        self.escape_whitespaces = bool(numbers.get(5, True))


class PieceFile:
    """A parsed model. `texts` and `ids` make an object for each piece, which `pieces` avoids."""

    def __init__(self, content: bytes) -> None:
        self.pieces = PieceList()
        _, messages = read_message(content, self.pieces)
        if _TRAINER not in messages or _NORMALIZER not in messages:  # they follow the pieces
            raise SpecError("", DAMAGED)
        # The parts of a message that is there twice count as one.
        self.trainer = TrainerSpec(b"".join(messages[_TRAINER]))
        self.normalizer = NormalizerSpec(b"".join(messages[_NORMALIZER]))
        self.denormalizer = NormalizerSpec(b"".join(messages.get(_DENORMALIZER, ())))
        self.algorithm = _ALGORITHMS.get(self.trainer.model_type, "Unigram")
        self.adds_prefix, self.charsmap = self.normalizer.add_dummy_prefix, self.normalizer.charsmap
        self.kinds = self.pieces.kinds
        self._check()
        self.unknown_id = self.kinds.index(UNKNOWN)

    def _check(self) -> None:
        if fault := self.pieces.close():
            raise SpecError(f"pieces[{fault[0]}]", fault[1])
        if self.kinds.count(UNKNOWN) != 1:
            raise SpecError("pieces", "there must be one unknown piece")
        wanted = {f"<0x{byte:02X}>" for byte in range(256 * self.trainer.byte_fallback)}
        if set(self.of_kind(BYTE)) != wanted:
            raise SpecError("pieces", "there must be 256 byte pieces with byte_fallback, else none")

    @property
    def texts(self) -> list[str]:
        return self.pieces.vocabulary.by_id()  # type: ignore[return-value]

    @property
    def ids(self) -> dict[str, int]:
        return self.pieces.vocabulary.as_dict()

    def of_kind(self, *kinds: int) -> list[str]:
        return list(map(self.pieces.text, self.pieces.ids_of_kind(*kinds)))

    def scored_pieces(self) -> list[list[Any]]:
        return [
            [text, score] for text, score in zip(self.texts, self.pieces.all_scores(), strict=True)
        ]

    def added_tokens(self, user_pieces: bool) -> tuple[AddedToken, ...]:
        return added_pieces(self.pieces, (CONTROL, USER_DEFINED) if user_pieces else (CONTROL,))

    def bpe(self) -> models.BPE:
        """As transformers runs it, which merges no character that is not a piece."""
        return scored_bpe(self.pieces, _ROLES, self.unknown_id, self.trainer.byte_fallback, None)

    def own_model(self) -> models.Model:
        """As the `sentencepiece` library runs it."""
        pieces, reserved = self.pieces, tuple(self.pieces.ids_of_kind(*_RESERVED))
        if self.algorithm == "Unigram":
            lengths = {i: len(pieces.text(i).encode()) for i in pieces.ids_of_kind(USER_DEFINED)}
            vocab: Any = pieces.scored({i: 0.1 * (size - 1) for i, size in lengths.items()})
            return models.SentencePieceUnigram(
                vocab, self.unknown_id, self.trainer.byte_fallback, reserved_ids=reserved
            )
        if self.algorithm == "word":
            vocab = pieces.vocabulary
            return models.SentencePieceWords(
                vocab, pieces.text(self.unknown_id), self.trainer.byte_fallback, reserved
            )
        hidden = "".join(text for text in map(pieces.text, reserved) if len(text) == 1)
        roles = _ROLES if self.algorithm == "BPE" else {}
        return scored_bpe(pieces, roles, self.unknown_id, self.trainer.byte_fallback, hidden)


def added_pieces(pieces: PieceList, kinds: tuple[int, ...]) -> tuple[AddedToken, ...]:
    """In the order of their ids. All but the user-defined ones are special."""
    tokens: list[AddedToken] = []
    for kind, ids in groupby(pieces.ids_of_kind(*kinds), pieces.kinds.__getitem__):
        like = AddedToken("", normalized=False, special=kind != USER_DEFINED)
        tokens += like.for_each(map(pieces.text, ids))
    return tuple(tokens)


def scored_bpe(
    pieces: PieceList,
    roles: Mapping[int, int],
    unknown_id: int | None,
    byte_fallback: bool,
    hidden: str | None,
) -> models.BPE:
    """Merges in the order of their results' scores. Those of equal score share a rank.

    `roles` is by kind. Unless `hidden` is None, characters that are only in longer pieces merge
    too, and they and the `hidden` ones are unknown on their own.
    """
    by_kind = bytes([roles.get(kind, 0) for kind in range(256)])
    bare = "" if hidden is None else pieces.bare_chars(by_kind)
    merges, ties = pieces.merges(by_kind, bare)
    fields: dict[str, Any] = {"vocab": pieces.vocabulary, "merges": merges, "fuse_unk": True}
    fields["unk_token"] = None if unknown_id is None else pieces.text(unknown_id)
    fields["byte_fallback"] = byte_fallback
    if bare or hidden:
        bare_chars = bare + (hidden or "")
        return models.SentencePieceBareBPE(**fields, tied_merges=ties, bare_chars=bare_chars)
    return models.SentencePieceBPE(**fields, tied_merges=ties) if ties else models.BPE(**fields)


def read_sentencepiece(content: bytes) -> Contents:
    """The pipeline that the `sentencepiece` library runs."""
    file = PieceFile(content)
    _refuse_unsupported(file)
    normalizer = _normalizer(file)
    added = file.added_tokens(user_pieces=False)
    splitter = None
    if file.algorithm in ("BPE", "character"):
        # These first take out the longest user-defined pieces, from the left. So do added tokens,
        # which are faster, but their own text is normalized: that must leave it as it is.
        ids = file.pieces.ids_of_kind(USER_DEFINED)
        named_ids = zip(map(file.pieces.text, ids), ids, strict=True)
        user_pieces = {text: i for text, i in named_ids if " " not in text}
        if isinstance(normalizer, normalizers.Replace):
            added += tuple(AddedToken("").for_each(user_pieces))
        elif user_pieces:
            splitter = pre_tokenizers.UserPieces(tuple(user_pieces.items()))
    spec = Spec(
        file.own_model(),
        added_tokens=added,
        normalizer=normalizer,
        pre_tokenizer=splitter,
        decoder=_decoder(file),
    )
    control = set(file.of_kind(CONTROL))
    named = {
        f"{role}_token": text
        for role in ("bos", "eos", "pad")
        if (text := getattr(file.trainer, f"{role}_piece")) in control
    }
    named["unk_token"] = file.pieces.text(file.unknown_id)
    return Contents("SentencePiece", spec, named, specials_are_text=True)


def _normalizer(file: PieceFile) -> normalizers.Normalizer:
    rules = file.normalizer
    as_suffix = rules.add_dummy_prefix and file.trainer.treat_whitespace_as_suffix
    if rules.charsmap or rules.remove_extra_whitespaces or as_suffix:
        return normalizers.SentencePiece(
            precompiled_charsmap=rules.charsmap,
            user_pieces=tuple(file.of_kind(USER_DEFINED)),
            dummy_space="none" if not rules.add_dummy_prefix else "last" if as_suffix else "first",
            remove_extra_whitespaces=rules.remove_extra_whitespaces,
        )
    # What is left of its rules are the reference's own two steps, which the memo can follow.
    escape = normalizers.Replace(Pattern(" ", False), "▁")
    return normalizers.Sequence((normalizers.Prepend("▁"), escape)) if file.adds_prefix else escape


def _decoder(file: PieceFile) -> decoders.Decoder:
    decoder = decoders.SentencePiece(
        unk_piece=file.pieces.text(file.unknown_id),
        unk_surface=file.trainer.unk_surface,
        byte_fallback=file.trainer.byte_fallback,
        add_dummy_prefix=file.normalizer.add_dummy_prefix,
        remove_extra_whitespaces=file.normalizer.remove_extra_whitespaces,
    )
    if not file.denormalizer.charsmap:
        return decoder
    return decoders.Sequence((decoder, decoders.Denormalize(file.denormalizer.charsmap)))


def _refuse_unsupported(file: PieceFile) -> None:
    """SentencePiece's own trainer writes none of these."""
    if not file.normalizer.escape_whitespaces:
        raise SpecError("normalizer_spec.escape_whitespaces", "must be true")
    back = file.denormalizer
    if back.charsmap and (
        back.add_dummy_prefix or back.remove_extra_whitespaces or back.escape_whitespaces
    ):
        raise SpecError("denormalizer_spec", "its three options for whitespace must be false")
    for text in file.of_kind(UNUSED) if file.algorithm == "BPE" else ():
        for cut in range(1, len(text)):
            halves = text[:cut], text[cut:]
            if all(len(half) == 1 or file.pieces.find(half) is not None for half in halves):
                cause = f"merges go through the unused piece {text!r:.40}: not supported"
                raise SpecError("pieces", cause)
