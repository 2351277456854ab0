"""Finds the longest short call while the memo grows, in milliseconds of CPU time.

    python benchmarks/stalls.py [NAME...]

The calls are chat messages and the first 2 KB of other documents. The first 100 do not count.
"""

import statistics
import sys
import time

from harness import documents, in_new_process, table_head, table_row, tokenizer_json

import isotok

TEXTS = ["english", "multilingual", "code"]


def short_calls(name):
    """In milliseconds: the 99.9th percentile and the longest call, and the first `decode`."""
    tokenizer = isotok.Tokenizer.from_buffer(tokenizer_json(name))
    texts = documents("chat") + [text[:2000] for each in TEXTS for text in documents(each)]
    times = []
    for text in texts:
        start = time.thread_time()
        ids = tokenizer.encode(text).ids
        times.append(1e3 * (time.thread_time() - start))
    start = time.thread_time()
    tokenizer.decode(ids)
    first_decode = 1e3 * (time.thread_time() - start)
    return statistics.quantiles(times[100:], n=1000)[-1], max(times[100:]), first_decode


def main(names):
    print(table_head(["ms"], ["99.9th percentile", "longest", "first `decode`"]))
    for name in names:
        print(table_row(name, *(f"{ms:.2f}" for ms in in_new_process(short_calls, name))))


if __name__ == "__main__":
    main(sys.argv[1:] or ["gpt2", "qwen3", "gemma3", "xlm-roberta", "bert-uncased"])
