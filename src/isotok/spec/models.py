"""The `model` section. That the merges fit the vocabulary is checked when a model is compiled."""

from collections.abc import Mapping
from typing import Annotated, Any

from isotok.spec.json_record import JsonRecord
from isotok.spec.reading import mismatch, read_array
from isotok.vocab.merges import Merges
from isotok.vocab.vocabulary import Vocabulary


def _read_merges(value: Any, path: str) -> Merges:
    return value if isinstance(value, Merges) else Merges(read_array(value, path))


def _read_probability(value: Any, path: str) -> float | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if value is not None and (not is_number or not 0 <= value <= 1):
        raise mismatch(path, "a number from 0 to 1", value)
    return None if value is None else float(value)


def _read_ids(value: Any, path: str) -> Vocabulary:
    if isinstance(value, Vocabulary) and not value.has_scores:
        return value
    if not isinstance(value, Mapping):
        raise mismatch(path, "an object", [] if isinstance(value, Vocabulary) else value)
    return Vocabulary.from_ids(value)


def _read_scores(value: Any, path: str) -> Vocabulary:
    if isinstance(value, Vocabulary) and (value.has_scores or not len(value)):
        return value if value.has_scores else Vocabulary.from_scores(())
    return Vocabulary.from_scores(read_array({} if isinstance(value, Vocabulary) else value, path))


Vocab = Annotated[dict[str, int], _read_ids]


class _HasVocab(JsonRecord):
    """The vocabulary is kept packed for the engine. Python objects are made on first use."""

    @property
    def vocab(self) -> Any:
        return self.packed_vocab().unpacked()

    def packed_vocab(self) -> Vocabulary:
        packed: Vocabulary = vars(self)["vocab"]
        return packed

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """For the pickles of isotok 0.1, which hold a dict or a list."""
        JsonRecord.__init__(self, **fields)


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
    vocab: Annotated[list[list[Any]], _read_scores]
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


class SentencePieceBareBPE(SentencePieceBPE):  # type: ignore[misc]
    """isotok's own. `bare_chars` take part in merges, but one that is left over is unknown."""

    bare_chars: str  # type: ignore[misc]


class SentencePieceWords(WordLevel):
    """isotok's own. A word starts at each `▁`, and unknown words in a row are one token."""

    byte_fallback: bool  # type: ignore[misc]
    reserved_ids: tuple[int, ...]  # type: ignore[misc]


class LlamaCppUnigram(Unigram):
    """isotok's own. An unknown character scores 10 less than the piece `lowest_id`."""

    reserved_ids: tuple[int, ...]  # type: ignore[misc]
    lowest_id: int  # type: ignore[misc]


Model = (
    BPE
    | WordPiece
    | WordLevel
    | Unigram
    | SentencePieceBPE
    | SentencePieceUnigram
    | SentencePieceBareBPE
    | SentencePieceWords
    | LlamaCppUnigram
)
