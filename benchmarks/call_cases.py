"""The cases of `calls.py`, and the process that times one library on them.

Every round has text that is new to the process. A figure is the median round.
"""

import gc
import json
import marshal
import pickle
import statistics
import sys
import threading
import time
import zlib
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import contenders
from harness import documents, pieces, utf8_size

ROUNDS = 3
# A slow library gets less warm-up and fewer rounds, and sits out a case that would take too long.
ENOUGH_SECONDS = 0.25
TOO_LONG_SECONDS = 1.2
SEGMENT_CACHE_BYTES = 256 << 20
TURN_CHARS, CHAT_TOKENS = 2000, 100_000
PADDED_LENGTH = 48


def once(job, inputs):
    return job(inputs)


def each(job, inputs):
    return [job(text) for text in inputs]


def each_dropped(job, inputs):
    """As a server, which is done with one result before the next. Returns the last."""
    for text in inputs:
        result = job(text)
    return result


def in_two_threads(job, inputs):
    half = len(inputs) // 2
    other = threading.Thread(target=each_dropped, args=(job, inputs[:half]))
    other.start()
    result = each_dropped(job, inputs[half:])
    other.join()
    return result


def without_input(job, _):
    job()


class Case(NamedTuple):
    name: str
    job: str
    run: Callable
    rounds: list
    unit: str  # "MB/s", "ms" for a round, or "µs" for one of its inputs
    set_up: tuple = ()  # a job and its arguments


def make_cases(tokenizer, separator):
    """The cases in their order, with the warm-up. A nameless case is only a warm-up."""
    english = "\n".join(documents("english"))
    taken = 0

    def take(size):
        nonlocal taken
        taken += size
        assert taken <= len(english)
        return english[taken - size : taken]

    def rounds(count, size):
        return [pieces(take(count * size), size) for _ in range(ROUNDS)]

    first, warm_up = pieces(take(100_000), 5000), pieces(pieces(take(1_400_000), 5000), 20)
    messages = documents("chat")
    code = pieces("\n".join(documents("code")), 8000)
    # One thread and two take turns along the text, so that theirs is equally hard.
    code_rounds = pieces(code[280:], 120)
    turns = [separator + turn for turn in pieces(take(6 * CHAT_TOKENS), TURN_CHARS)]
    lengths = accumulate(map(tokenizer.count, turns))
    turns = [turn for turn, length in zip(turns, lengths, strict=True) if length <= CHAT_TOKENS]
    id_rows = [e.ids for e in tokenizer.encode_batch(messages[:30_000], add_special_tokens=False)]
    pairs = [[(text[:50], text[50:]) for text in texts] for texts in rounds(500, 200)]
    long_texts = [[text] for text in pieces("\n".join(documents("json")), 1_000_000)]
    padding = ("limit", PADDED_LENGTH, True)
    return [
        Case("a process's first 100 KB", "ids", each, [first], "ms"),
        Case("", "ids", each, warm_up, "MB/s"),
        Case("a 20-byte prompt", "ids", each, rounds(2000, 20), "µs"),
        Case("ids and offsets of 100 bytes", "offsets", each, rounds(500, 100), "µs"),
        Case("tokens and word ids of 100 bytes", "words", each, rounds(500, 100), "µs"),
        Case("`count` of documents", "count", each, rounds(50, 5000), "MB/s"),
        Case("", "flat", once, [messages[30_000:]], "ms"),
        Case("10,000 short texts, flat", "flat", once, pieces(messages, 10_000)[:ROUNDS], "ms"),
        Case("100 documents, lists", "lists", once, rounds(100, 5000), "MB/s"),
        Case("1,000 short texts, lists", "lists", once, rounds(1000, 100), "ms"),
        Case("one 10 MB text", "ids", each, [[take(10_000_000)]], "MB/s"),
        Case("", "ids", in_two_threads, pieces(code[:280], 70), "MB/s"),
        Case("code, one thread", "ids", each_dropped, code_rounds[0:6:2], "MB/s"),
        Case("code, two Python threads", "ids", in_two_threads, code_rounds[1:6:2], "MB/s"),
        Case("", "decode_batch", once, [id_rows[:10]], "ms"),
        Case("`decode_batch` of 10,000 rows", "decode_batch", once, pieces(id_rows, 10_000), "ms"),
        Case("`deepcopy`", "copy", without_input, [[""]] * ROUNDS, "µs"),
        Case(
            "a chat growing to 100,000 tokens",
            "chat",
            each_dropped,
            [list(accumulate(turns))],
            "ms",
            ("cache_segments", SEGMENT_CACHE_BYTES),
        ),
        Case("the first 512 tokens of 1 MB", "cut", each, long_texts, "µs", ("limit", 512, False)),
        Case("500 texts, truncated and padded", "padded", once, rounds(500, 200), "ms", padding),
        Case("500 pairs, truncated and padded", "pairs", once, pairs, "ms", padding),
    ]


def text_size(inputs):
    return utf8_size(text for text in inputs if isinstance(text, str))


def time_case(case, jobs):
    """The seconds of each round that there was time for, and a digest of the first result."""
    times, digest = [], None
    for inputs in case.rounds:
        start = time.perf_counter()
        result = case.run(jobs[case.job], inputs)
        spent = time.perf_counter() - start
        if digest is None:
            plain = jobs["flat_ids"](result) if case.job == "flat" else result
            digest = zlib.crc32(marshal.dumps(plain, 2))
            del plain
        start = time.perf_counter()
        del result
        times.append(spent + time.perf_counter() - start)
        if sum(times) > ENOUGH_SECONDS:
            break
    return times, digest


def figure(case, inputs, seconds):
    if case.unit == "MB/s":
        return text_size(inputs) / seconds / 1e6
    return seconds * 1e3 if case.unit == "ms" else seconds * 1e6 / len(inputs)


def main(library, folder):
    jobs = getattr(contenders, library)(f"{folder}/tokenizer.json")
    jobs["ids"]("Loading ends with the first ids.")
    bytes_a_second = float("inf")
    with Path(folder, "cases").open("rb") as file:
        while file.peek(1):
            case = pickle.load(file)
            too_long = text_size(case.rounds[0]) / bytes_a_second > TOO_LONG_SECONDS
            if case.job not in jobs or (too_long and case.job != "chat"):
                continue
            if case.set_up and case.set_up[0] in jobs:
                jobs[case.set_up[0]](*case.set_up[1:])
            gc.collect()
            try:
                times, digest = time_case(case, jobs)
            except (TypeError, NotImplementedError) as error:
                print(f"{library} has no {case.name}: {error}", file=sys.stderr)
                continue
            if not case.name and case.run is each:
                bytes_a_second = text_size(case.rounds[0]) / min(times)
            figures = [figure(case, *pair) for pair in zip(case.rounds, times, strict=False)]
            if case.name:
                print(json.dumps([case.name, [statistics.median(figures), digest]]), flush=True)
