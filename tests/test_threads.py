"""One tokenizer shared by threads, interrupted, forked and spawned."""

import json
import multiprocessing
import operator
import os
import signal
import sys
import sysconfig
import threading
import time
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from generate.samples import KINDS, PROSE, SPECIAL, novel_words, sample, sample_spec
from processes import isolated, only_linux

import isotok
from isotok.engine.cpus import cpu_quotas

TEXT = f"The Work {SPECIAL} of <0> and <1>, <2> <3> or <4><5> é 中 <6> shall<7> be" + PROSE[:2500]
LONG_TEXT = PROSE * 30
# On a busy machine, dozens of quick calls can pass before a woken thread gets a core.
GIL_TRIES = 500
IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


def changes():
    """Each changes one thing, and works on both libraries."""
    from tokenizers.normalizers import NFD, Lowercase

    for step in range(5):
        yield lambda t, step=step: t.add_tokens([f"<{step}>"])
        yield lambda t, step=step: t.enable_truncation(20 + step)
        yield lambda t, step=step: setattr(t, "encode_special_tokens", step % 2 == 0)
        yield lambda t, step=step: t.enable_padding(length=40 + step)
        yield lambda t, step=step: setattr(t, "normalizer", NFD() if step % 2 else Lowercase())
        yield lambda t: t.no_truncation()
        yield lambda t: t.no_padding()


def readings(library, size):
    def fields(encoding):
        return encoding.ids, encoding.offsets, encoding.tokens, encoding.attention_mask

    def stream(tokenizer):
        decoder = library.decoders.DecodeStream(skip_special_tokens=False)
        return [decoder.step(tokenizer, token_id) for token_id in range(size - 60, size)]

    return [
        lambda t: fields(t.encode(TEXT)),
        lambda t: [row.ids for row in t.encode_batch([TEXT, TEXT[:50]] * 15)],
        lambda t: t.decode([*range(size - 20, size + 9)]),
        stream,
    ]


@pytest.mark.parametrize("kind", ["byte BPE", "Unigram"])
@isolated
def test_eight_threads_each_see_one_state_while_a_ninth_changes_it(kind):
    import tokenizers

    reference, tokenizer = (
        tokenizers.Tokenizer.from_str(json.dumps(sample_spec(kind))),
        sample(kind),
    )
    size = reference.get_vocab_size()
    expected = []
    for change in [lambda _: None, *changes()]:
        change(reference)
        expected.append([read(reference) for read in readings(tokenizers, size)])
    state = 0

    def keep_reading(number):
        seen = set()
        read = readings(isotok, size)[number % 4]
        while state < len(expected) - 1:
            before, result = state, read(tokenizer)
            assert result in [row[number % 4] for row in expected[before : state + 2]]
            seen.add(before)
        return seen

    sys.setswitchinterval(1e-4)
    isotok.set_threads(3)
    with ThreadPoolExecutor(8) as pool:
        readers = pool.map(keep_reading, range(8))
        for change in changes():
            time.sleep(0.02)
            change(tokenizer)
            state += 1
    assert all(len(seen) > 1 for seen in readers)


@pytest.mark.parametrize("kind", KINDS)
@isolated
def test_threads_may_race_to_make_the_first_call(kind):
    text = TEXT + novel_words(300)

    def read(tokenizer, barrier):
        barrier.wait()
        encoding = tokenizer.encode(text)
        return encoding.ids, encoding.offsets, encoding.tokens, tokenizer.decode(encoding.ids)

    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(8) as pool:
        for _ in range(5):
            results = [*pool.map(read, [sample(kind)] * 8, [threading.Barrier(8)] * 8)]
            assert results == [read(sample(kind), threading.Barrier(1))] * 8


def lets_another_thread_run(call):
    """With this switch interval, a thread gets the GIL only if the one that has it lets go."""
    call()  # imports let go too
    gate, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(gate.wait()))
    sys.setswitchinterval(1000)
    other.start()
    gate.set()
    result = any(call() is not None and bool(ran) for _ in range(GIL_TRIES))
    other.join()
    return result


@pytest.mark.skipif(not IS_FREE_THREADED, reason="needs a free-threaded Python")
@isolated
def test_the_gil_stays_off():
    tokenizer = sample()
    ids, _ = tokenizer.encode_batch_flat([LONG_TEXT])
    assert tokenizer.decode(ids) == LONG_TEXT
    assert not sys._is_gil_enabled()


@pytest.mark.skipif(IS_FREE_THREADED, reason="there is no GIL to release")
@isolated
def test_long_calls_release_the_gil():
    isotok.set_threads(1)
    tokenizer, text = sample(), LONG_TEXT[:100_000] + novel_words(2000)
    ids = tokenizer.encode(LONG_TEXT).ids * 5
    unread = [tokenizer.encode(text) for _ in range(2 * GIL_TRIES + 2)]
    calls = {
        "encode": lambda: tokenizer.encode(text),
        "encode in parts": lambda: tokenizer.encode(LONG_TEXT),
        "count": lambda: tokenizer.count(text),
        "batch": lambda: tokenizer.encode_batch([text[:1000]] * 500),
        "offsets": lambda: unread.pop().offsets,
        "word ids": lambda: unread.pop().word_ids,
        "decode": lambda: tokenizer.decode(ids),
    }
    assert not lets_another_thread_run(lambda: sum(range(100_000)))
    assert [name for name, call in calls.items() if not lets_another_thread_run(call)] == []


