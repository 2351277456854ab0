"""The sets of characters that normalizers and pre-tokenizers single out."""

from tokenizers import normalizers, pre_tokenizers

from unicode_tables.normalization import decompositions
from unicode_tables.probing import EVERY_CHAR, changes, set_edges


def bert(**step: bool) -> normalizers.Normalizer:
    steps = ("clean_text", "handle_chinese_chars", "strip_accents", "lowercase")
    return normalizers.BertNormalizer(**dict.fromkeys(steps, False) | step)


def pieces(pre_tokenizer: pre_tokenizers.PreTokenizer, text: str) -> list[str]:
    return [piece for piece, _ in pre_tokenizer.pre_tokenize_str(text)]


def missing(kept: str) -> set[str]:
    return set(EVERY_CHAR).difference(kept)


def removed_by(normalizer: normalizers.Normalizer) -> list[int]:
    return set_edges(missing(normalizer.normalize_str(EVERY_CHAR)))


def dropped_by(pre_tokenizer: pre_tokenizers.PreTokenizer) -> list[int]:
    return set_edges(missing("".join(pieces(pre_tokenizer, EVERY_CHAR))))


def turned_into(result: str, normalizer: normalizers.Normalizer) -> list[int]:
    return set_edges(char for char, text in changes(normalizer).items() if text == result)


def numeric() -> list[int]:
    # Runs of other characters and of digits alternate, and NUL is no digit.
    runs = pieces(pre_tokenizers.Digits(individual_digits=False), EVERY_CHAR)
    return set_edges("".join(runs[1::2]))


def rust_word() -> list[int]:
    # Pieces are all of word characters or have none; "a" joins only the first kind.
    whitespace = pre_tokenizers.Whitespace()
    runs = pieces(whitespace, EVERY_CHAR)
    return set_edges("".join(run for run in runs if len(pieces(whitespace, "a" + run[0])) == 1))


def bert_accent() -> list[int]:
    stripped = missing(bert(strip_accents=True).normalize_str(EVERY_CHAR))
    return set_edges(stripped.difference(decompositions(normalizers.NFD)))


SETS = {
    "whitespace": lambda: dropped_by(pre_tokenizers.WhitespaceSplit()),
    "numeric": numeric,
    "punctuation": lambda: dropped_by(pre_tokenizers.Punctuation("removed")),
    "bert_removed": lambda: turned_into("", bert(clean_text=True)),
    "bert_chinese": lambda: set_edges(changes(bert(handle_chinese_chars=True))),
    "bert_accent": bert_accent,
    "combining_mark": lambda: removed_by(normalizers.StripAccents()),
    "rust_word": rust_word,
    "rust_space": lambda: dropped_by(pre_tokenizers.Whitespace()),
    "nmt_removed": lambda: turned_into("", normalizers.Nmt()),
    "nmt_space": lambda: turned_into(" ", normalizers.Nmt()),
}
