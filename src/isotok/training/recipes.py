"""Whole tokenizers from counted words, as `isotok train` makes them.

Unlike `Tokenizer.train`, a recipe sees to all that must fit the new vocabulary: the byte alphabet,
fallback bytes, the unknown token, and the ids of added tokens and in the post-processor.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from isotok.api.inner import assembly_of
from isotok.api.stages.classes import byte_alphabet
from isotok.api.tokenizer import Tokenizer
from isotok.engine.steps.stages import bytes_to_stand_ins
from isotok.loading.formats.encodings import ENCODINGS
from isotok.loading.formats.portable import portable_spec
from isotok.loading.model_tokenizer import ModelTokenizer
from isotok.spec import AddedToken, Pattern, Spec, decoders, models, pre_tokenizers, processors
from isotok.training.bpe.learning import FALLBACK_BYTES
from isotok.training.trainers import ContinuedBpeTrainer, Trainer, default_trainer
from isotok.vocab.merges import Merges

if TYPE_CHECKING:
    from isotok.training.words import Words

END_OF_TEXT = "<|endoftext|>"
# What a ModelTokenizer knows besides its pipeline.
_DESCRIPTION = (
    *("special_tokens_map", "model_max_length", "chat_templates", "chat_control_tokens"),
    *("transformers_settings", "encode_special_tokens"),
)


def default_model() -> ModelTokenizer:
    """A byte-level BPE without a vocabulary. Its pattern keeps marks with their letters."""
    split = pre_tokenizers.Split(Pattern(ENCODINGS["o200k_base"].pattern, True), "Isolated", False)
    model = ModelTokenizer.from_spec(
        Spec(
            models.BPE({}, Merges()),
            added_tokens=(_special(END_OF_TEXT),),
            pre_tokenizer=pre_tokenizers.Sequence(
                (split, pre_tokenizers.ByteLevel(False, False, False))
            ),
            decoder=decoders.ByteLevel(False, False, False),
        )
    )
    model.eos_token = END_OF_TEXT
    return model


class Recipe:
    """Count words with `tokenizer`, leaving out its added tokens, and give them to `finish`."""

    tokenizer: Tokenizer
    trainer: Trainer

    def __init__(self, base: ModelTokenizer, spec: Spec, special_tokens: Sequence[str]) -> None:
        self.base = base
        known = {token.content for token in spec.added_tokens}
        new = [_special(text) for text in dict.fromkeys(special_tokens) if text not in known]
        self.spec = spec.replace(added_tokens=(*spec.added_tokens, *new))
        self.tokenizer = Tokenizer.from_spec(self.spec)

    def set_options(self, **options: int | None) -> None:
        """Those that are None stay as they are."""
        for name, value in options.items():
            if value is not None and not hasattr(self.trainer, name):
                raise ValueError(f"a {type(self.spec.model).__name__} is trained without {name}")
            if value is not None:
                setattr(self.trainer, name, value)

    def _affixes(self) -> set[tuple[str, str]]:
        """What can stand before and after a character, by its place in a word."""
        prefix = getattr(self.spec.model, "continuing_subword_prefix", None) or ""
        suffix = getattr(self.spec.model, "end_of_word_suffix", None) or ""
        return set(product(("", prefix), ("", suffix)))

    def _alphabet_limit(self, room: int) -> int:
        """Rare characters must leave half of the room to merges."""
        return room // 2 // len(self._affixes())

    def finish(self, words: Words) -> ModelTokenizer:
        model = self.trainer._learn(words, assembly_of(self.tokenizer))
        tokenizer = ModelTokenizer.from_spec(self._spec_with(model))
        for name in _DESCRIPTION:
            setattr(tokenizer, name, getattr(self.base, name))
        return tokenizer

    def _spec_with(self, model: models.Model) -> Spec:
        return self.spec.replace(model=model)


class Extension(Recipe):
    """The base with more merges. No id changes."""

    def __init__(
        self, base: ModelTokenizer, vocab_size: int, special_tokens: Sequence[str]
    ) -> None:
        super().__init__(base, base.to_spec(), special_tokens)
        if not isinstance(self.spec.model, models.BPE):
            kind = type(self.spec.model).__name__
            raise ValueError(f"only a BPE can be extended, and this model is a {kind}")
        room = vocab_size - self.tokenizer.get_vocab_size()
        if room <= 0:
            raise ValueError(
                f"the vocabulary size counts the old tokens too, so it must be over"
                f" {self.tokenizer.get_vocab_size()}, not {vocab_size}"
            )
        self.trainer = ContinuedBpeTrainer(
            max_vocab_size=vocab_size, limit_alphabet=self._alphabet_limit(room)
        )


class Lookalike(Recipe):
    """The base's pipeline and added tokens, with a new vocabulary."""

    def __init__(
        self, base: ModelTokenizer, vocab_size: int, special_tokens: Sequence[str]
    ) -> None:
        super().__init__(base, portable_spec(base.to_spec())[0], special_tokens)
        old, stages = self.spec.model, assembly_of(self.tokenizer).stages
        unknown = getattr(old, "unk_token", None)
        if isinstance(old, models.Unigram) and old.unk_id is not None:
            unknown = old.vocab[old.unk_id][0]
        has_fallback = getattr(old, "byte_fallback", False)
        is_in_bytes = bytes_to_stand_ins() in stages.normalizing.steps + stages.splitting.steps
        alphabet = byte_alphabet() if is_in_bytes else []
        reserved = [token.content for token in self.spec.added_tokens]
        reserved += [*_tokens_in(self.spec.post_processor), *base.special_tokens_map.values()]
        reserved += ([unknown] if unknown else []) + FALLBACK_BYTES * has_fallback
        for before, after in sorted(self._affixes() - {("", "")}):
            reserved += [before + char + after for char in alphabet]
        reserved = list(dict.fromkeys(reserved))
        if vocab_size <= len(reserved) + len(alphabet):
            raise ValueError(
                f"the vocabulary size must be over {len(reserved) + len(alphabet)}, which the"
                f" special tokens and the bytes take, not {vocab_size}"
            )
        may_omit = (unknown or has_fallback) and not is_in_bytes
        options = {
            "vocab_size": vocab_size,
            "special_tokens": reserved,
            "initial_alphabet": alphabet,
            "limit_alphabet": self._alphabet_limit(vocab_size - len(reserved))
            if may_omit
            else None,
            "unk_token": unknown,
            "continuing_subword_prefix": getattr(old, "continuing_subword_prefix", None),
            "end_of_word_suffix": getattr(old, "end_of_word_suffix", None),
        }
        self.trainer = default_trainer(old)
        for name, value in options.items():
            if hasattr(self.trainer, name):
                setattr(self.trainer, name, value)

    def _spec_with(self, model: models.Model) -> Spec:
        if isinstance(model, models.Unigram) and isinstance(self.spec.model, models.Unigram):
            model = model.replace(byte_fallback=self.spec.model.byte_fallback)
        id_of = Tokenizer.from_spec(Spec(model)).token_to_id
        processor = _renumbered(self.spec.post_processor, id_of)
        return self.spec.replace(model=model, post_processor=processor, padding=None)


def _special(text: str) -> AddedToken:
    return AddedToken(text, normalized=False, special=True)


def _tokens_in(processor: Any) -> Iterator[str]:
    match processor:
        case processors.Sequence():
            for inner in processor.processors:
                yield from _tokens_in(inner)
        case processors.TemplateProcessing():
            for entry in processor.special_tokens.values():
                yield from entry.tokens
        case processors.BertProcessing() | processors.RobertaProcessing():
            yield from (processor.cls[0], processor.sep[0])


def _renumbered(processor: Any, id_of: Callable[[str], int | None]) -> Any:
    match processor:
        case processors.Sequence(processors=inner):
            return processors.Sequence(tuple(_renumbered(each, id_of) for each in inner))
        case processors.TemplateProcessing(special_tokens=entries):
            new = {n: e.replace(ids=list(map(id_of, e.tokens))) for n, e in entries.items()}
            return processor.replace(special_tokens=new)
        case processors.BertProcessing() | processors.RobertaProcessing():
            (first, _), (last, _) = processor.cls, processor.sep
            return processor.replace(cls=(first, id_of(first)), sep=(last, id_of(last)))
    return processor
