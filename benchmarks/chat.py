"""Times `encode_chat` with Qwen3's template, beside transformers and SGLang's segment cache.

Every call gets a conversation that no earlier call has seen. Needs `../shared/zoo`. With
`--sglang FOLDER`, the `sglang` folder of an unpacked wheel, it also times an agent's chat.
"""

import argparse
import lzma
import re
import runpy
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from harness import ZOO, documents, pieces, rounded, seconds, table_head, table_row
from transformers import AutoTokenizer

import isotok

TURNS = 20
Conversation = list[dict[str, str]]


def cut(name: str, size: int) -> list[str]:
    return pieces("".join(documents(name)), size)


def conversations(contents: list[str], count: int) -> list[Conversation]:
    roles = ["user", "assistant"] * (TURNS // 2)
    return [
        [{"role": role, "content": contents[start + i]} for i, role in enumerate(roles)]
        for start in range(0, count * TURNS, TURNS)
    ]


def median_times(
    calls: list[Callable[[Conversation], object]], chats: list[Conversation]
) -> list[float]:
    """In microseconds. The calls take turns on batches, so that all meet the same conditions."""
    times: list[list[float]] = [[] for _ in calls]
    for first in range(0, len(chats), 20):
        for call, own in zip(calls, times, strict=True):
            for chat in chats[first : first + 20]:
                start = time.perf_counter()
                call(chat)
                own.append(1e6 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def whole_chats(folder: Path) -> None:
    # Each has a tokenizer of its own, or the second would find the words in the first's memo.
    ours, masking = isotok.load(folder), isotok.load(folder)
    theirs = AutoTokenizer.from_pretrained(folder)
    encode = partial(ours.encode_chat, add_generation_prompt=True)
    mask = partial(
        masking.encode_chat, add_generation_prompt=True, return_assistant_tokens_mask=True
    )
    apply = partial(theirs.apply_chat_template, add_generation_prompt=True, return_dict=False)
    calls = [lambda chat: encode(chat).ids, lambda chat: mask(chat)[0].ids, apply]
    short = documents("chat")
    cases = {
        "short": conversations(short, 600),
        "short, each with `<b>`": conversations([f"<b>{text}" for text in short[12_000:]], 300),
        "short, each with a typed token": conversations(
            [f"{t}<|im_end|>" for t in short[18_000:]], 300
        ),
        "5 KB of English": conversations(cut("english", 5000), 60),
        "5 KB of code": conversations(cut("code", 5000), 40),
    }
    figures = "`encode_chat`", "With the mask", "transformers", "Speed-up", "Cost of the mask"
    print(table_head([f"{TURNS} messages, µs"], figures))
    for name, chats in cases.items():
        own, masked, other = median_times(calls, chats)
        assert encode(chats[0], sanitize_control_tokens="typed" not in name).ids == apply(chats[0])
        ratios = f"{rounded(other / own)}x", f"{rounded(masked / own)}x"
        print(table_row(name, *map(rounded, (own, masked, other)), *ratios))


def segment_encoder(sglang: Path) -> Callable[..., list[int]]:
    """SGLang's own function with its default settings, without importing the whole server."""
    settings = SimpleNamespace(
        SGLANG_PARALLEL_PROMPT_ENCODE=SimpleNamespace(get=lambda: True),
        SGLANG_PARALLEL_PROMPT_ENCODE_MIN_CHARS=SimpleNamespace(get=lambda: 32768),
    )
    sys.modules["sglang.srt.environ"] = SimpleNamespace(envs=settings)
    module = runpy.run_path(sglang / "srt/entrypoints/openai/parallel_prompt_encode.py")
    return module["encode_prompt_segments"]


def agent_chat(folder: Path, sglang: Path) -> None:
    """A chat grows by a call and its result, and is encoded whole after each."""
    ours, theirs = isotok.load(folder), AutoTokenizer.from_pretrained(folder)
    counting = isotok.load(folder)
    encode_segments = segment_encoder(sglang)
    frames = re.compile(r"(<\|im_start\|>|<\|im_end\|>)")
    apply = partial(theirs.apply_chat_template, add_generation_prompt=True)
    options = {"add_generation_prompt": True, "sanitize_control_tokens": False}
    chat = [{"role": "user", "content": "Find the bug."}]
    rows, ids = [], []
    for thought, code in zip(cut("english", 300), cut("code", 4000), strict=False):
        call = {"type": "function", "function": {"name": "read", "arguments": {"line": len(ids)}}}
        chat.append({"role": "assistant", "content": thought, "tool_calls": [call]})
        chat.append({"role": "tool", "content": code})
        segments = frames.split(apply(chat, tokenize=False))  # its renderers hand these over
        render = seconds(partial(apply, chat, tokenize=False))
        cached = seconds(encode_segments, theirs, segments, {"add_special_tokens": False})
        own = seconds(lambda: ours.encode_chat(chat, add_generation_prompt=True).ids)
        ids = counting.encode_chat(chat, **options).ids
        rows.append([own, cached, render + cached])
        if len(ids) >= 100_000:
            break
    assert ids == encode_segments(theirs, segments, {"add_special_tokens": False})
    stock = seconds(partial(apply, chat, return_dict=False))
    figures = "`encode_chat`", "SGLang's cache alone", "With the render", "transformers"
    print(table_head([f"{len(chat)} messages, {len(ids):,} tokens, ms"], figures))
    last = [statistics.median(column[-10:]) for column in zip(*rows, strict=True)]
    print(table_row("one of the last 10 turns", *(rounded(1e3 * s) for s in (*last, stock))))
    totals = (rounded(1e3 * sum(column)) for column in zip(*rows, strict=True))
    print(table_row(f"all {len(rows)} turns", *totals, ""))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sglang", type=Path, metavar="FOLDER")
    sglang = parser.parse_args().sglang
    with tempfile.TemporaryDirectory() as scratch:
        for path in (ZOO / "tokenizers/qwen3").iterdir():
            data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
            Path(scratch, path.name.removesuffix(".xz")).write_bytes(data)
        whole_chats(Path(scratch))
        if sglang:
            print()
            agent_chat(Path(scratch), sglang)
