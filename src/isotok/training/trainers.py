"""The trainers: each holds its options, and makes a model from counted words."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from isotok import arguments, pickles
from isotok.api.added_token import AddedToken, from_record, to_records
from isotok.spec import models
from isotok.training.progress import Progress, progress_for

if TYPE_CHECKING:
    from isotok.api.assembly import Assembly
    from isotok.training.bpe.learning import Learner
    from isotok.training.words import Words

Check = Callable[[str, Any], Any]


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def _special_tokens(name: str, tokens: Any) -> list[AddedToken]:
    return list(map(from_record, to_records(tokens, special=True)))


def _first_chars(name: str, texts: Any) -> list[str]:
    if isinstance(texts, str):
        raise TypeError(f"`{name}` must be a list of str, not one str")
    return sorted({arguments.text(name, text)[:1] for text in texts} - {""})


def _fraction(name: str, value: Any) -> float:
    if not 0 < value < 1:
        raise ValueError(f"`{name}` must be between 0 and 1, not {value}")
    return float(value)


def _progress_format(name: str, value: Any) -> str:
    return value if arguments.text(name, value) in ("json", "silent") else "indicatif"


# Any other option is a whole number.
_CHECKS: dict[str, Check] = {
    "continuing_subword_prefix": _optional(arguments.text),
    "end_of_word_suffix": _optional(arguments.text),
    "initial_alphabet": _first_chars,
    "limit_alphabet": _optional(arguments.unsigned),
    "max_token_length": _optional(arguments.unsigned),
    "new_merges": _optional(arguments.unsigned),
    "max_vocab_size": _optional(arguments.unsigned),
    "progress_format": _progress_format,
    "show_progress": arguments.flag,
    "shrinking_factor": _fraction,
    "special_tokens": _special_tokens,
    "unk_token": _optional(arguments.text),
}


class Trainer:
    """Its options are its annotations. They are keywords of the constructor, and attributes."""

    _model: ClassVar[type]
    # Whether an added token in the corpus is a word like any other, as it is in the reference.
    _counts_added: ClassVar[bool] = True

    show_progress: bool = True
    special_tokens: list[AddedToken] = []  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        for name in self._options():
            setattr(self, name, options.pop(name, getattr(type(self), name)))
        arguments.warn_of_unknown(options)

    @classmethod
    def _options(cls) -> list[str]:
        names = (name for kind in cls.__mro__ for name in vars(kind).get("__annotations__", ()))
        return [name for name in dict.fromkeys(names) if not name.startswith("_")]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._options():
            raise AttributeError(f"{type(self).__name__} has no option {name!r}")
        vars(self)[name] = _CHECKS.get(name, arguments.unsigned)(name, value)

    def _progress(self) -> Progress:
        return progress_for(self.show_progress, vars(self).get("progress_format", "indicatif"))

    def _check(self, model: models.Model) -> None:
        if not isinstance(model, self._model):
            raise TypeError(
                f"{type(self).__name__} can only train a {self._model.__name__},"
                f" and the tokenizer's model is a {type(model).__name__}"
            )

    def _learn(self, words: Words, assembly: Assembly) -> models.Model:
        raise NotImplementedError

    def _special_texts(self) -> list[str]:
        return [token.content for token in self.special_tokens]

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(type(self), {name: vars(self)[name] for name in self._options()})

    @classmethod
    def _restore(cls, options: dict[str, Any]) -> Self:
        return cls(**options)

    def __repr__(self) -> str:
        options = (f"{name}={getattr(self, name)!r}" for name in self._options())
        return f"{type(self).__name__}({', '.join(options)})"


class _MergingTrainer(Trainer):
    min_frequency: int = 0
    limit_alphabet: int | None = None
    initial_alphabet: list[str] = []  # noqa: RUF012


class _FreshMergingTrainer(_MergingTrainer):
    vocab_size: int = 30000
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None

    def _merge(self, words: Words, max_token_length: int | None) -> Learner:
        from isotok.training.bpe.learning import Learner

        learner = Learner(self.continuing_subword_prefix, self.end_of_word_suffix)
        for text in self._special_texts():
            learner.add(text)
        learner.merge(
            learner.start_from_chars(words, self.initial_alphabet, self.limit_alphabet),
            self._progress(),
            vocab_size=self.vocab_size,
            min_frequency=self.min_frequency,
            max_token_length=max_token_length,
        )
        return learner


class BpeTrainer(_FreshMergingTrainer):
    """Learns a BPE's vocabulary and merges, and sets its affixes."""

    _model = models.BPE

    max_token_length: int | None = None
    progress_format: str = "indicatif"

    def get_word_count(self) -> int:
        """How many distinct words its last run had."""
        count: int = vars(self).get("_word_count", 0)
        return count

    def _learn(self, words: Words, assembly: Assembly) -> models.Model:
        learner = self._merge(words, self.max_token_length)
        fields = {name: vars(assembly.spec.model)[name] for name in models.BPE.__match_args__}
        fields["vocab"], fields["merges"] = learner.ids, learner.merges
        fields["continuing_subword_prefix"] = self.continuing_subword_prefix
        fields["end_of_word_suffix"] = self.end_of_word_suffix
        return models.BPE(**fields)


