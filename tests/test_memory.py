"""Peak memory, what stays after a call, leaks, and running out."""

import contextlib
import copy
import ctypes
import gc
import json
import pickle
import sys
from pathlib import Path

import pytest
from generate import SCALE
from generate.samples import KINDS, PROSE, SPECIAL, novel_words, sample, sample_spec
from processes import isolated, memory, memory_cap, only_linux

import isotok

pytestmark = only_linux
MB = 1 << 20


def memory_in_use():
    gc.collect()
    with contextlib.suppress(AttributeError):  # glibc keeps freed memory for later
        ctypes.CDLL(None).malloc_trim(0)
    return memory()


@pytest.mark.parametrize("kind", KINDS[:4])
@isolated
def test_100_mb_need_at_most_twice_the_input_plus_the_output(kind):
    isotok.set_threads(2)
    tokenizer = sample(kind)
    tokenizer.encode_batch_flat(["NumPy is imported on first use"])
    copies = 100 * MB // len(PROSE)
    for texts in ([PROSE * copies], [PROSE] * copies):
        before = memory_in_use()
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        output = tokenizer.encode_batch_flat(texts)[0].nbytes
        assert output > 20 * MB
        assert memory("VmHWM") - before < 100 * MB + output  # the input itself is the other 100


@pytest.mark.parametrize("kind", KINDS[:3])
@isolated
def test_buffers_shrink_after_a_huge_call(kind):
    isotok.set_threads(1)
    tokenizer = sample(kind)
    tokenizer.decode(tokenizer.encode(PROSE).ids)
    before = memory_in_use()
    tokenizer.count("a" * 2 * MB + "e\u0301" * 4 * MB)
    tokenizer.decode([70] * 12 * MB)
    with pytest.raises(ValueError, match="surrogate"):
        tokenizer.encode("é" * 40 * MB + "\ud800")
    assert memory("VmHWM") - before > 100 * MB
    assert memory_in_use() - before < 25 * MB


@isolated
def test_the_memo_starts_small_and_a_flood_stays_within_its_bound():
    isotok.set_threads(1)
    texts = [novel_words(5000, seed) for seed in range(100)]
    expected = sample().encode(texts[0]).ids
    growth = {}
    for bound in (2 * MB, 256 * MB):
        isotok.set_memo_bytes(bound)
        tokenizer = sample()
        before = memory_in_use()
        tokenizer.encode("Hello")
        start = memory_in_use() - before
        assert start < 3 * MB, start
        for text in texts:
            tokenizer.count(text)
        growth[bound] = memory_in_use() - before - start
        assert tokenizer.encode(texts[0]).ids == expected
    assert growth[2 * MB] < 3 * MB, growth  # with the scratch buffers
    assert growth[256 * MB] > 20 * MB  # so the texts are a flood


def varied_calls(tokenizer, text, ids):
    def stream():
        decoder = isotok.decoders.DecodeStream(skip_special_tokens=False)
        return [decoder.step(tokenizer, token_id) for token_id in ids[:6]]

    def refused(call, argument):
        try:
            call(argument)
        except (TypeError, ValueError, OverflowError):
            return
        raise AssertionError(argument)

    return [
        lambda: tokenizer.encode(text).ids,
        lambda: tokenizer.encode(text).offsets,
        lambda: tokenizer.encode(text, text).word_ids,
        lambda: tokenizer.encode(text.split(), is_pretokenized=True).tokens,
        lambda: tokenizer.encode(text, truncation=3).overflowing,
        lambda: tokenizer.encode(text, padding={"length": 50}).attention_mask,
        lambda: [row.type_ids for row in tokenizer.encode_batch([text, (text, text)])],
        lambda: tokenizer.encode_batch_flat([text, text]),
        lambda: tokenizer.encode_ordinary(text),
        lambda: tokenizer.count(text),
        lambda: tokenizer.decode(ids),
        lambda: tokenizer.decode_batch([ids, ids]),
        lambda: tokenizer.token_to_id(text),
        lambda: copy.copy(tokenizer).id_to_token(ids[0]),
        stream,
        lambda: refused(tokenizer.encode, text + "\udc00"),
        lambda: refused(tokenizer.encode_batch, [text, text + "\udc00"]),
        lambda: refused(tokenizer.encode_batch, [text, 5]),
        lambda: refused(tokenizer.decode, [*ids, -1]),
        lambda: refused(tokenizer.decode, [*ids, text]),
    ]


@pytest.mark.parametrize("kind", KINDS)
@isolated
def test_memory_is_flat_and_no_reference_leaks(kind):
    """40,000 calls. The five kinds make 10 million with ISOTOK_TEST_SCALE=50."""
    isotok.set_memo_bytes(1 << 16)
    tokenizer = sample(kind)
    fixed = f"the Work é{SPECIAL} of 中"
    fixed_ids = tokenizer.encode(fixed).ids

    def run(rounds):
        for number in rounds:
            text = f"{novel_words(2, number)} {fixed}" if number % 2 else fixed
            for call in varied_calls(tokenizer, text, fixed_ids):
                call()

    def counts():
        gc.collect()
        watched = [tokenizer, fixed, fixed_ids, None, True, False, (), ""]
        return [sys.getallocatedblocks(), *map(sys.getrefcount, watched)]

    run(range(1000))
    used, before = memory_in_use(), counts()
    run(range(1000, 1000 + round(2000 * SCALE)))
    assert max(abs(new - old) for old, new in zip(before, counts(), strict=True)) < 400
    assert memory_in_use() - used < MB // 4


@isolated
def test_a_dropped_tokenizer_gives_its_memory_back():
    def load_and_drop(rounds):
        for kind in KINDS * rounds:
            tokenizer = pickle.loads(pickle.dumps(sample(kind)))
            tokenizer.add_tokens(["<new>"])
            tokenizer.decode(tokenizer.encode(PROSE).ids)
        return memory_in_use()

    before = load_and_drop(2)
    assert load_and_drop(10) - before < 2 * MB


@pytest.mark.parametrize("kind", KINDS[:4])
@isolated
def test_running_out_raises_memory_error_and_spoils_nothing(kind):
    isotok.set_threads(3)
    spec, text = json.dumps(sample_spec(kind)), f"{novel_words(12_000)} {'é' * 20_000}"
    tokenizer = sample(kind)
    ids = tokenizer.encode(text).ids
    calls = [
        lambda: isotok.Tokenizer.from_str(spec).count(PROSE),
        lambda: tokenizer.encode(text).ids,
        lambda: tokenizer.encode(text).offsets[::100],
        lambda: tokenizer.encode(text).word_ids[::100],
        lambda: tokenizer.encode_batch_flat([text] * 4)[1].tolist(),
        lambda: tokenizer.decode(ids),
    ]
    expected = [hash(str(call())) for call in calls]
    failures = 0
    for headroom in (0, 1 << 16, 1 << 18, *range(MB, 8 * MB, MB), 9 * MB, 12 * MB, 20 * MB):
        tokenizer = sample(kind)
        for call, result in zip(calls, expected, strict=True):
            memory_in_use()
            try:
                with memory_cap(headroom):
                    actual = call()
            except MemoryError:
                failures += 1
                actual = call()
            assert hash(str(actual)) == result
    with memory_cap(50 * MB), pytest.raises(MemoryError):
        tokenizer.encode_batch_flat([text] * 100_000)
    assert failures
    assert tokenizer.encode(text).ids == ids
