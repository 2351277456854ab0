"""Times `isotok.tiktoken` beside tiktoken, on one core and text that neither has seen.

    python benchmarks/tiktoken_calls.py FOLDER

FOLDER has JSON Lines files with a "text" field. Each library first works through the other half
of each file, as in a long job. Starts are timed in new processes, with the files in the cache.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import tiktoken

import isotok

IMPORTS = ("from isotok import tiktoken", "import tiktoken")
STARTS = 5


def seconds(call, items):
    start = time.perf_counter()
    for item in items:
        call(item)
    return time.perf_counter() - start


def compare(calls, items):
    for call in calls:
        seconds(call, items[::2])
    ours, theirs = (seconds(call, items[1::2]) for call in calls)
    return f"{theirs / ours:.1f}x"


def start_seconds(statement, name):
    command = [sys.executable, "-c", f"{statement}; tiktoken.get_encoding({name!r}).encode('a b')"]
    return statistics.median(seconds(subprocess.check_call, [command]) for _ in range(STARTS))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encodings", nargs="+", default=["cl100k_base", "o200k_base"])
    parser.add_argument("--bytes", type=int, default=3_000_000, help="to read from each file")
    options = parser.parse_args()
    isotok.set_threads(1)
    print("encoding | text | documents | messages of 100 characters | decode")
    for name in options.encodings:
        both = [library.get_encoding(name) for library in (isotok.tiktoken, tiktoken)]
        for path in sorted(options.folder.glob("*.jsonl")):
            with path.open("rb") as file:
                texts, others = (
                    [json.loads(line)["text"] for line in file.readlines(size)]
                    for size in (options.bytes, options.bytes // 3)
                )
            messages = [text[at : at + 100] for text in others for at in range(0, len(text), 100)]
            encoders = [each.encode for each in both]
            cells = [compare(encoders, texts), compare(encoders, messages)]
            rows = both[0].encode_batch(texts)
            assert rows[:50] == both[1].encode_batch(texts[:50])
            print(name, path.stem, *cells, compare([each.decode for each in both], rows), sep=" | ")
        ours, theirs = (start_seconds(statement, name) for statement in IMPORTS)
        print(
            f"{name} from process start: {ours:.3f} s against {theirs:.3f} s, {theirs / ours:.1f}x"
        )


if __name__ == "__main__":
    main()
