import json
import random
import re
from pathlib import Path

import folders
import pytest
from serving import serving

from isotok.chat.inputs import MAX_NESTING
from isotok.server.errors import HttpError
from isotok.server.limits import MAX_CONTAINERS, MAX_STRETCH, MAX_STRINGS
from isotok.server.parsing import read_object

MIB = 1 << 20
PER_TOKEN = {f"return_{name}": True for name in ("token_strs", "token_labels", "token_bytes")}


def nested(rng, depth):
    """JSON of that depth, with strings that look like structure."""
    noise = "".join(rng.choices('[]{}"\\n', k=rng.randrange(6)))
    if depth == 0:
        return noise
    inner = nested(rng, depth - 1)
    return rng.choice([[noise, inner, noise], {noise: inner}, [inner, *[[]][: depth - 1]]])


def test_the_limit_on_nesting_is_exact_whatever_the_strings_hold():
    rng = random.Random(0)
    for _ in range(100):
        allowed = {"a": nested(rng, MAX_NESTING - 1)}
        assert read_object(json.dumps(allowed).encode()) == allowed
        with pytest.raises(HttpError, match=f"limit of {MAX_NESTING}"):
            read_object(json.dumps({"a": nested(rng, MAX_NESTING)}).encode())


def test_values_are_counted_but_not_what_strings_hold(server):
    assert server.tokenize(prompt="[{" * MAX_CONTAINERS, x=[[]] * (MAX_CONTAINERS - 2))["count"]
    error = server.refusal(413, prompt="", x=[[]] * (MAX_CONTAINERS - 1))
    assert f"limit of {MAX_CONTAINERS} arrays" in error["message"]
    assert server.tokenize(prompt='"' * 2 * MAX_STRINGS, count_only=True)["count"]
    error = server.refusal(413, prompt="", x=[""] * MAX_STRINGS)
    assert f"limit of {MAX_STRINGS} strings" in error["message"]


def memory_mib(server, kind):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{kind}:\s+(\d+)", status)[1]) >> 10


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads the peak from /proc")
def test_requests_at_the_limits_take_bounded_memory_and_past_them_are_refused(tmp_path):
    tokenizer = folders.small_tokenizer(
        *map(folders.added, ["<|start|>", "<|end|>", "😀" + "w" * 996])
    )
    long_id = 265
    chat = [{"role": "user", "content": "<|end|>" + "1" * (2 * MIB)}]
    letters = "".join(map(chr, range(32, 127)))
    cases = [
        ("/tokenize", {"prompt": "1" * MIB, "return_offsets": True}, None),
        ("/tokenize", {"prompt": "1" * (4 * MIB - 99)}, None),
        ("/tokenize", {"messages": chat, "return_offsets": True}, "limit of 33554432 bytes"),
        ("/tokenize", {"prompt": "1" * (3 * MIB), **PER_TOKEN}, "limit of 33554432 bytes"),
        ("/tokenize", {"prompt": [letters] * 8000, "return_vocab": True}, "33554432 bytes"),
        ("/detokenize", {"tokens": [long_id] * 8000}, None),
        ("/detokenize", {"tokens": [long_id] * 500_000}, "limit of 8388608 bytes"),
    ]
    model = folders.small_model(tmp_path, tokenizer, chat_template=folders.CHATML)
    with serving({"small": model}) as server:
        server.get("/health")
        for path, body, limit in cases:
            before, old_peak = memory_mib(server, "VmRSS"), memory_mib(server, "VmHWM")
            reply = server.post(path, body)
            assert limit in reply.error(413)["message"] if limit else reply.status == 200
            assert memory_mib(server, "VmHWM") <= max(old_peak, before + 200)


def test_offsets_of_an_endless_run_are_refused_but_not_its_ids(server):
    run = " " * (MAX_STRETCH + 1000)
    error = server.refusal(413, prompt=run, return_offsets=True)
    assert f"limit of {MAX_STRETCH} characters" in error["message"]
    assert server.tokenize(prompt=run, count_only=True)["count"]


def test_offsets_of_a_text_longer_than_that_run_are_given(zoo_server):
    text = " international" * (MAX_STRETCH // 10)
    words = zoo_server.tokenize(model="smollm2", prompt=text, return_offsets=True)
    assert len(words["offsets"]) == words["count"]
