"""Times decoding's short calls, batches and worst cases beside `tokenizers`.

Usage: decoding.py TOKENIZER_JSON...
"""

import random
import sys
import time
from functools import partial

import numpy as np
import tokenizers

import isotok

LIBRARIES = (isotok, tokenizers)


def nanoseconds(call, count, rounds=3):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times) / count * 1e9


def decode_each(tokenizer, rows):
    for row in rows:
        tokenizer.decode(row)


def stream(library, tokenizer, ids):
    step = library.decoders.DecodeStream(skip_special_tokens=True).step
    for token_id in ids:
        step(tokenizer, token_id)


def report(name, ours, theirs=None):
    print(f"| {name} | {ours:.0f} | {'' if theirs is None else round(theirs)} |")


def main(path):
    pair = [library.Tokenizer.from_file(path) for library in LIBRARIES]
    print(f"\n| {path} | isotok | tokenizers |\n|---|---|---|")
    report("first call, ms", nanoseconds(partial(pair[0].decode, [0]), 1e6, rounds=1))

    pieces = pair[0].vocab_bytes()
    ids = random.Random(0).choices(range(len(pieces)), k=2_500_000)
    for length in (1, 20):
        rows = [ids[i : i + length] for i in range(0, 10_000 * length, length)]
        times = (nanoseconds(partial(decode_each, side, rows), len(rows)) for side in pair)
        report(f"decode, {length} ids, ns a call", *times)
    times = (nanoseconds(partial(side.decode_batch, rows), len(rows)) for side in pair)
    report("decode_batch, 20 ids, ns a row", *times)
    for count in (250_000, 2_500_000):
        array = np.array(ids[:count])
        times = (nanoseconds(partial(side.decode, array), count, rounds=1) for side in pair)
        report(f"decode, array of {count:,} ids, ns an id", *times)

    quiet_ids = {"unknown ids": len(pieces)}
    if b"\xff" in pieces:
        quiet_ids["invalid bytes"] = pieces.index(b"\xff")
    for name, quiet_id in quiet_ids.items():
        for count in (2_000, 1_000_000):
            sides = list(zip(LIBRARIES, pair, strict=True))[: 2 if count < 10_000 else 1]
            calls = (partial(stream, *side, [quiet_id] * count) for side in sides)
            times = (nanoseconds(call, count, rounds=1) for call in calls)
            report(f"stream, {count:,} {name}, ns a step", *times)


if __name__ == "__main__":
    for argument in sys.argv[1:] or sys.exit(__doc__):
        main(argument)
