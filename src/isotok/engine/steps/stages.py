"""Compiles a normalizer and a pre-tokenizer into steps."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar

from isotok.engine.steps.boundaries import may_match_empty
from isotok.engine.steps.char_map import PAD, REMOVE, TO_SPACE, CharMap
from isotok.engine.steps.chars import named_chars, ranges_of_edges
from isotok.engine.steps.edges import Prepend, Strip
from isotok.engine.steps.inspection import pieces_after, text_after
from isotok.engine.steps.matcher import DfaMatcher, Matcher
from isotok.engine.steps.patterns import Replace, Split
from isotok.engine.steps.rewriter import Rewriter
from isotok.engine.steps.stand_ins import StandIns
from isotok.engine.steps.step import Chain, Step
from isotok.errors import SpecError
from isotok.regex import compile_regex, literal_dfa, runs_dfa, set_dfa
from isotok.spec import Pattern, normalizers, pre_tokenizers
from isotok.unicode import CharSet, char_map, char_set

if TYPE_CHECKING:
    from isotok.spec.normalizers import Normalizer
    from isotok.spec.pre_tokenizers import PreTokenizer

Stage = TypeVar("Stage")
BYTE_LEVEL_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


class Stages:
    """The steps of a normalizer and of a pre-tokenizer, each in the order in which they run."""

    def __init__(
        self, normalizer: Normalizer | None = None, pre_tokenizer: PreTokenizer | None = None
    ) -> None:
        self.normalizing = Chain(_steps(normalizer, "normalizer", _normalizer_steps))
        self.splitting = Chain(_steps(pre_tokenizer, "pre_tokenizer", _pre_tokenizer_steps))
        self.cuts_longest_first = normalizers.LongestTokensFirst() in getattr(
            normalizer, "normalizers", (normalizer,)
        )
        steps = self.normalizing.steps + self.splitting.steps
        # Text that has no width in the input makes the reference's later steps repeat text or fail.
        first = next((i for i, step in enumerate(steps) if _makes_zero_width(step)), len(steps))
        self.may_misalign = any(map(_reads_alignments, steps[first + 1 :]))

    def normalize(self, text: str) -> str:
        return text_after(self.normalizing, text, self.may_misalign)

    def pre_tokenize(self, text: str) -> list[tuple[str, tuple[int, int]]]:
        return pieces_after(self.splitting, text)


def _makes_zero_width(step: Step) -> bool:
    if isinstance(step, Replace):
        return bool(step.content) and may_match_empty(step.matcher.dfa)
    return isinstance(step, Prepend) and step.is_empty


def _reads_alignments(step: Step) -> bool:
    """The other steps only copy spans."""
    return (isinstance(step, Rewriter) and step.positional) or (
        isinstance(step, Prepend) and step.only_first
    )


def _steps(
    stage: Stage | None, path: str, compile_one: Callable[[Stage], Iterator[Step]]
) -> Iterator[Step]:
    for field in ("normalizers", "pretokenizers"):
        if hasattr(stage, field):
            for index, inner in enumerate(getattr(stage, field)):
                yield from _steps(inner, f"{path}.{field}[{index}]", compile_one)
            return
    if stage is not None:
        try:
            yield from compile_one(stage)
        except ValueError as error:
            raise SpecError(path, f"{type(stage).__name__}: {error}") from None


def _normalizer_steps(normalizer: Normalizer) -> Iterator[Step]:
    match normalizer:
        case normalizers.NFC() | normalizers.NFD() | normalizers.NFKC() | normalizers.NFKD():
            yield _unicode_form(type(normalizer).__name__)
        case normalizers.BertNormalizer(strip_accents=strip_accents, lowercase=lowercase):
            if normalizer.clean_text:
                yield _acting_on("bert_removed", REMOVE)
                yield _other_spaces_to_space()
            if normalizer.handle_chinese_chars:
                yield _acting_on("bert_chinese", PAD)
            if lowercase if strip_accents is None else strip_accents:
                yield _unicode_form("NFD")
                yield _acting_on("bert_accent", REMOVE)
            if lowercase:
                yield _lowercase()
        case normalizers.Strip(strip_left=left, strip_right=right):
            yield Strip(named_chars("whitespace"), left, right)
        case normalizers.StripAccents():
            yield _acting_on("combining_mark", REMOVE)
        case normalizers.Lowercase():
            yield _lowercase()
        case normalizers.Nmt():
            yield _acting_on("nmt_removed", REMOVE)
            yield _acting_on("nmt_space", TO_SPACE)
        case normalizers.Precompiled(precompiled_charsmap=charsmap):
            yield _precompiled(charsmap)
        case normalizers.Replace(pattern=pattern, content=content):
            yield _replace(pattern, content)
        case normalizers.Prepend(prepend=prefix):
            yield Prepend(prefix)
        case normalizers.ByteLevel():
            yield bytes_to_stand_ins()
        case normalizers.SentencePiece() | normalizers.SentencePieceRules():
            from isotok.engine.steps.sentencepiece import SentencePieceNormalizer

            yield SentencePieceNormalizer(normalizer)
        case normalizers.CharacterMap():
            from isotok.engine.steps.range_map import range_map

            yield range_map(normalizer)
        case normalizers.LongestTokensFirst():
            pass
        case _:
            raise ValueError("no such normalizer")


def _pre_tokenizer_steps(stage: PreTokenizer) -> Iterator[Step]:
    match stage:
        case pre_tokenizers.Split(pattern=pattern, behavior=behavior, invert=invert):
            yield Split(_matcher(pattern), behavior, invert)
        case pre_tokenizers.ByteLevel():
            if stage.add_prefix_space:
                yield Prepend(" ", unless=" ")
            if stage.use_regex:
                yield Split(_matcher(Pattern(BYTE_LEVEL_PATTERN, True)), "Isolated")
            yield bytes_to_stand_ins()
        case pre_tokenizers.Metaspace(replacement=mark, prepend_scheme=scheme):
            # The reference replaces first. This order gives the same, and lets the memo replace.
            if scheme != "never":
                yield Prepend(mark, unless=mark + " ", only_first=scheme == "first")
            yield _replace(Pattern(" ", False), mark)
            if stage.split:
                yield Split(_matcher(Pattern(mark, False)), "MergedWithNext")
        case pre_tokenizers.BertPreTokenizer():
            yield Split(_one_of("whitespace"), "Removed")
            yield Split(_one_of("punctuation"), "Isolated")
        case pre_tokenizers.WhitespaceSplit():
            yield Split(_one_of("whitespace"), "Removed")
        case pre_tokenizers.Whitespace():
            word = char_set("rust_word")
            runs = runs_dfa([word, ~(word | char_set("rust_space"))])
            yield Split(DfaMatcher(runs), "Removed", invert=True)
        case pre_tokenizers.Punctuation(behavior=behavior):
            yield Split(_one_of("punctuation"), behavior)
        case pre_tokenizers.Digits(individual_digits=individual):
            yield Split(_one_of("numeric"), "Isolated" if individual else "Contiguous")
        case pre_tokenizers.CharDelimiterSplit(delimiter=delimiter):
            yield Split(_matcher(Pattern(delimiter, False)), "Removed")
        case pre_tokenizers.UnicodeScripts():
            from isotok.engine.steps.splitters import UnicodeScripts

            yield UnicodeScripts()
        case pre_tokenizers.FixedLength(length=length):
            from isotok.engine.steps.splitters import FixedLength

            yield FixedLength(length)
        case pre_tokenizers.UserPieces():
            from isotok.engine.steps.sentencepiece import user_pieces_step

            yield user_pieces_step(stage)
        case _:
            raise ValueError("no such pre-tokenizer")


@lru_cache(maxsize=32)
def _matcher(pattern: Pattern) -> Matcher:
    try:
        dfa = compile_regex(pattern.text) if pattern.is_regex else literal_dfa(pattern.text)
    except OverflowError:
        dfa = None
    if dfa is not None:
        return DfaMatcher(dfa)
    from isotok.engine.steps.backtracker import Backtracker
    from isotok.regex.oniguruma import escape

    return Backtracker(pattern.text if pattern.is_regex else escape(pattern.text))


def _replace(pattern: Pattern, content: str) -> Replace:
    is_one_char = len(pattern.text) == 1 and not (pattern.is_regex and pattern.text in ".^$|")
    return Replace(_matcher(pattern), content, pattern.text if is_one_char else "")


@cache
def _one_of(name: str) -> Matcher:
    return DfaMatcher(set_dfa(char_set(name)))


@cache
def _acting_on(name: str, action: int) -> Step:
    return CharMap(ranges_of_edges(char_set(name).edges, action))


@cache
def _other_spaces_to_space() -> Step:
    return CharMap(ranges_of_edges((char_set("whitespace") - CharSet.of(" ")).edges, TO_SPACE))


@cache
def _lowercase() -> Step:
    return CharMap(images=char_map("lowercase"))


@cache
def bytes_to_stand_ins() -> Step:
    return StandIns()


@cache
def _unicode_form(name: str) -> Step:
    from isotok.engine.steps.forms import UnicodeForm

    return UnicodeForm(compatible="K" in name, composes=name.endswith("C"))


@lru_cache(maxsize=4)
def _precompiled(charsmap: str) -> Step:
    from binascii import a2b_base64

    from isotok.engine.steps.precompiled import Precompiled

    return Precompiled(a2b_base64(charsmap, strict_mode=True))
