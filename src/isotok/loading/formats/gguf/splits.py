"""What each name in `tokenizer.ggml.pre` means to llama.cpp.

The regexes say what llama.cpp does, which is not always what its own regexes say: it runs some by
code, and the rest on a text in which all letters beyond ASCII look alike.
"""

from typing import NamedTuple

from isotok.spec.pre_tokenizers import Behavior

Split = str | tuple[str, Behavior]
"""A regex whose matches are isolated, unless it comes with another behaviour."""

_CONTRACTION = "(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_OTHERS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s+(?!\S)|\s+"
_BREAKS = rf"\s*[\r\n]+|{_SPACES}"
_MARKED = r"[\p{L}\p{M}]"
_DIGIT, _DIGITS, _NUMBER = r"\p{N}", r"\p{N}{1,3}", r"\p{N}+"
_FROM_THE_RIGHT = r"(?<!\p{N})\p{N}{1,2}(?=(?:\p{N}{3})*(?!\p{N}))|\p{N}{3}"
_THOUSANDS: Split = (_FROM_THE_RIGHT, "MergedWithPrevious")
_HAN_AND_KANA = r"[\u4E00-\u9FA5\u3040-\u30FF]+"
_DEEPSEEK_SCRIPTS = r"[\u0800-\u9FA5\uAC00-\uD7FF&&\S]+"
_PHRASES = r" ?[^(\s|.,!?…。，、।۔،)]+"
_HAN = (
    r"\u3400-\u4DBF\u4E00-\u9FFF\uF900-\uFAFF\x{20000}-\x{2A6DF}\x{2A700}-\x{2EBEF}"
    r"\x{2F800}-\x{2FA1F}"
)
_DEEPSEEK_LETTERS = """
    41-5A 61-7A B5 C0-D6 D8-F6 F8-1BA 1BC-1BF 1C4-293 295-2AF 370-373 376 377 37B-37D 37F 386
    388-38A 38C 38E-3A1 3A3-3F5 3F7-481 48A-52F 531-556 10A0-10C5 13A0-13F5 13F8-13FD 1C90-1CBA
    1CBD-1CBF 1D00-1D2B 1D6B-1D77 1D79-1D9A 1E00-1F15 1F18-1F1D 1F20-1F45 1F48-1F4D 1F50-1F57
    1F59 1F5B 1F5D 1F5F-1F7D 1F80-1FB4 1FB6-1FBC 1FBE 1FC2-1FC4 1FC6-1FCC 1FD0-1FD3 1FD6-1FDB
    1FE0-1FEC 1FF2-1FF4 1FF6-1FFC 2102 2107 210A-2113 2115 2119-211D 2124 2126 2128 212A-212D
    212F-2134 2139 213C-213F 2145-2149 214E 2183 2184 2C00-2C7B 2C7E-2CE4 2CEB-2CEE 2CF2 2CF3
    A640-A66D A680-A69B A722-A76F A771-A787 A78B-A78E AB70-ABBF FB00-FB06 FB13-FB17 FF21-FF3A
    FF41-FF5A 10400-1044F 104B0-104D3 104D8-104FB 10C80-10CB2 10CC0-10CF2 118A0-118DF
    1E900-1E943
"""
_ASIAN_SCRIPTS = """
    4E00-9FFF 3400-4DBF 8C48-FAFF 3040-309F 30A0-30FF FF65-FF9F 2F00-2FDF E40-E7F E80-EFF
    1780-17FF 1000-109F AA60-AA7F A9E0-A9FF AC00-D7AF 1100-11FF
"""


def _members(codes: str) -> str:
    return "".join(["\\x{" + item.replace("-", "}-\\x{") + "}" for item in codes.split()])


def _words(
    word: str = r"\p{L}+",
    number: str = _DIGITS,
    others: str = rf"{_OTHERS}[\r\n]*",
    spaces: str = _BREAKS,
    contraction: str = f"{_CONTRACTION}|",
) -> str:
    """Llama 3's regex, or one with other parts."""
    return f"{contraction}{_LEAD}{word}|{number}|{others}|{spaces}"


