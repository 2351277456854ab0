"""The stages that give llama.cpp's ids, for each kind in `tokenizer.ggml.model`."""

from binascii import b2a_base64
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from isotok.decoding.llama_cpp import byte_level_spelling
from isotok.errors import SpecError
from isotok.loading.formats.gguf.arrays import read_merges
from isotok.loading.formats.gguf.characters import bert_normalizer, with_old_categories
from isotok.loading.formats.gguf.header import Header
from isotok.loading.formats.gguf.splits import RULES, Split
from isotok.loading.formats.gguf.tokens import KEYS
from isotok.loading.formats.piece_list import NORMAL, UNUSED, USER_DEFINED, PieceList
from isotok.loading.formats.sentencepiece import scored_bpe
from isotok.spec import Model, Normalizer, Pattern, PreTokenizer, models, normalizers
from isotok.spec import pre_tokenizers as splitters
from isotok.vocab.deriving import IS_MADE, IS_PART, MAY_TIE

# What stands alone in BERT: punctuation, all ASCII symbols, and these Chinese characters.
_BERT_ALONE = (
    r"\p{P}$+<=>^`|~\u3400-\u4DBF\u4E00-\u9FFF\uF900-\uFAFF\x{20000}-\x{2A6DF}"
    r"\x{2A700}-\x{2B81F}\x{2B920}-\x{2CEAF}\x{2F800}-\x{2FA1F}"
)
_BYTES_IN_TEXT = bytes([*range(0xC0), *range(0xC2, 0xF5)])


class GgufStages(NamedTuple):
    model: Model
    normalizers: list[Normalizer]
    splitters: list[PreTokenizer]
    options: str
    """Those of `splits.py`, and these, of which a file can turn the first two off:

    E  EOS is added                    s  decoding drops the first space
    S  BOS and SEP are always added    f  decoding always drops the first space
    """


def _regex(text: str) -> Pattern:
    return Pattern(with_old_categories(text), True)


def _split(rule: Split) -> PreTokenizer:
    text, behavior = (rule, "Isolated") if isinstance(rule, str) else rule
    return splitters.Split(_regex(text), behavior, invert=False)  # type: ignore[arg-type]


def _escape_spaces(scheme: Any = "never", split: bool = False) -> PreTokenizer:
    return splitters.Metaspace("▁", scheme, split)


def _by_merges(header: Header, pieces: PieceList, unknown_id: int | None) -> GgufStages:
    is_gemma = header.text(f"{KEYS}model") == "gemma4"
    name = "gemma4" if is_gemma else header.text(f"{KEYS}pre") or "default"
    if name not in RULES:
        raise SpecError(f"{KEYS}pre", f"isotok does not know how llama.cpp splits for {name!r:.60}")
    splits, options = list(map(_split, RULES[name].splits)), RULES[name].options
    lines = header.strings(f"{KEYS}merges")
    if lines is None:
        raise SpecError(f"{KEYS}merges", "the file lists no merges")
    vocab: Any = pieces.vocabulary
    merges = read_merges(lines, f"{KEYS}merges", vocab)
    model = models.BPE(vocab, merges, byte_fallback="m" in options, ignore_merges="w" in options)
    rewrites: list[Normalizer] = []
    if "z" in options:
        rewrites.append(normalizers.Replace(_regex(r"(?<=[\[<])\u200C"), ""))
    scheme = header.text(f"{KEYS}metaspace.prepend_scheme", "never")
    if scheme != "never" and (scheme != "first" or "m" not in options):
        raise SpecError(f"{KEYS}metaspace.prepend_scheme", f"{scheme!r:.40} does not fit {name}")
    if "m" not in options:
        to_bytes = splitters.ByteLevel(False, trim_offsets=False, use_regex=False)
        return GgufStages(
            model, rewrites, [*splits, to_bytes, *_drop_missing(pieces, options)], options
        )

    if "e" in options:
        rewrites.append(normalizers.Replace(_regex(r"(?<![^\n])(?=[^\n ▁])"), "▁"))
    runs = [(pieces.text(i), i) for i in pieces.ids_with_inner("\n")] if "r" in options else []
    if runs := [(text, i) for text, i in runs if not text.strip("\n")]:
        splits.insert(0, splitters.RunPieces(tuple(runs)))
    if scheme == "first":
        splits, options = [_escape_spaces("first"), *splits], f"{options}f"
    return GgufStages(model, rewrites, [*splits, _escape_spaces(split="e" in options)], options)


def _drop_missing(pieces: PieceList, options: str) -> list[PreTokenizer]:
    """Like the reference, llama.cpp drops a byte that has no token, but merges nothing over it."""
    missing = [char for char in byte_level_spelling(_BYTES_IN_TEXT) if pieces.find(char) is None]
    if not missing:
        return []
    if "w" in options:
        raise SpecError(f"{KEYS}tokens", f"{missing[0]!r} is missing, which this `pre` needs")
    members = "".join(f"\\u{ord(char):04X}" for char in missing)
    return [splitters.Split(Pattern(f"[{members}]", True), "Removed", invert=False)]


