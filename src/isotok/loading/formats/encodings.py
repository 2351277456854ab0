"""Published tiktoken encodings: what their rank files leave out."""

from typing import NamedTuple


class PublishedEncoding(NamedTuple):
    sha256: str
    pattern: str
    special_tokens: dict[int, str]
    eos_token: str | None = "<|endoftext|>"
    bos_token: str | None = None


_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_R50K = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
# tiktoken's own cl100k pattern also keeps the whitespace at the end of a text in one piece. That
# changes no id: no token holds a line break and ends in other whitespace, so none spans our cut.
_CL100K = (
    rf"{_CONTRACTION}|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|\p{{N}}{{1,3}}"
    rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_SPACES}"
)


def _cased_pattern(letter_limit: str, after_punctuation: str) -> str:
    lead = r"[^\r\n\p{L}\p{N}]?"
    upper = rf"[\p{{Lu}}\p{{Lt}}\p{{Lm}}\p{{Lo}}\p{{M}}{letter_limit}]"
    lower = rf"[\p{{Ll}}\p{{Lm}}\p{{Lo}}\p{{M}}{letter_limit}]"
    return (
        rf"{lead}{upper}*{lower}+{_CONTRACTION}?|{lead}{upper}+{lower}*{_CONTRACTION}?"
        rf"|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[{after_punctuation}]*|{_SPACES}"
    )


def _numbered(first_id: int, *names: str) -> dict[int, str]:
    return {token_id: f"<|{name}|>" for token_id, name in enumerate(names, first_id)}


_RESERVED = [f"reserved_special_token_{number}" for number in range(248)]

ENCODINGS = {
    "r50k_base": PublishedEncoding(
        "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
        _R50K,
        _numbered(50256, "endoftext"),
    ),
    "p50k_base": PublishedEncoding(
        "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
        _R50K,
        _numbered(50256, "endoftext"),
    ),
    "cl100k_base": PublishedEncoding(
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        _CL100K,
        _numbered(100257, "endoftext", "fim_prefix", "fim_middle", "fim_suffix")
        | _numbered(100276, "endofprompt"),
    ),
    "o200k_base": PublishedEncoding(
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        _cased_pattern("", r"\r\n/"),
        _numbered(199999, "endoftext") | _numbered(200018, "endofprompt"),
    ),
    # Every Llama 3 release has this file. The names are those of 3.1, which uses the most ids.
    "llama3": PublishedEncoding(
        "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
        _CL100K,
        _numbered(128000, "begin_of_text", "end_of_text", *_RESERVED[:2])
        | _numbered(128004, "finetune_right_pad_id", _RESERVED[2], "start_header_id")
        | _numbered(128007, "end_header_id", "eom_id", "eot_id", "python_tag", *_RESERVED[3:]),
        eos_token="<|end_of_text|>",
        bos_token="<|begin_of_text|>",
    ),
    # Its special tokens are in each model's tokenizer_config.json.
    "kimi-k2": PublishedEncoding(
        "b6c497a7469b33ced9c38afb1ad6e47f03f5e5dc05f15930799210ec050c5103",
        r"[\p{Han}]+|" + _cased_pattern(r"&&[^\p{Han}]", r"\r\n"),
        {},
        eos_token=None,
    ),
}