@only_linux
@pytest.mark.parametrize("method", ["encode_batch", "encode_batch_flat"])
@pytest.mark.parametrize("threads", [1, 3])
@isolated
def test_ctrl_c_stops_a_batch_that_would_take_hours(method, threads):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    isotok.set_threads(threads)
    tokenizer = sample("WordLevel")
    expected = tokenizer.encode_batch_flat([LONG_TEXT])[0].tolist()
    terabytes = [" " * 10_000_000] * 200_000
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(tokenizer, method)(terabytes)
    assert tokenizer.encode(LONG_TEXT).ids == expected


def works_in_a_fork(tokenizer, expected):
    if not (child := os.fork()):
        try:
            signal.alarm(60)
            ids = tokenizer.encode(LONG_TEXT).ids
            tokenizer.add_tokens(["<new>"])
            os._exit(ids != expected or not tokenizer.decode(ids))
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


@only_linux
@isolated
def test_a_fork_after_a_threaded_call_works_and_finds_no_thread_to_warn_of():
    isotok.set_threads(4)
    tokenizer = sample()
    expected = tokenizer.encode(LONG_TEXT).ids
    assert works_in_a_fork(tokenizer, expected)
    with warnings.catch_warnings(record=True) as caught:  # from Python 3.12 on
        warnings.simplefilter("always")
        for _ in range(50):
            tokenizer.count(LONG_TEXT)
            if not os.fork():
                os._exit(0)
            os.wait()
    assert [str(warning.message) for warning in caught] == []


@only_linux
@isolated
def test_helper_threads_are_used_again_and_end_when_idle():
    def threads():
        return {path.name for path in Path("/proc/self/task").iterdir()}

    isotok.set_threads(3)
    tokenizer, before = sample(), threads()
    expected = tokenizer.count(LONG_TEXT)
    helpers = threads() - before
    assert len(helpers) == 2
    assert tokenizer.count(LONG_TEXT) == expected
    assert threads() - before == helpers
    deadline = time.monotonic() + 30
    while threads() != before:
        assert time.monotonic() < deadline, "an idle thread stays"
        time.sleep(0.1)
    assert tokenizer.count(LONG_TEXT) == expected


@isolated
def test_an_error_on_any_thread_reaches_the_caller_and_spoils_nothing():
    isotok.set_threads(3)
    model = {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "missing"}
    spec = {"pre_tokenizer": {"type": "WhitespaceSplit"}, "model": model}
    tokenizer, texts = isotok.Tokenizer.from_str(json.dumps(spec)), ["a " * 10_000] * 60
    for row in range(0, 60, 3):
        with pytest.raises(ValueError, match="unk_token"):
            tokenizer.encode_batch_flat([*texts[:row], "b", *texts[row:]])
        assert len(tokenizer.encode_batch_flat(texts)[0]) == 600_000


@only_linux
@isolated
def test_a_fork_during_another_threads_call_works():
    warnings.simplefilter("ignore", DeprecationWarning)  # Python's, for this test's own thread
    isotok.set_threads(4)
    tokenizer = sample()
    expected = tokenizer.encode(LONG_TEXT).ids
    tokenizer.decode(expected)
    done = threading.Event()

    def keep_encoding():
        while not done.is_set():
            assert tokenizer.encode(LONG_TEXT).ids == expected
            tokenizer.decode(expected)

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(keep_encoding)
        results = [works_in_a_fork(tokenizer, expected) for _ in range(20)]
        done.set()
    running.result()
    assert all(results)


@isolated
def test_a_spawned_process_takes_a_tokenizer():
    tokenizer, encode = sample(), operator.methodcaller("encode_ordinary", LONG_TEXT)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(encode, tokenizer).result() == encode(tokenizer)


@only_linux
@isolated
def test_the_thread_count_follows_the_affinity_and_can_be_set():
    os.environ.pop("ISOTOK_THREADS", None)
    tokenizer, processors = sample(), os.sched_getaffinity(0)
    assert isotok.get_threads() == min([len(processors), *cpu_quotas()])
    expected = tokenizer.encode(LONG_TEXT).ids
    os.sched_setaffinity(0, {min(processors)})
    assert isotok.get_threads() == 1
    assert tokenizer.encode(LONG_TEXT).ids == expected
    os.environ["ISOTOK_THREADS"] = "3"
    assert isotok.get_threads() == 3
    isotok.set_threads(16)
    assert isotok.get_threads() == 16
    assert tokenizer.encode(LONG_TEXT).ids == expected
    with pytest.raises(ValueError, match="at least 1"):
        isotok.set_threads(0)