def _by_scores(header: Header, pieces: PieceList, unknown_id: int | None) -> GgufStages:
    """Unlike in SentencePiece, tokens of every kind merge."""
    roles = dict.fromkeys(range(256), IS_PART | IS_MADE | MAY_TIE)
    model = scored_bpe(pieces, roles, unknown_id, byte_fallback=True, hidden="")
    prefix: list[Normalizer] = [normalizers.Prepend("▁")]
    prefix *= header.flag(f"{KEYS}add_space_prefix", True)
    return GgufStages(model, prefix, [_escape_spaces()], "mbs")


def _word_pieces(header: Header, pieces: PieceList, unknown_id: int | None) -> GgufStages:
    """A word's first token starts with ▁, and the others have no prefix."""
    lowercase = header.flag(f"{KEYS}normalizer.lowercase", True)
    strip_accents = header.flag(f"{KEYS}normalizer.strip_accents", lowercase)
    vocab: Any = pieces.vocabulary
    model = models.WordPiece(vocab, pieces.text(_required(unknown_id)), "", 1 << 32)
    # Metaspace adds no ▁ to a word that starts with one.
    typed_marks = normalizers.Replace(_regex(rf"(?<![^\s{_BERT_ALONE}])▁"), "▁▁")
    words = [splitters.WhitespaceSplit(), _split(f"[{_BERT_ALONE}]"), _escape_spaces("always")]
    return GgufStages(model, [bert_normalizer(lowercase, strip_accents), typed_marks], words, "mcS")


def _unigram(header: Header, pieces: PieceList, unknown_id: int | None) -> GgufStages:
    if header.flag(f"{KEYS}normalizer.nfc", False):
        raise SpecError(f"{KEYS}normalizer.nfc", "isotok does not have llama.cpp's NFC")
    user_ids = pieces.ids_of_kind(USER_DEFINED)
    in_use = (NORMAL, USER_DEFINED, UNUSED)
    reserved = pieces.ids_of_kind(*(kind for kind in range(256) if kind not in in_use))
    lowest_id, highest = pieces.score_range(NORMAL)
    vocab: Any = pieces.scored(dict.fromkeys(user_ids, 0.0))
    model = models.LlamaCppUnigram(vocab, _required(unknown_id), False, tuple(reserved), lowest_id)

    rules = _rules(header, list(map(pieces.text, user_ids)))
    rewrites: list[Normalizer] = [rules]
    if header.flag(f"{KEYS}add_space_prefix", False) and not rules.marks_words:
        # A text of only spaces gets none.
        rewrites += [normalizers.Prepend(" "), normalizers.Replace(_regex(r"\A (?= *\z)"), "")]
    # Words can be encoded alone if all paths pass each ▁, and no sum is rounded. A 32-bit score of
    # 1 or more in size is a multiple of 2^-23, so a double holds sums of them up to 2^30 exactly.
    mark = pieces.find("▁")
    has_words = mark is not None and mark not in reserved and not pieces.ids_with_inner("▁")
    has_words &= max(highest, pieces.score_range(UNUSED)[1]) <= -1
    return GgufStages(model, rewrites, [_escape_spaces(split=has_words)], "mE")


def _rules(header: Header, user_pieces: list[str]) -> normalizers.SentencePieceRules:
    """llama.cpp leaves any start of a user-defined token as it is, even a part of a character."""
    if foreign := [text for text in user_pieces if not text.isascii()]:
        cause = f"with the user-defined token {foreign[0]!r:.40}, llama.cpp breaks characters apart"
        raise SpecError(f"{KEYS}tokens", cause)
    if any(len(text) > 1024 for text in user_pieces):
        raise SpecError(f"{KEYS}tokens", "a user-defined token is longer than 1024 bytes")
    starts = dict.fromkeys(text[: end + 1] for text in user_pieces for end in range(len(text)))
    charsmap = header.numbers(f"{KEYS}precompiled_charsmap", "Bb") or b""
    return normalizers.SentencePieceRules(
        b2a_base64(charsmap, newline=False).decode(),
        (*starts,),
        header.flag(f"{KEYS}remove_extra_whitespaces", False),
    )


def _required(unknown_id: int | None) -> int:
    if unknown_id is None:
        raise SpecError(f"{KEYS}unknown_token_id", "this kind of tokenizer needs an unknown token")
    return unknown_id


class Kind(NamedTuple):
    pipeline: Callable[[Header, PieceList, int | None], GgufStages]
    default_ids: Mapping[str, int]


KINDS = {
    "gpt2": Kind(_by_merges, {}),
    "gemma4": Kind(_by_merges, {}),
    "llama": Kind(_by_scores, {"unknown": 0, "bos": 1, "eos": 2}),
    "bert": Kind(
        _word_pieces, {"padding": 0, "unknown": 100, "bos": 101, "seperator": 102, "mask": 103}
    ),
    "t5": Kind(_unigram, {"padding": 0, "eos": 1, "unknown": 2}),
}
