"""Published tiktoken encodings: what their rank files leave out."""

from collections.abc import Callable
from typing import NamedTuple


class PublishedEncoding(NamedTuple):
    size: int
    """How many ranks the file has."""
    sha256: str
    pattern: str
    """As its own tool writes it."""
    split: str
    """A regex in the syntax of tokenizer.json that gives the same ids with this file."""
    list_special_tokens: Callable[[], dict[str, int]]
    eos_token: str | None = "<|endoftext|>"
    bos_token: str | None = None
    pad_token: str | None = None
    uses_nfc: bool = False

    @property
    def special_tokens(self) -> dict[str, int]:
        """Two names may have one id."""
        return self.list_special_tokens()


_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_R50K = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
_LLAMA3 = (
    rf"{_CONTRACTION}|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|\p{{N}}{{1,3}}"
    rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_SPACES}"
)
_QWEN = _LLAMA3.replace("{1,3}", "")
# Unlike Llama 3's, it keeps the whitespace at the end of a text in one piece. That changes no id of
# cl100k_base: no token holds a line break and ends in other whitespace, so none spans the cut.
_CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)


def _cased_pattern(letter_limit: str, after_punctuation: str) -> str:
    lead = r"[^\r\n\p{L}\p{N}]?"
    upper = rf"[\p{{Lu}}\p{{Lt}}\p{{Lm}}\p{{Lo}}\p{{M}}{letter_limit}]"
    lower = rf"[\p{{Ll}}\p{{Lm}}\p{{Lo}}\p{{M}}{letter_limit}]"
    return (
        rf"{lead}{upper}*{lower}+{_CONTRACTION}?|{lead}{upper}+{lower}*{_CONTRACTION}?"
        rf"|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[{after_punctuation}]*|{_SPACES}"
    )


_O200K = _cased_pattern("", r"\r\n/")
_KIMI = r"[\p{Han}]+|" + _cased_pattern(r"&&[^\p{Han}]", r"\r\n")
_FILL_IN = "fim_prefix fim_middle fim_suffix"
_WHISPER_LANGUAGES = """
    en zh de es ru ko fr ja pt tr pl ca nl ar sv it id hi fi vi he uk el ms cs ro da hu ta no th ur
    hr bg lt la mi ml cy sk te fa lv bn sr az sl kn et mk br eu is hy ne mn bs kk sq sw gl mr pa si
    km sn yo so af oc ka be tg sd gu am yi lo uz fo ht ps tk nn mt sa lb my bo tl mg as tt haw ln ha
    ba jw su
"""


def _numbered(first_id: int, *names: str) -> dict[str, int]:
    return {f"<|{name}|>": i for i, name in enumerate(" ".join(names).split(), first_id)}


def _series(stem: str, start: int, stop: int) -> str:
    return " ".join([f"{stem}_{number}" for number in range(start, stop)])


def _reserved(group: str, start: int, stop: int) -> str:
    return _series(f"{group}_reserved_special_token".lstrip("_"), start, stop)


def _o200k_tokens() -> dict[str, int]:
    return _numbered(199999, "endoftext") | _numbered(200018, "endofprompt")


def _harmony_tokens() -> dict[str, int]:
    return _o200k_tokens() | _numbered(
        199998,
        "startoftext endoftext reserved_200000 reserved_200001 return constrain reserved_200004",
        f"channel start end message {_series('reserved', 200009, 200012)} call",
        _series("reserved", 200013, 201088),
    )


def _llama3_tokens() -> dict[str, int]:
    """Every Llama 3 release has the file. The names are those of 3.1, which uses the most ids."""
    return _numbered(
        128000,
        f"begin_of_text end_of_text {_reserved('', 0, 2)} finetune_right_pad_id",
        f"{_reserved('', 2, 3)} start_header_id end_header_id eom_id eot_id python_tag",
        _reserved("", 3, 248),
    )


def _llama4_tokens() -> dict[str, int]:
    return _numbered(
        200000,
        f"begin_of_text end_of_text {_FILL_IN} header_start header_end eom eot step",
        f"{_reserved('text_post_train', 0, 6)} python_start python_end finetune_right_pad",
        f"{_reserved('text_post_train', 8, 69)} image_start image_end {_reserved('vision', 0, 2)}",
        f"tile_x_separator tile_y_separator {_reserved('vision', 2, 6)} image",
        f"{_reserved('vision', 6, 7)} patch {_reserved('vision', 7, 1048)}",
        f"{_reserved('reasoning', 0, 8)} reasoning_thinking_start reasoning_thinking_end",
        _reserved("", 0, 904),
    )


def _whisper(size: int, sha256: str, more_languages: str = "") -> PublishedEncoding:
    def tokens() -> dict[str, int]:
        return _numbered(
            size,
            f"endoftext startoftranscript {_WHISPER_LANGUAGES} {more_languages}",
            "translate transcribe startoflm startofprev nospeech notimestamps",
            *(f"{step * 0.02:.2f}" for step in range(1501)),
        )

    return PublishedEncoding(size, sha256, _GPT2, _GPT2, tokens)


_R50K_FILE = 50256, "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930"
_P50K_FILE = 50280, "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069"
_O200K_FILE = 199998, "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_WHISPER_FILE = 50257, "b34b360dbb493e781e479794586d661700670d65564001f23024971d1f2fa126"

# Of those that share a file, the first is meant unless another is named.
ENCODINGS = {
    "r50k_base": PublishedEncoding(
        *_R50K_FILE, _R50K, _GPT2, lambda: _numbered(50256, "endoftext")
    ),
    "p50k_base": PublishedEncoding(
        *_P50K_FILE, _R50K, _GPT2, lambda: _numbered(50256, "endoftext")
    ),
    "p50k_edit": PublishedEncoding(
        *_P50K_FILE,
        _R50K,
        _GPT2,
        lambda: _numbered(50256, "endoftext") | _numbered(50281, _FILL_IN),
    ),
    "cl100k_base": PublishedEncoding(
        100256,
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        _CL100K,
        _LLAMA3,
        lambda: _numbered(100257, "endoftext", _FILL_IN) | _numbered(100276, "endofprompt"),
    ),
    "o200k_base": PublishedEncoding(*_O200K_FILE, _O200K, _O200K, _o200k_tokens),
    "o200k_harmony": PublishedEncoding(*_O200K_FILE, _O200K, _O200K, _harmony_tokens),
    "llama3": PublishedEncoding(
        128000,
        "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
        _LLAMA3,
        _LLAMA3,
        _llama3_tokens,
        eos_token="<|end_of_text|>",
        bos_token="<|begin_of_text|>",
    ),
    "llama4": PublishedEncoding(
        200000,
        "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed",
        _O200K,
        _O200K,
        _llama4_tokens,
        eos_token="<|end_of_text|>",
        bos_token="<|begin_of_text|>",
        pad_token="<|finetune_right_pad|>",
    ),
    "qwen": PublishedEncoding(
        151643,
        "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186",
        _QWEN,
        _QWEN,
        lambda: _numbered(151643, "endoftext im_start im_end", _series("extra", 0, 205)),
        uses_nfc=True,
    ),
    # Its special tokens are in each model's tokenizer_config.json.
    "kimi-k2": PublishedEncoding(
        163584,
        "b6c497a7469b33ced9c38afb1ad6e47f03f5e5dc05f15930799210ec050c5103",
        _KIMI,
        _KIMI,
        dict,
        eos_token=None,
    ),
    "whisper": _whisper(*_WHISPER_FILE),
    "whisper-v3": _whisper(*_WHISPER_FILE, "yue"),
    "whisper-en": _whisper(*_R50K_FILE),
}