class WordPieceTrainer(_FreshMergingTrainer):
    """Learns a BPE, and keeps its vocabulary."""

    _model = models.WordPiece

    continuing_subword_prefix: str | None = "##"

    def _learn(self, words: Words, assembly: Assembly) -> models.Model:
        prefix = self.continuing_subword_prefix
        return assembly.spec.model.replace(
            vocab=self._merge(words, None).ids,
            continuing_subword_prefix="##" if prefix is None else prefix,
        )


class ContinuedBpeTrainer(_MergingTrainer):
    """Adds merges to a BPE, and keeps every id and rank that it has.

    It stops after `new_merges`, or when the tokenizer has `max_vocab_size` tokens. Characters that
    the vocabulary lacks are added first: at most `limit_alphabet` of them, the most frequent.
    """

    _model = models.BPE
    _counts_added = False

    new_merges: int | None = None
    max_vocab_size: int | None = None
    max_token_length: int | None = None

    def _check(self, model: models.Model) -> None:
        super()._check(model)
        if self.new_merges is None and self.max_vocab_size is None:
            raise ValueError("ContinuedBpeTrainer needs `new_merges` or `max_vocab_size`")

    def _learn(self, words: Words, assembly: Assembly) -> models.Model:
        from isotok.training.bpe.learning import Learner

        base = assembly.spec.model
        assert isinstance(base, models.BPE)
        # A file gives an added token the next free id, unless the model has it. So all go there.
        added = assembly.with_tokens(to_records(self.special_tokens, special=True))[0].added.ids
        learner = Learner(base.continuing_subword_prefix, base.end_of_word_suffix)
        learner.merge(
            learner.start_from_model(
                words, base, added, self.initial_alphabet, self.limit_alphabet
            ),
            self._progress(),
            vocab_size=self.max_vocab_size,
            merge_count=self.new_merges,
            min_frequency=self.min_frequency,
            max_token_length=self.max_token_length,
        )
        return base.replace(vocab=learner.ids, merges=[*base.merges, *learner.merges])


class WordLevelTrainer(Trainer):
    """Takes the most frequent words."""

    _model = models.WordLevel

    vocab_size: int = 30000
    min_frequency: int = 0

    def _learn(self, words: Words, assembly: Assembly) -> models.Model:
        least_count, taken = 0, 0
        for least_count, number in sorted(words.histogram().items(), reverse=True):  # noqa: B007
            taken += number
            if taken >= self.vocab_size:
                break
        counts = words.at_least(max(least_count, self.min_frequency))
        tokens = self._special_texts() + sorted(counts, key=lambda word: (-counts[word], word))
        vocab = {token: token_id for token_id, token in enumerate(tokens[: self.vocab_size])}
        return assembly.spec.model.replace(vocab=vocab)


class UnigramTrainer(Trainer):
    """Learns a Unigram's pieces and scores. Every character of the corpus is a piece."""

    _model = models.Unigram

    vocab_size: int = 8000
    initial_alphabet: list[str] = []  # noqa: RUF012
    shrinking_factor: float = 0.75
    unk_token: str | None = None
    max_piece_length: int = 16
    n_sub_iterations: int = 2
    seed_size: int = 1_000_000

    def _learn(self, words: Words, assembly: Assembly) -> models.Model:
        from isotok.training.unigram.learning import learn_pieces

        reserved, unknown = self._special_texts(), self.unk_token
        if unknown is not None and unknown not in reserved:
            reserved.insert(0, unknown)
        pieces = learn_pieces(
            words,
            self._progress(),
            vocab_size=self.vocab_size,
            reserved=reserved,
            initial_alphabet=self.initial_alphabet,
            max_piece_length=self.max_piece_length,
            seed_size=self.seed_size,
            shrinking_factor=self.shrinking_factor,
            n_sub_iterations=self.n_sub_iterations,
        )
        vocab = [[token, 0.0] for token in reserved] + list(map(list, pieces))
        return models.Unigram(vocab, None if unknown is None else reserved.index(unknown))


def default_trainer(model: models.Model) -> Trainer:
    kinds = BpeTrainer, WordPieceTrainer, WordLevelTrainer, UnigramTrainer
    return next(kind() for kind in kinds if isinstance(model, kind._model))


def to_trainer(trainer: Any) -> Trainer:
    """Takes one of these, or one of the reference."""
    if isinstance(trainer, Trainer):
        return trainer
    kinds = BpeTrainer, WordPieceTrainer, WordLevelTrainer, UnigramTrainer
    for kind in kinds:
        if (type(trainer).__module__, type(trainer).__name__) == (
            "tokenizers.trainers",
            kind.__name__,
        ):
            import json

            (state,) = json.loads(trainer.__getstate__()).values()  # some options have no getter
            return kind(**{n: getattr(trainer, n, state.get(n)) for n in kind._options()})
    raise TypeError(f"`trainer` must be a trainer of isotok.trainers, not {type(trainer).__name__}")