def _cased(ending: str, number: str) -> str:
    upper, lower = f"[{_MARKED}&&[^a-z]]", f"[{_MARKED}&&[^A-Z]]"
    # Where the first choice fails, no lower case follows.
    return _uncased(f"(?:{upper}*{lower}+|{upper}+){ending}", number)


def _uncased(word: str, number: str) -> str:
    return _words(word, number, rf"{_OTHERS}[\r\n/]*", contraction="")


def _deepseek(after_symbols: str) -> str:
    return (
        r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?"
        rf"{_MARKED}+| ?[\p{{P}}\p{{S}}]+{after_symbols}"
    )


_GPT2 = rf"'s|'t|'re|'ve|'m|'ll|'d| ?\p{{L}}+| ?{_NUMBER}|{_OTHERS}|{_SPACES}"
_QWEN2 = _words(number=_DIGIT)
_ANY_CASE = f"{_MARKED}+{_CONTRACTION}?"
_DEEPSEEK3 = _deepseek(rf"[\r\n]*|{_BREAKS}")
_HALVES = "|".join(rf"\s{{{1 << power}}}(?!\S)" for power in range(9, 1, -1))
_LINES = r"\n+"

# The splits, and the names that have them. After a name stand the options that it sets:
#   w  a word that is a token is not merged     c  decoding takes the space before punctuation away
#   b  BOS is added unless the file says not    B  BOS is always added
#   p  a pair of texts gets SEP between them    m  the model works on characters, with ▁ for a space
#   r  a whole run of newlines may be a token   e  each ▁ starts a word, and each line has one
#   z  a zero-width non-joiner after [ or < is dropped
_TABLE: list[tuple[tuple[Split, ...], str]] = [
    ((r"[\p{P}$+<=>^~|]+", _GPT2, _NUMBER, "[0-9]{3}"), "default:c"),
    ((r"[\p{P}$+<=>^~|`]+", _GPT2, "[0-9]{3}"), "falcon:c"),
    (
        (_GPT2,),
        """gpt-2:c phi-2:c jina-es:c jina-de:c gigachat:c jina-v2-es:c jina-v2-de:c a.x-4.0:c
        mellum:c modern-bert:c jina-v1-en:cp jina-v2-code:cp roberta-bpe:cp mpt:c olmo:c jais:c
        exaone4 trillion granite-docling""",
    ),
    (
        (_DIGIT, _GPT2),
        "starcoder:c refact:c codeshell:c exaone:c minerva-7b:c command-r smollm mellum2",
    ),
    (
        (_words(),),
        """llama3:wbc llama-v3:wbc llama-bpe:wbc falcon3:wbc falcon-h1:wbc midm-2.0:wbc
        jina-v5-nano:wbc lfm2:wb dbrx smaug-bpe:c chatglm-bpe glm4:w glm5:w""",
    ),
    (
        (_QWEN2,),
        """qwen2 deepseek-r1-qwen kormo f2llmv2 domyn-edge stablelm2:c megrez:c hunyuan solar-open
        grok-2""",
    ),
    ((_words(f"{_MARKED}+", _DIGIT, r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*"),), "qwen35"),
    ((_words(number=_DIGIT, contraction=""),), "ufakzeka"),
    ((_words(number=_DIGIT, others=_OTHERS),), "seed-coder"),
    (
        (_words(number=_DIGIT, spaces=rf"\s*[\r\n]|{_SPACES}"),),
        "bailingmoe bailingmoe2 llada-moe",
    ),
    ((_words(spaces=rf"\s*[\r\n]+|{_HALVES}|\s{{1,2}}(?!\S)|\s"),), "jais-2:c"),
    (
        (
            _words(
                rf"\p{{L}}(?:{_MARKED}| \p{{L}})*",
                _DIGIT,
                rf"{_OTHERS}[\r\n/]?",
                rf"\s*[\r\n]|{_SPACES}",
            ),
        ),
        "exaone-moe:c",
    ),
    (
        (_words(r"[\p{L}\p{M}\u200C\u200D]+", contraction=f"{_CONTRACTION}|'ſ|"),),
        "k2-horizon",
    ),
    ((_words(rf"[\p{{L}}&&[^{_HAN}]]+{_CONTRACTION}?", contraction=f"[{_HAN}]+|"),), "kimi-k2"),
    ((_DIGITS, _words(number=_NUMBER)), "minicpm5:w"),
    ((_LINES, _QWEN2), "laguna"),
    (
        (_cased(f"{_CONTRACTION}?", _DIGITS),),
        "gpt-4o llama4 kanana2 talkie minimax-m2 inkling2:w granite-embed-multi-97m:w",
    ),
    ((_cased("", _DIGIT),), "tekken:wb pixtral:wb nemotron-3.5-embed:wbcz"),
    ((_cased("", _NUMBER), _THOUSANDS), "tekken-num3:wb"),
    ((_THOUSANDS, _uncased(_ANY_CASE, _DIGITS)), "tiny_aya cohere2moe"),
    (
        (
            r"[\uAC00-\uD7A3\u3131-\u318E]+|[！…“”‘’—：；，\u3001-\u303F\uFE30-\uFE4F]+"
            rf"|[\u3105-\u312F]+|{_HAN_AND_KANA}",
            _uncased(_ANY_CASE, _DIGIT),
        ),
        "youtu:w",
    ),
    (
        (_DIGITS, _HAN_AND_KANA, rf"{_LEAD}{_ANY_CASE}| ?[\p{{P}}\p{{S}}]+[\r\n]*|{_BREAKS}"),
        "flint",
    ),
    ((_DIGITS, _HAN_AND_KANA, _DEEPSEEK3), "deepseek-v3 hunyuan-dense joyai-llm hy_v4"),
    ((_DIGITS, _HAN_AND_KANA, _deepseek(rf"|[\r\n]|{_SPACES}"), _DIGIT), "spark2_5"),
    (
        (
            _THOUSANDS,
            f"[{_members(_ASIAN_SCRIPTS)}]+",
            _DEEPSEEK3,
        ),
        "afmoe",
    ),
    (
        (
            r"[\r\n]",
            rf"\s?[{_members(_DEEPSEEK_LETTERS)}]+",
            r"\s?[!-/:-~\uFF01-\uFF0F\uFF1A-\uFF5E\u2018-\u201F\u3001\u3002]+",
            r"\s+\z",
            _DEEPSEEK_SCRIPTS,
            _NUMBER,
        ),
        "deepseek-llm",
    ),
    ((r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _DEEPSEEK_SCRIPTS, _DIGIT), "deepseek-coder"),
    ((_PHRASES,), "poro-chat bloom:c gpt3-finnish:c"),
    ((_PHRASES, _DIGIT), "viking"),
    (
        (
            "<sentinel:[0-9]+>",
            "IMGIMG[A-I]{1,4}Z",
            r"[\t\n]| {4}| {2}",
            _DIGIT,
            r"[\p{P}!-/:-@\[-`{-~]",
            _GPT2,
        ),
        "chameleon:b",
    ),
    (
        (
            _NUMBER,
            ("(?<![0-9])[0-9]{1,2}(?=(?:[0-9]{3})+(?![0-9]))", "MergedWithPrevious"),
            ("[0-9]{3}", "MergedWithNext"),
        ),
        "superbpe",
    ),
    ((rf"{_DIGITS}| ?[^\s\p{{L}}\p{{N}}]{{2,}}[\r\n/]*| +(?!\S)",), "zonos3"),
    ((_LINES,), "gemma4:mrB granite-embed-multi-311m:mrB mmbert:mrec sarvam-moe:m domyn-small:mc"),
]


class SplitRules(NamedTuple):
    splits: tuple[Split, ...]
    options: str


RULES = {
    name: SplitRules(splits, options)
    for splits, names in _TABLE
    for name, _, options in (entry.partition(":") for entry in names.split())
}
