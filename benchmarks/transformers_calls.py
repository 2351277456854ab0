"""Times the common calls of a transformers tokenizer: stock, with fastokens' patch, with ours.

    pip install fastokens==0.3.5
    python benchmarks/transformers_calls.py [--only WORD] [NAME ...]

NAME is a tokenizer of the zoo in ../shared. The contenders take turns in one process. Each round
has text that none has seen, and a figure is the median round. Before that, each encodes other
text of the same kind, as a running server has.
"""

import argparse
import contextlib
import copy
import gc
import logging
import statistics
import sys
import tempfile
import time
from pathlib import Path

import fastokens
import transformers
from harness import documents, pieces

import isotok

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from model_folders import zoo_folder

ROUNDS = 5
WARM_UP = 300
MESSAGES = 200
DOCUMENTS = 25
LONG_CHARS = 200_000
BATCH = 1000
BATCH_TEXT_CHARS = 200


@contextlib.contextmanager
def patched_by(library):
    with contextlib.redirect_stdout(None):
        if library:
            library.patch_transformers()
    try:
        yield
    finally:
        if library:
            library.unpatch_transformers()


def cases(folder, stock, only):
    """Each case's name, its call, and a list of inputs for every round and for the warm-up."""
    chat = iter(pieces(documents("chat", 4_000_000), MESSAGES))
    english = documents("english", 10_000_000)
    unseen = iter(pieces(english[WARM_UP:], DOCUMENTS))
    long_texts = iter(
        pieces("\n\n".join(english[WARM_UP + DOCUMENTS * (ROUNDS + 1) :]), LONG_CHARS)
    )

    def batch():
        texts = pieces(next(long_texts), BATCH_TEXT_CHARS)
        return [text[: BATCH_TEXT_CHARS - i % 50] for i, text in enumerate(texts)][:BATCH]

    def load(_, path):
        return transformers.AutoTokenizer.from_pretrained(path)

    table = {
        "chat message": (lambda tok, text: tok(text), lambda: next(chat)),
        "chat message, truncation": (
            lambda tok, text: tok(text, truncation=True, max_length=8193),
            lambda: next(chat),
        ),
        "document": (lambda tok, text: tok(text), lambda: next(unseen)),
        "document of 200 KB": (lambda tok, text: tok(text), lambda: [next(long_texts)]),
        "1,000 texts, padded, np": (
            lambda tok, texts: tok(texts, padding=True, return_tensors="np"),
            lambda: [batch()],
        ),
        "decode 1,000 ids": (
            lambda tok, ids: tok.decode(ids),
            lambda: list(pieces(stock.encode(next(long_texts)[:80_000]), 1000)),
        ),
        "from_pretrained": (load, lambda: [folder]),
        "deepcopy": (lambda tok, _: copy.deepcopy(tok), lambda: [None]),
    }
    for name, (call, inputs) in table.items():
        if any(word in name for word in only):
            yield name, call, [inputs() for _ in range(ROUNDS + 1)]


def seconds_per_call(call, tokenizer, inputs):
    """Includes freeing each result, as a caller must."""
    inputs = [item.encode().decode() if isinstance(item, str) else item for item in inputs]
    gc.collect()
    start = time.perf_counter()
    for item in inputs:
        call(tokenizer, item)
    return (time.perf_counter() - start) / len(inputs)


def race(name, folder, only):
    contenders = {}
    for library in (None, fastokens, isotok):
        with patched_by(library), contextlib.suppress(ValueError):  # fastokens refuses many files
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
            tokenizer(documents("english", 10_000_000)[:WARM_UP])
            contenders[library] = tokenizer
    gc.freeze()
    for case, call, rounds in cases(folder, contenders[None], only):
        times = {library: [] for library in contenders}
        for inputs in rounds:
            for library, tokenizer in contenders.items():
                with patched_by(library):
                    times[library].append(seconds_per_call(call, tokenizer, inputs))
        median = {library: statistics.median(each[1:]) for library, each in times.items()}
        ratios = [
            f"{median[peer] / median[isotok]:.1f}x" if peer in median else "-"
            for peer in (None, fastokens)
        ]
        print(f"| {name} | {case} | {median[isotok] * 1e6:,.1f} µs | {' | '.join(ratios)} |")
    gc.unfreeze()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", default=["smollm2", "qwen3", "bert-uncased"])
    parser.add_argument("--only", nargs="+", default=[""], help="words in the names of cases")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    print(
        "| tokenizer | call | isotok | against stock | against fastokens |\n|---|---|--:|--:|--:|"
    )
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            race(name, zoo_folder(name, Path(folder)), options.only)


if __name__ == "__main__":
    main()
