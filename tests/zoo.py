"""Real tokenizers and text from the shared folder beside the checkout."""

import functools
import json
import lzma
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
ZOO = SHARED / "zoo"
NAMES = sorted(path.parent.name for path in ZOO.glob("tokenizers/*/tokenizer.json.xz"))


def shared_path(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}, which is not beside this checkout")
    return path


def read(relative):
    """The bytes of a file of the zoo, unpacked."""
    if (ZOO / relative).exists():
        return (ZOO / relative).read_bytes()
    return lzma.decompress(shared_path(f"zoo/{relative}.xz").read_bytes())


@functools.lru_cache(maxsize=4)
def tokenizer_json(name):
    return read(f"tokenizers/{name}/tokenizer.json").decode()


@functools.cache
def documents(name, size=200_000):
    """The first documents of a text, about `size` bytes in all."""
    with lzma.open(shared_path(f"zoo/text/{name}.jsonl.xz")) as file:
        return [json.loads(line)["text"] for line in file.readlines(size)]
