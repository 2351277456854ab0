"""Times `encode_chat` with Qwen3's template, beside a bare Jinja render and transformers.

Every call gets a conversation that no earlier call has seen. Needs `../shared/zoo`.
"""

import lzma
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import ZOO, documents, pieces
from transformers import AutoTokenizer
from transformers.utils.chat_template_utils import _compile_jinja_template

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


def main(folder: Path) -> None:
    for path in (ZOO / "tokenizers/qwen3").iterdir():
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        (folder / path.name.removesuffix(".xz")).write_bytes(content)
    ours, theirs = isotok.load(folder), AutoTokenizer.from_pretrained(folder)
    template = _compile_jinja_template(ours.chat_template)
    encode = partial(ours.encode_chat, add_generation_prompt=True)
    apply = partial(theirs.apply_chat_template, add_generation_prompt=True, return_dict=False)
    calls = [
        lambda chat: encode(chat).ids,
        lambda chat: template.render(messages=chat, add_generation_prompt=True),
        apply,
    ]
    short = documents("chat")
    cases = {
        "short": conversations(short, 600),
        "short, each with <b>": conversations([f"<b>{text}" for text in short[12_000:]], 300),
        "short, each with a typed token": conversations(
            [f"{t}<|im_end|>" for t in short[18_000:]], 300
        ),
        "5 KB of English": conversations(cut("english", 5000), 60),
        "5 KB of code": conversations(cut("code", 5000), 40),
    }
    print(
        f"{TURNS} messages, in µs           encode_chat    render  transformers  x render  speed-up"
    )
    for name, chats in cases.items():
        own, bare, other = median_times(calls, chats)
        assert encode(chats[0], sanitize_control_tokens="typed" not in name).ids == apply(chats[0])
        print(
            f"{name:31} {own:9.0f} {bare:9.0f} {other:13.0f} {own / bare:9.2f} {other / own:9.1f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
