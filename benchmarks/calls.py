"""Times the calls of the public API beside whichever of tokenizers and fastokens is installed.

Usage: calls.py TOKENIZER_JSON TEXTS_JSONL

Each line of TEXTS_JSONL is {"text": ...}. Every timed round gets text that is new to the process.
"""

import copy
import importlib
import importlib.util
import json
import statistics
import sys
import time
from pathlib import Path

ROUNDS = 5
ROWS = 500
SIZE = 100


def each(call):
    return lambda tok, texts: [call(tok, text) for text in texts]


def model_inputs(tok, batch):
    return [(e.ids, e.attention_mask, e.type_ids) for e in tok.encode_batch(batch)]


def pairs(tok, texts):
    return model_inputs(tok, [(text[:30], text[30:]) for text in texts])


def truncate_and_pad(tok):
    tok.enable_truncation(24)
    tok.enable_padding()


# name: (set-up, call on ROWS texts)
CASES = {
    "ids": (None, each(lambda tok, text: tok.encode(text, add_special_tokens=False).ids)),
    "ids, special": (None, each(lambda tok, text: tok.encode(text, add_special_tokens=True).ids)),
    "ids, offsets": (None, each(lambda tok, text: ((e := tok.encode(text)).ids, e.offsets))),
    "tokens, words": (None, each(lambda tok, text: ((e := tok.encode(text)).tokens, e.word_ids))),
    "batch, lists": (None, model_inputs),
    "batch, cut and padded": (truncate_and_pad, model_inputs),
    "pairs, cut and padded": (truncate_and_pad, pairs),
}


def seconds(call, *args):
    start = time.perf_counter()
    call(*args)
    return time.perf_counter() - start


def measure(library, path, text):
    """Yields each case's name and its median time in microseconds, or None if it is missing."""
    try:
        tok = library.Tokenizer.from_file(path)
    except ValueError:  # fastokens runs only byte-level BPE
        return
    tok.encode(text[-2_000_000:])
    pieces = (text[start : start + SIZE] for start in range(0, len(text), SIZE))
    for name, (set_up, call) in CASES.items():
        batches = [[next(pieces) for _ in range(ROWS)] for _ in range(ROUNDS)]
        if set_up:
            set_up(tok)
        try:
            yield name, 1e6 / ROWS * statistics.median(seconds(call, tok, b) for b in batches)
        except (TypeError, NotImplementedError, AttributeError):
            yield name, None
    tok.no_padding()
    tok.enable_truncation(512)
    long_texts = [text[start : start + 1_000_000] for start in range(900_000, 1_200_000, 100_000)]
    times = [seconds(lambda long: tok.encode(long).ids, long) for long in long_texts]
    yield "first 512 of 1 MB", 1e6 * statistics.median(times)
    try:
        yield "deepcopy", 1e6 * statistics.median(seconds(copy.deepcopy, tok) for _ in range(3))
    except TypeError:
        yield "deepcopy", None


def main(path, texts_path):
    with Path(texts_path).open(encoding="utf-8") as lines:
        text = "\n".join(json.loads(line)["text"] for line in lines)
    names = [n for n in ("isotok", "tokenizers", "fastokens") if importlib.util.find_spec(n)]
    columns = [dict(measure(importlib.import_module(name), path, text)) for name in names]
    print(f"{'µs per text or call':24}" + "".join(f"{name:>12}" for name in names))
    for case in columns[0]:
        cells = ("-" if column.get(case) is None else f"{column[case]:.2f}" for column in columns)
        print(f"{case:24}" + "".join(f"{cell:>12}" for cell in cells))


if __name__ == "__main__":
    main(*sys.argv[1:])
