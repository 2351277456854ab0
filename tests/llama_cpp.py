"""llama.cpp's own library, and the cases whose answers are recorded from it.

    python tests/llama_cpp.py PATH/libllama.so    # writes loading/formats/llama_cpp_answers.json

The answers there are from llama.cpp f5e6915c2.
"""

import collections
import ctypes
import functools
import hashlib
import itertools
import json
import random
import sys
import tempfile
from pathlib import Path

from ggufs import BYTE, CONTROL, NORMAL, UNKNOWN, UNUSED, USER_DEFINED, byte_level, gguf

from isotok.decoding.llama_cpp import byte_level_spelling
from isotok.loading.formats.gguf.splits import RULES

ANSWERS = Path(__file__).parent / "loading/formats/llama_cpp_answers.json"


class Options(ctypes.Structure):
    """`llama_model_params`. Its flags start at byte 64 or 72, by the release, after a null."""

    _fields_ = (("bytes", ctypes.c_ubyte * 96),)

    def set_vocab_only(self):
        self.bytes[64 if any(self.bytes[64:72]) else 72] = True


class LlamaCpp:
    def __init__(self, library, path):
        self.library = library = ctypes.CDLL(str(library))
        self.silence = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(
            lambda *_: None
        )
        library.llama_log_set(self.silence, None)
        library.llama_model_default_params.restype = Options
        library.llama_model_load_from_file.restype = ctypes.c_void_p
        library.llama_model_get_vocab.restype = ctypes.c_void_p
        options = library.llama_model_default_params()
        options.set_vocab_only()
        model = library.llama_model_load_from_file(bytes(path), options)
        assert model, f"llama.cpp refuses {path}"
        self.vocab = ctypes.c_void_p(library.llama_model_get_vocab(ctypes.c_void_p(model)))

    def encode(self, text, parse_special=True):
        data = text.encode()
        ids = (ctypes.c_int * (3 * len(data) + 8))()
        count = self.library.llama_tokenize(
            self.vocab, data, len(data), ids, len(ids), True, parse_special
        )
        return ids[:count]

    def decode(self, ids):
        text, array = ctypes.create_string_buffer(600 * len(ids)), (ctypes.c_int * len(ids))(*ids)
        size = self.library.llama_detokenize(
            self.vocab, array, len(ids), text, len(text), False, True
        )
        return text.raw[:size].decode(errors="replace")


PARTS = [
    *"aaebBZsStTdmlrv'''   \n\n\r\t\v\x1c\x7f0123456789",
    *'.,!?/<>[]()|`~$+-_"\\▁▁éÉßſİΣ\u0301\u200d\xa0',
    *"\u3000\u2003\x85世界ひカ가각ㄅ。，！…‘٣²😀\ufffd\U0002b820\U00080000\u0897\U000105c0\U00010d40เ،",
    *(
        "'s",
        "'ll",
        "'RE",
        "  ",
        "    ",
        "\n\n\n",
        "1234567",
        "IMGIMGABZ",
        "<sentinel:1>",
        " ' ",
        " .",
    ),
    *(
        "[\u200c",
        " <mask>",
        "<|user|>",
        "<x>",
        "x><",
        "><y>",
        "</s> ",
        "<|end|>",
        " zzzz",
        "\n" * 7,
    ),
]
ADDED = {
    "<s>": CONTROL,
    "<mask>": CONTROL,
    "<x>": USER_DEFINED,
    "><y>": CONTROL,
    "x><y": USER_DEFINED,
}
ADDED |= {"</s>": NORMAL, "<unk>": UNKNOWN, "<|endoftext|>": NORMAL, "<|end|>": UNUSED}


@functools.cache
def texts():
    rng = random.Random(0)
    return ["", "  ", "\n" * 40, *("".join(rng.choices(PARTS, k=12)) for _ in range(150))]


def merges_over(words):
    """Pairs of characters, and pairs of those, so that tokens tend to span where a split may be."""
    pairs = collections.Counter(pair for word in words for pair in itertools.pairwise(word))
    merges = [f"{a} {b}" for (a, b), _ in pairs.most_common()]
    triples = dict.fromkeys(word[i : i + 3] for word in words for i in range(len(word) - 2))
    return merges + [f"{text[:2]} {text[2]}" for text in triples if text not in ADDED]


@functools.cache
def byte_keys():
    keys = byte_level(merges_over([byte_level_spelling(text.encode()) for text in texts()]), ADDED)
    return keys | {
        "tokens": [*keys["tokens"], "Ġzzzz"],
        "token_type": [*keys["token_type"], NORMAL],
    }


@functools.cache
def character_keys():
    words = [text.replace(" ", "▁") for text in texts()[::2]]
    merges = merges_over(words)
    plain = dict.fromkeys(
        [*"".join(words), *(merge.replace(" ", "") for merge in merges), "\n" * 7]
    )
    kinds = dict.fromkeys(plain, NORMAL) | {f"<0x{byte:02X}>": BYTE for byte in range(256)} | ADDED
    rng = random.Random(0)
    return {
        "model": "gpt2",
        "tokens": list(kinds),
        "token_type": list(kinds.values()),
        "merges": merges,
        "scores": [-1 - rng.randrange(300) / 7 for _ in kinds],
        "bos_token_id": list(kinds).index("<s>"),
        "unknown_token_id": list(kinds).index("<unk>"),
    }


def without_some_characters(keys):
    tokens = enumerate(keys["tokens"])
    return keys | {"tokens": [f"[{i}]" if len(t) == 1 and i % 3 == 0 else t for i, t in tokens]}


def cases():
    """By name, the file's keys, and its keys outside `tokenizer.ggml`."""
    chars = character_keys()
    for name, rules in RULES.items():
        yield name, (chars if "m" in rules.options else byte_keys()) | {"pre": name}, {}
    yield "no pre", byte_keys() | {"pre": None, "add_eos_token": True, "clean_spaces": False}, {}
    yield "first space", chars | {"pre": "domyn-small", "metaspace__prepend_scheme": "first"}, {}
    yield "kind gemma4", chars | {"model": "gemma4", "add_bos_token": False}, {}
    yield "kind llama, Phi-3", chars | {"model": "llama"}, {"general.name": "Phi3"}
    no_bytes = chars | {"token_type": [min(kind, USER_DEFINED) for kind in chars["token_type"]]}
    for a, b in itertools.product([False, True], repeat=2):
        keys = without_some_characters(chars) if b else chars
        yield f"kind llama {a} {b}", keys | {"model": "llama", "add_space_prefix": a}, {}
        options = {"model": "t5", "add_space_prefix": a, "remove_extra_whitespaces": b}
        yield f"kind t5 {a} {b}", keys | options, {}
        options = {"model": "bert", "normalizer__lowercase": a, "normalizer__strip_accents": b}
        yield f"kind bert {a} {b}", no_bytes | options, {}


def digest(encode, decode):
    """Of the ids and decoded texts. Every third text has its special tokens as plain text."""
    rows = [encode(text, number % 3 > 0) for number, text in enumerate(texts())]
    return hashlib.sha256(json.dumps([rows, list(map(decode, rows))]).encode()).hexdigest()[:16]


if __name__ == "__main__":
    answers = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.gguf")
        for name, keys, others in cases():
            path.write_bytes(gguf(others, **keys))
            theirs = LlamaCpp(sys.argv[1], path)
            answers[name] = digest(theirs.encode, theirs.decode)
    ANSWERS.write_text(json.dumps(answers, indent=0) + "\n")
