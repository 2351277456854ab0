"""Time and peak memory of training a byte-level BPE, on the zoo's texts once and ten times over.

Each run is a process of its own. `../shared/race/training.py` compares with other trainers.
"""

import json
import re
import tempfile
import time
from itertools import chain
from pathlib import Path

from harness import TEXTS, documents, in_new_process, table_head, table_row

import isotok
from isotok import models, pre_tokenizers, trainers


def read(path):
    with path.open("rb") as lines:
        yield from map(json.loads, lines)


def measure(path, repeats):
    start = time.perf_counter()
    tokenizer = isotok.Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(vocab_size=32_000, show_progress=False)
    tokenizer.train_from_iterator(chain.from_iterable(map(read, [path] * repeats)), trainer)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    seconds = time.perf_counter() - start
    return f"{trainer.get_word_count():,}", f"{seconds:.1f}", int(peak) // 1024


def main():
    texts = [text for name in TEXTS for text in documents(name)]
    size = sum(len(text.encode()) for text in texts)
    print(table_head(["text"], ["distinct words", "seconds", "peak MB"]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        path.write_text("".join(json.dumps(t, ensure_ascii=False) + "\n" for t in texts), "utf-8")
        for repeats in 1, 10:
            figures = in_new_process(measure, path, repeats)
            print(table_row(f"{size * repeats / 1e6:.0f} MB", *figures))


if __name__ == "__main__":
    main()
