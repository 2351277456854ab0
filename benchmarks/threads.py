"""Times two Python threads that share a tokenizer, beside one thread on either's documents.

    python benchmarks/threads.py [NAME...]

Each thread warms up on documents of its own, and is timed on others. Every round has a new
tokenizer, and a figure is the median round.
"""

import statistics
import sys
from concurrent.futures import ThreadPoolExecutor

from harness import documents, seconds, table_head, table_row, tokenizer_json, utf8_size

import isotok

ROUNDS = 7
WARM_UP = 400


def rate(name, shares):
    tokenizer = isotok.Tokenizer.from_buffer(tokenizer_json(name))

    def encode(texts):
        for text in texts:
            _ = tokenizer.encode(text).ids

    def encode_all(parts):
        list(pool.map(encode, parts))

    with ThreadPoolExecutor(len(shares)) as pool:
        encode_all([share[:WARM_UP] for share in shares])
        unseen = [share[WARM_UP:] for share in shares]
        return sum(map(utf8_size, unseen)) / seconds(encode_all, unseen) / 1e6


def main(names):
    english = documents("english")
    halves = english[: len(english) // 2], english[len(english) // 2 :]
    print(table_head(["MB/s"], ["one thread", "two threads", "ratio"]))
    for name in names:
        rounds = [(rate(name, [halves[i % 2]]), rate(name, halves)) for i in range(ROUNDS)]
        one, two = map(statistics.median, zip(*rounds, strict=True))
        print(table_row(name, f"{one:.0f}", f"{two:.0f}", f"{two / one:.2f}"))


if __name__ == "__main__":
    main(sys.argv[1:] or ["gpt2", "qwen3", "llama2", "t5"])
