"""Model folders for tests: small made-up ones, and the zoo's unpacked."""

import json

import zoo

from isotok.check.probes import built_in_probes
from isotok.native.alphabet import STAND_INS

CHATML = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
MERGES = [["h", "e"], ["l", "l"], ["he", "ll"], ["hell", "o"], ["Ġ", "<"], ["Ċ", "Ċ"], ["!", "!"]]
VOCAB = {token: i for i, token in enumerate([*STAND_INS, *map("".join, MERGES)])}


def added(content, special=True, **flags):
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {"id": 0, "content": content, **plain, "special": special, **flags}


def small_tokenizer(*tokens, **sections):
    """A byte-level BPE in which a byte's id is its value."""
    tokens = tokens or (added("<|start|>"), added("<|end|>"))
    return {
        "added_tokens": [token | {"id": len(VOCAB) + i} for i, token in enumerate(tokens)],
        "pre_tokenizer": BYTE_LEVEL,
        "decoder": BYTE_LEVEL,
        "model": {"type": "BPE", "vocab": VOCAB, "merges": MERGES},
        **sections,
    }


def write(folder, files):
    """Writes bytes, text, or anything else as JSON, and returns the folder."""
    for name, content in files.items():
        text = content if isinstance(content, (str, bytes)) else json.dumps(content)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def small_model(folder, tokenizer=None, **config):
    files = {"tokenizer.json": tokenizer or small_tokenizer()}
    return write(folder, files | {"tokenizer_config.json": {"chat_template": CHATML, **config}})


def zoo_model(folder, name):
    paths = zoo.shared_path(f"zoo/tokenizers/{name}").iterdir()
    names = [path.name.removesuffix(".xz") for path in paths]
    return write(folder, {file: zoo.read(f"tokenizers/{name}/{file}") for file in names})


def native_file(folder, relative):
    name = relative.rpartition("/")[2]
    return write(folder, {name: zoo.read(f"native/{relative}")}) / name


def sample_texts(added_tokens=(), size=12_000):
    kinds = ("english", "code", "chinese", "japanese", "multilingual", "chat", "json")
    real = [text for kind in kinds for text in zoo.documents(kind, size)]
    return built_in_probes(added_tokens) + real
