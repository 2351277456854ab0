"""Lines end where the reference ends them."""

import json

import pytest
from folders import write
from tokenizers import models

from isotok.errors import SpecError
from isotok.loading.formats.vocab_files import read_vocab_and_merges, read_word_list

BREAKS = ["\r", "\x0b", "\x0c", "\x1c", "\x85", "\u2028", "\u2029", "\t"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_vocab_txt(tmp_path, end):
    lines = ["[UNK]", *(f"a{char}b" for char in BREAKS), *BREAKS, "c\r", "", "d ", "\u3000", "z"]
    path = write(tmp_path, {"vocab.txt": (end.join(lines) + end).encode()}) / "vocab.txt"
    assert read_word_list(path, None) == models.WordPiece.read_file(str(path))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_merges_txt(tmp_path, end):
    pairs = [(char, f"{char}a") for char in BREAKS] + [("a", "\t")]
    tokens = dict.fromkeys(token for pair in pairs for token in (*pair, "".join(pair)))
    pairs += [(char, "a") for char in BREAKS]
    files = {
        "vocab.json": json.dumps({token: i for i, token in enumerate(tokens)}).encode(),
        "merges.txt": "".join(f"{a} {b}{end}" for a, b in [("#version:", 0.2), *pairs]).encode(),
    }
    write(tmp_path, files)
    vocab, merges = read_vocab_and_merges(tmp_path / "vocab.json")
    assert (vocab, list(merges)) == models.BPE.read_file(*(str(tmp_path / name) for name in files))


def test_a_file_of_carriage_returns_is_named(tmp_path):
    with pytest.raises(SpecError, match="carriage return alone"):
        read_word_list(write(tmp_path, {"vocab.txt": b"[UNK]\ra\rb\r"}) / "vocab.txt", None)
