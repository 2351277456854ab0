"""What the benchmarks share: the zoo in `../shared`, a stopwatch and Markdown tables."""

import json
import lzma
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
ZOO = SHARED / "zoo"
TEXTS = ["english", "code", "json", "chinese", "japanese", "multilingual", "chat"]


def documents(name, size=-1):
    """The first documents of a text of the zoo, about `size` bytes in all."""
    with lzma.open(ZOO / f"text/{name}.jsonl.xz") as file:
        return [json.loads(line)["text"] for line in file.readlines(size)]


def tokenizer_json(name):
    return lzma.decompress((ZOO / f"tokenizers/{name}/tokenizer.json.xz").read_bytes())


def pieces(items, size):
    """Slices of a text or a list, each of exactly `size`."""
    return [items[start : start + size] for start in range(0, len(items) - size + 1, size)]


def utf8_size(texts):
    return sum(len(text.encode()) for text in texts)


def seconds(call, *args, clock=time.perf_counter):
    """The time of a call, and of freeing its result."""
    start = clock()
    call(*args)
    return clock() - start


def table_row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def table_head(labels, figures):
    """The first two lines of a table, with the columns of figures set to the right."""
    return f"{table_row(*labels, *figures)}\n|{'---|' * len(labels)}{'--:|' * len(figures)}"


def rounded(figure):
    """With two or three digits that matter."""
    return f"{figure:,.{0 if figure >= 10 else 1 if figure >= 1 else 2}f}"


def in_new_process(function, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()
