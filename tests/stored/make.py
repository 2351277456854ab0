"""Pickles one object of each kind with the isotok at hand: `python make.py FILE`.

The files beside this script were made so, and stay as they are. Add one for each new format.
"""

import json
import lzma
import pickle
import sys
import tempfile
from pathlib import Path

import isotok

VOCAB = {"a": 0, "b": 1, "ab": 2, " ": 3, "é": 4}
FILE = {
    "model": {"type": "BPE", "vocab": VOCAB, "merges": [["a", "b"]]},
    "normalizer": {"type": "Sequence", "normalizers": [{"type": "Lowercase"}]},
    "post_processor": {"type": "BertProcessing", "sep": [" ", 3], "cls": ["é", 4]},
    "decoder": {"type": "Fuse"},
}


def objects():
    from transformers import GPT2Tokenizer

    tokenizer = isotok.Tokenizer.from_str(json.dumps(FILE))
    tokenizer.add_tokens(["NEW"])
    tokenizer.add_special_tokens(["<s>"])
    tokenizer.enable_truncation(5, stride=1)
    tokenizer.enable_padding(direction="left", pad_id=3, length=6)
    stream = isotok.decoders.DecodeStream([0], skip_special_tokens=True)
    stream.step(tokenizer, 1)
    model = isotok.ModelTokenizer(tokenizer)
    model.eos_token, model.chat_template = "<s>", "{{ messages[0].content }}{{ eos_token }}"
    unigram = isotok.spec.models.Unigram([["<unk>", 0.0], ["a", -0.1], ["aa", -1 / 7]], 0)
    with tempfile.TemporaryDirectory() as folder:
        GPT2Tokenizer(VOCAB, [("a", "b")]).save_pretrained(folder)
        isotok.patch_transformers()
        patched = GPT2Tokenizer.from_pretrained(folder)
        isotok.unpatch_transformers()
    return {
        "tokenizer": tokenizer,
        "model": model,
        "unigram": isotok.Tokenizer(unigram),
        "encoding": tokenizer.encode("AB new<s>b"),
        "stream": stream,
        "added token": isotok.AddedToken("x", lstrip=True, special=True),
        "spec": tokenizer.to_spec(),
        "view": tokenizer.normalizer,
        "model view": tokenizer.model,
        "token": tokenizer.model.tokenize("ab")[0],
        "patched": patched,
    }


def pickles(protocols):
    return [(name, pickle.dumps(each, n)) for name, each in objects().items() for n in protocols]


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(lzma.compress(pickle.dumps(pickles([2, 5]))))
