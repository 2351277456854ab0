"""Times texts that make naive tokenizers quadratic, at 1 MB and 10 MB, beside the reference.

    python benchmarks/hard_inputs.py [NAME...]     # tokenizers of ../shared/zoo; Linux only

Each figure is the user CPU time of a call on one thread, in a new process with an empty memo. It
fails if 10x the text takes over 20x the time or memory, or a byte longer than in the reference.
"""

import argparse
import base64
import ctypes
import gc
import json
import multiprocessing
import random
import re
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import tokenizers
from harness import tokenizer_json

import isotok

NAMES = ["gpt2", "llama2", "t5", "bert-uncased", "word-level"]
MB = 1_000_000
# Added tokens for which a run of one letter almost matches everywhere, between short matches.
OVERLAPPING = ["§" * 1000 + "!", "§§"]
# Smaller figures are noise, and say nothing of growth.
LEAST_SECONDS, LEAST_BYTES = 0.01, 2 * MB


class Cost(NamedTuple):
    seconds: float
    memory: int


def hard_texts(added: str, size: int) -> dict[str, bytes]:
    rng = random.Random(0)

    def drawn(chars: list[str]) -> bytes:
        return "".join(rng.choices(chars, k=size // len(chars[0].encode()))).encode()

    def repeated(unit: str) -> bytes:
        return unit.encode() * (size // len(unit.encode()) + 1)

    return {
        "one letter": repeated("a"),
        "spaces": repeated(" "),
        "newlines": repeated("\n"),
        "digits": drawn([*"0123456789"]),
        "base64": base64.b64encode(rng.randbytes(size * 3 // 4)),
        "unbroken CJK": drawn([chr(code) for code in range(0x4E00, 0x9FA0)]),
        "joined emoji": repeated("👩\u200d👩\u200d👧\u200d"),
        "combining marks": b"a" + drawn([chr(code) for code in range(0x300, 0x340)]),
        "added tokens": repeated(added),
        "almost added": repeated(added[:-1]),
        "overlapping": repeated("§"),
    }


def spec_of(name: str) -> str:
    """No published file in the zoo is a WordLevel, so one is made from BERT's."""
    spec = json.loads(tokenizer_json(name.replace("word-level", "bert-uncased")))
    if name == "word-level":
        spec["model"]["type"] = "WordLevel"
        spec |= {"normalizer": None, "pre_tokenizer": {"type": "Whitespace"}}
    return json.dumps(spec | {"truncation": None, "padding": None})


def status(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def user_seconds() -> float:
    """Without the system's time: on a virtual machine, fresh memory can cost six times as much."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_utime


def cost_of(call: Callable[[], Any]) -> tuple[Any, Cost]:
    gc.freeze()
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    memory, start = status("VmRSS"), user_seconds()
    result = call()
    return result, Cost(user_seconds() - start, status("VmHWM") - memory)


def measure(tokenizer: Any, data: bytes) -> dict[str, Cost]:
    text = data.decode(errors="ignore")
    encoding, encoded = cost_of(lambda: tokenizer.encode(text))
    ids, listed = cost_of(lambda: encoding.ids)
    _, decoded = cost_of(lambda: tokenizer.decode(ids, skip_special_tokens=False))
    _, aligned = cost_of(lambda: encoding.offsets)

    def after_encoding(cost: Cost) -> Cost:
        return Cost(encoded.seconds + cost.seconds, max(encoded.memory, cost.memory))

    return {"ids": after_encoding(listed), "offsets": after_encoding(aligned), "decode": decoded}


inherited: list[Any] = []


def measure_inherited() -> dict[str, Cost]:
    return measure(*inherited)


def in_new_process(tokenizer: Any, data: bytes) -> dict[str, Cost]:
    inherited[:] = tokenizer, data
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure_inherited).result()


def report(name: str, only: list[str], size: int, reference_size: int) -> int:
    """Prints a row for each text, and returns how many figures fail."""
    spec = spec_of(name)
    ours, reference = isotok.Tokenizer.from_str(spec), tokenizers.Tokenizer.from_str(spec)
    added = max((token.content for token in reference.get_added_tokens_decoder().values()), key=len)
    for tokenizer in (ours, reference):
        tokenizer.add_tokens(OVERLAPPING)
        tokenizer.decode(tokenizer.encode("Hello").ids)  # builds the tables that wait for first use
        assert tokenizer.encode("Hello").offsets
    failures = 0
    for kind, data in hard_texts(added, size).items():
        if only and kind not in only:
            continue
        small, large = in_new_process(ours, data[: size // 10]), in_new_process(ours, data[:size])
        theirs = in_new_process(reference, data[:reference_size])
        row = f"{name:13}{kind:16}"
        for call, cost in large.items():
            growth = cost.seconds / max(small[call].seconds, LEAST_SECONDS)
            memory_growth = cost.memory / max(small[call].memory, LEAST_BYTES)
            slowest = max(cost.seconds / 10, small[call].seconds, LEAST_SECONDS / 10)
            lead = max(theirs[call].seconds * size / 10 / reference_size, LEAST_SECONDS) / slowest
            fails = growth > 20 or memory_growth > 20 or lead < 1
            failures += fails
            row += f" |{cost.seconds:6.2f}{growth:5.0f}{cost.memory / MB:6.0f}{memory_growth:4.0f}"
            row += f"{lead:7.1f}{'!' if fails else ' '}"
        print(row, flush=True)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--texts", nargs="+", default=[], help="such as 'one letter'")
    parser.add_argument("--bytes", type=int, default=10 * MB, help="the larger size")
    parser.add_argument("--reference-bytes", type=int, default=MB // 2)
    arguments = parser.parse_args()
    isotok.set_threads(1)
    print(
        "For ids | offsets | decode: seconds, and their growth from a tenth of the text; peak MB,"
    )
    print("and its growth; times as fast as the reference, per byte. A ! marks a failure.")
    settings = arguments.texts, arguments.bytes, arguments.reference_bytes
    failures = sum(report(name, *settings) for name in arguments.names)
    print(f"{failures} failures")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
