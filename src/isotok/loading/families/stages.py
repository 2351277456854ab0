"""The steps that the table of families names, and the stages that they make."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from isotok.loading.families.alternatives import longest_of
from isotok.loading.families.choices import Choices
from isotok.loading.families.completion import spaced_word_ends
from isotok.loading.formats.portable import PIECE_DECODERS
from isotok.spec import Pattern, Record, Spec, decoders, normalizers
from isotok.spec import pre_tokenizers as splitters

if TYPE_CHECKING:
    from isotok.loading.formats.sentencepiece import PieceFile

MARK = "▁"


class Facts(NamedTuple):
    """All that a step can depend on."""

    choices: Choices
    spec: Spec
    """The model and its added tokens."""
    file: PieceFile
    """Only for the steps of a .model."""


Steps = dict[str, Callable[[Facts], list[Any]]]


def with_stages(facts: Facts) -> Spec:
    family = facts.choices.family
    normalizer = family.normalizer
    if family.without_charsmap is not None and not facts.file.charsmap:
        normalizer = family.without_charsmap

    def stage(words: str, steps: Steps, sequence: Callable[[Any], Record]) -> Record | None:
        found = tuple(step for word in words.split() for step in steps[word](facts))
        return sequence(found) if len(found) > 1 else next(iter(found), None)

    return facts.spec.replace(
        normalizer=stage(normalizer, _NORMALIZERS, normalizers.Sequence),
        pre_tokenizer=stage(family.pre_tokenizer, _PRE_TOKENIZERS, splitters.Sequence),
        decoder=stage(family.decoder, _DECODERS, decoders.Sequence),
    )


def _replace(regex: str, content: str) -> Record:
    return normalizers.Replace(Pattern(regex, True), content)


def _isolate(regex: str) -> Record:
    return splitters.Split(Pattern(regex, True), "Isolated", invert=False)


def _qwen_words(letter: str, other: str) -> Record:
    return _isolate(
        rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?{letter}+|\p{{N}}"
        rf"| ?{other}+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )


def _bert_normalizer(facts: Facts) -> list[Record]:
    flag = facts.choices.flag
    lowercase = flag("do_lower_case", None)
    if lowercase is None:
        # A vocabulary that was learnt from lowercased text cannot hold words with capitals.
        vocab: Any = facts.spec.model.vocab
        lowercase = sum(t.isalpha() and t != t.lower() for t in vocab) * 100 <= len(vocab)
    options = flag("clean_text", True), flag("tokenize_chinese_chars"), flag("strip_accents", None)
    return [normalizers.BertNormalizer(*options, lowercase)]


def _scheme(facts: Facts, otherwise: Literal["never", "first"] = "never") -> Any:
    return "always" if facts.choices.flag("add_prefix_space", True) else otherwise


def _llama_has_prefix(facts: Facts) -> bool:
    return bool(facts.choices.flag("add_prefix_space", facts.file.adds_prefix))


def _llama_marks(facts: Facts) -> list[Record]:
    if not _llama_has_prefix(facts):
        return [splitters.Metaspace(MARK, "never", False)]
    return [splitters.Metaspace(MARK, "always" if facts.choices.flag("legacy") else "first", False)]


def _charsmap(facts: Facts) -> list[Record]:
    return [normalizers.Precompiled(facts.file.charsmap)] if facts.file.charsmap else []


def _marks(_: Facts) -> list[Record]:
    return [normalizers.Replace(Pattern(" ", False), MARK)]


def _file_normalizer(facts: Facts) -> list[Record]:
    """With `legacy`, as in SentencePiece, every stretch between added tokens gets its mark."""
    steps = _charsmap(facts)
    if facts.file.normalizer.remove_extra_whitespaces:
        steps += [_replace(r"\A +| +\z", ""), _replace(" {2,}", " ")]
    if facts.file.adds_prefix and facts.choices.flag("legacy"):
        steps.append(normalizers.Prepend(MARK))
    return steps + _marks(facts)


def _file_pre_tokenizer(facts: Facts) -> list[Record]:
    steps: list[Record] = []
    if facts.file.adds_prefix and not facts.choices.flag("legacy"):
        steps.append(splitters.Metaspace(MARK, "first", False))
    if pieces := _user_pieces(facts):
        steps.append(_isolate(longest_of(pieces)))
    return steps


def _user_pieces(facts: Facts) -> list[str]:
    """Without those that the config renames."""
    from isotok.loading.formats.sentencepiece import USER_DEFINED

    renamed = facts.choices.config.renamed
    return [text for text in facts.file.of_kind(USER_DEFINED) if text not in renamed]


def _file_decoder(facts: Facts) -> list[Record]:
    spaces, from_bytes, fuse = PIECE_DECODERS
    steps: list[Record] = [spaces, *[from_bytes] * facts.file.trainer.byte_fallback, fuse]
    return steps + [decoders.Strip(" ", 1, 0)] * facts.file.adds_prefix


_NORMALIZERS: Steps = {
    "nfc": lambda _: [normalizers.NFC()],
    "lowercase": lambda _: [normalizers.Lowercase()],
    "case": lambda facts: [normalizers.Lowercase()] * facts.choices.flag("do_lower_case"),
    "accents": lambda facts: (
        []
        if facts.choices.flag("keep_accents")
        else [normalizers.NFKD(), normalizers.StripAccents()]
    ),
    "quotes": lambda _: [normalizers.Replace(Pattern(two, False), '"') for two in ("``", "''")],
    "bert": _bert_normalizer,
    "bert_cased": lambda _: [normalizers.BertNormalizer(True, True, False, False)],
    "bert_uncased": lambda _: [normalizers.BertNormalizer(True, True, None, True)],
    "charsmap": _charsmap,
    "marks": _marks,
    "strip_end": lambda _: [normalizers.Strip(False, True)],
    "no_last_spaces": lambda _: [_replace(r" +\z", "")],
    "no_newlines": lambda _: [_replace(r"\n", " ")],
    "one_blank": lambda _: [_replace(r"\s+", " ")],
    "one_space": lambda _: [_replace(" {2,}", " ")],
    "one_mark": lambda _: [_replace(" {2,}", MARK)],
    "plain_spaces": lambda _: [_replace(r"\s{2,}|[\n\r\t]", " ")],
    "as_file": _file_normalizer,
}
_CLIP_WORDS = (
    r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
)
_PRE_TOKENIZERS: Steps = {
    "gpt2_words": lambda facts: [splitters.ByteLevel(facts.choices.flag("add_prefix_space"), True)],
    "bytes": lambda facts: [
        splitters.ByteLevel(facts.choices.flag("add_prefix_space"), True, use_regex=False)
    ],
    "qwen2_words": lambda _: [_qwen_words(r"\p{L}", r"[^\s\p{L}\p{N}]")],
    "qwen3.5_words": lambda _: [_qwen_words(r"[\p{L}\p{M}]", r"[^\s\p{L}\p{M}\p{N}]")],
    "clip_words": lambda _: [splitters.Split(Pattern(_CLIP_WORDS, True), "Removed", invert=True)],
    "digits": lambda _: [splitters.Digits(individual_digits=True)],
    "bert": lambda _: [splitters.BertPreTokenizer()],
    "whitespace": lambda _: [splitters.WhitespaceSplit()],
    "punctuation": lambda facts: [splitters.Punctuation()] * facts.choices.flag("split_by_punct"),
    "marks": lambda facts: [splitters.Metaspace(MARK, _scheme(facts))],
    "deberta_marks": lambda facts: [splitters.Metaspace(MARK, _scheme(facts, "first"))],
    "llama_marks": _llama_marks,
    "as_file": _file_pre_tokenizer,
}
_DECODERS: Steps = {
    "bytes": lambda _: [decoders.ByteLevel(add_prefix_space=True, trim_offsets=True)],
    "wordpiece": lambda _: [decoders.WordPiece("##", cleanup=True)],
    "word_ends": lambda facts: [decoders.BPEDecoder(str(facts.choices.family.word_end))],
    "spaced_word_ends": lambda facts: spaced_word_ends(str(facts.choices.family.word_end)),
    "marks": lambda facts: [decoders.Metaspace(MARK, _scheme(facts))],
    "deberta_marks": lambda facts: [decoders.Metaspace(MARK, _scheme(facts, "first"))],
    "pieces": lambda _: list(PIECE_DECODERS),
    "byte_pieces": lambda _: list(PIECE_DECODERS[1:]),
    "unprefix": lambda facts: [decoders.Strip(" ", 1, 0)] * _llama_has_prefix(facts),
    "as_file": _file_decoder,
}
