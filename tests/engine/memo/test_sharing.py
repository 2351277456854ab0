"""One memo serves all threads, while it grows, fills up and starts again."""

import contextlib
import ctypes
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import tokenizers
from generate.samples import KINDS, PROSE, novel_words, sample, sample_spec
from processes import isolated, memory, only_linux

import isotok
from isotok.engine import settings

MB = 1 << 20


@pytest.fixture
def memo_bytes(request):
    before = settings.get_memo_bytes()
    settings.set_memo_bytes(request.param)
    yield
    settings.set_memo_bytes(before)


def fields(encoding):
    return encoding.ids, encoding.offsets, encoding.word_ids


def assert_exact(kind, texts):
    reference = tokenizers.Tokenizer.from_str(json.dumps(sample_spec(kind)))
    tokenizer = sample(kind)
    for text in texts * 3:  # a rare chunk is kept at its second time, and found at its third
        assert fields(tokenizer.encode(text)) == fields(reference.encode(text))


@pytest.mark.usefixtures("memo_bytes")
@pytest.mark.parametrize("memo_bytes", [settings.SMALLEST_MEMO, MB, 48 * MB], indirect=True)
@pytest.mark.parametrize("kind", KINDS[:4])
def test_threads_that_read_while_others_write(kind):
    # Short words of the licence's letters have few tokens, and so are kept inline.
    rng = random.Random(0)
    words = [rng.choice(PROSE.split()) + rng.choice(["", *"abcdefghijk"]) for _ in range(3000)]
    words += novel_words(3000).split()
    texts = [" ".join(rng.choices(words, k=700)) for _ in range(40)]
    reference = tokenizers.Tokenizer.from_str(json.dumps(sample_spec(kind)))
    expected = [fields(encoding) for encoding in reference.encode_batch(texts)]
    tokenizer, start = sample(kind), threading.Barrier(4)

    def encode_all(seed):
        order = random.Random(seed).sample(range(len(texts)), len(texts))
        start.wait()
        return all(fields(tokenizer.encode(texts[i])) == expected[i] for i in order)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(encode_all, range(4)))


@pytest.mark.parametrize("kind", KINDS[:3])
def test_long_chunks_that_differ_only_where_no_hash_looks(kind):
    """The hash is of a chunk's ends and its middle."""
    chunks = ["e" * at + "t" + "e" * (79 - at) for at in range(80)]
    assert_exact(kind, [" ".join(chunks), " ".join(reversed(chunks))])


@pytest.mark.parametrize("kind", KINDS[:3])
def test_chunks_of_every_size_that_start_alike(kind):
    """Neither NUL nor the end of a chunk may pass for a key's padding, or for a free place."""
    assert_exact(kind, [" ".join(char * size for size in range(1, 140)) for char in "\0aé"])


def test_a_word_without_tokens_still_has_its_number():
    model = {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}
    spec = json.dumps({"pre_tokenizer": {"type": "Whitespace"}, "model": model})
    ours, theirs = isotok.Tokenizer.from_str(spec), tokenizers.Tokenizer.from_str(spec)
    texts = ["a ? b", "a?b ?", "? a", "a b"] * 3
    assert [ours.encode(text).word_ids for text in texts] == [
        encoding.word_ids for encoding in theirs.encode_batch(texts)
    ]


@only_linux
@isolated
def test_many_threads_keep_one_memo_and_give_the_rest_back():
    def memory_in_use():
        with contextlib.suppress(AttributeError):  # glibc keeps freed memory for later
            ctypes.CDLL(None).malloc_trim(0)
        return memory()

    isotok.set_threads(64)
    tokenizer = sample()
    tokenizer.encode_batch_flat(["NumPy is imported on first use"])
    texts = [novel_words(2000, seed) for seed in range(600)]
    before = memory_in_use()
    for _ in range(2):
        tokenizer.encode_batch_flat(texts)
    deadline = time.monotonic() + 60
    while memory_in_use() - before > 64 * MB and time.monotonic() < deadline:
        time.sleep(0.2)  # until the helper threads end
    assert memory_in_use() - before <= 64 * MB
