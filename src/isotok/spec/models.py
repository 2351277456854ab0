"""The `model` section. The engine checks the entries of a vocabulary while it builds its tables."""

from functools import partial
from typing import Annotated, Any

from isotok.spec.reading import mismatch, read_exactly
from isotok.spec.record import Record
from isotok.vocab.merges import Merges
from isotok.vocab.vocabulary import Vocabulary


def _read_merges(value: Any, path: str) -> Merges:
    return value if isinstance(value, Merges) else Merges(read_exactly(list, value, path))


def _read_probability(value: Any, path: str) -> float | None:
    if value is not None and (type(value) not in (int, float) or not 0 <= value <= 1):
        raise mismatch(path, "a number from 0 to 1", value)
    return None if value is None else float(value)


def _read_vocab(kind: type, value: Any, path: str) -> Any:
    if isinstance(value, Vocabulary):
        if value.has_scores() == (kind is list):
            return value
        value = [] if value.has_scores() else {}
    return read_exactly(kind, value, path)


Vocab = Annotated[dict[str, int], partial(_read_vocab, dict)]


class _HasVocab(Record):
    """A file's vocabulary stays packed for the engine. Python objects are made on first use."""

    @property
    def vocab(self) -> Any:
        packed = self.packed_vocab()
        return vars(self)["vocab"] if packed is None else packed.unpacked()

    def packed_vocab(self) -> Vocabulary | None:
        stored = vars(self)["vocab"]
        return stored if isinstance(stored, Vocabulary) else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"vocab": self.vocab}


class BPE(_HasVocab, tag="optional"):
    vocab: Vocab
    merges: Annotated[Merges, _read_merges]
    dropout: Annotated[float | None, _read_probability] = None
    unk_token: str | None = None
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None
    fuse_unk: bool = False
    byte_fallback: bool = False
    ignore_merges: bool = False

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value is not None}


class WordPiece(_HasVocab, tag="optional", complete=True):
    vocab: Vocab
    unk_token: str = "[UNK]"
    continuing_subword_prefix: str = "##"
    max_input_chars_per_word: int = 100


class WordLevel(_HasVocab, tag="optional", complete=True):
    vocab: Vocab
    unk_token: str = "<unk>"


class Unigram(_HasVocab, tag="optional"):
    vocab: Annotated[list[list[Any]], partial(_read_vocab, list)]
    """[piece, score] by id."""
    unk_id: int | None = None
    byte_fallback: bool = False


class SentencePieceBPE(BPE):
    """isotok's own. The merges in each of these ranges have one rank, so the leftmost is first."""

    tied_merges: tuple[tuple[int, int], ...]  # type: ignore[misc]


class SentencePieceUnigram(Unigram):
    """isotok's own. Sums as `sentencepiece` does, and never finds a reserved piece in text."""

    reserved_ids: tuple[int, ...]  # type: ignore[misc]
    float32_sums = True


Model = BPE | WordPiece | WordLevel | Unigram | SentencePieceBPE | SentencePieceUnigram
