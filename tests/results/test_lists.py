"""Results are ordinary objects. Only their ints are shared, and no caller may notice."""

import gc
import json
import operator
import sys
import weakref

import pytest
import tokenizers
from processes import isolated

from isotok import Tokenizer
from isotok.results import ints

WORDS = ["a", "bb", "ccc", "dddd"]
VALUES = [0, 1, 256, 257, 1024, 1025, 5000, 4999, (1 << 19) - 1, 1 << 19]


def spec(vocab, splitter="WhitespaceSplit"):
    model = {"type": "WordLevel", "vocab": vocab, "unk_token": next(iter(vocab))}
    return json.dumps({"pre_tokenizer": {"type": splitter}, "model": model})


SPEC = spec(dict(zip(WORDS, [0, 300, 70_000, 3_000_000], strict=True)))


@pytest.fixture(scope="module")
def both():
    return Tokenizer.from_str(SPEC), tokenizers.Tokenizer.from_str(SPEC)


def test_offsets_beyond_the_shared_ints(both):
    text = "a dddd " * 80_000
    assert both[0].encode(text).offsets == both[1].encode(text).offsets


def test_large_offsets_that_meet_share_an_int():
    offsets = Tokenizer.from_str(spec({"a": 0}, "Whitespace")).encode(" " * 600_000 + "a,").offsets
    assert offsets == [(600_000, 600_001), (600_001, 600_002)]
    assert offsets[0][1] is offsets[1][0]


@pytest.mark.parametrize("field", ["ids", "offsets"])
def test_a_dropped_list_is_freed_at_once(both, field):
    values = getattr(both[0].encode("a bb ccc"), field)
    values.append(set())
    added = weakref.ref(values[-1])
    del values
    assert added() is None


@isolated
def test_no_collection_walks_a_list_of_offsets_before_it_is_whole():
    tok = Tokenizer.from_str(spec({"a": 0, "?": 1}))
    encoding, seen = tok.encode("a " * 4321), []

    def look(phase, details):
        seen.extend(len(each) for each in gc.get_objects(0) if type(each) is list)

    gc.callbacks.append(look)
    try:
        offsets = encoding.offsets
    finally:
        gc.callbacks.remove(look)
    assert 4321 not in seen
    assert (len(offsets), gc.is_tracked(offsets)) == (4321, True)


def test_the_collector_and_small_ints_are_left_alone():
    small = 200
    before = list(gc.callbacks), sys.getrefcount(small)
    tokenizer = Tokenizer.from_str(spec({"a": 0, "b": small}))
    for _ in range(100):
        assert tokenizer.encode("b " * 1000).ids == [small] * 1000
    assert gc.callbacks == before[0]
    assert abs(sys.getrefcount(small) - before[1]) < 50


def assert_ints_are_ordinary():
    tokenizer = Tokenizer.from_str(spec({str(n): n for n in VALUES}))
    for end in range(len(VALUES) + 1):
        ids = tokenizer.encode(" ".join(map(str, VALUES[:end] * 100))).ids
        expected = [(int, repr(n), n, -n) for n in VALUES[:end] * 100]
        assert [(type(n), repr(n), hash(n), -n) for n in ids] == expected
    assert all(map(operator.is_, ids[:3], VALUES))
    for _ in range(1000):  # shared ints outlive their lists
        tokenizer.encode("5000 257 " * 10).ids.clear()
    gc.collect()
    ids = tokenizer.encode(f"5000 257 {1 << 19}").ids
    assert ids == [5000, 257, 1 << 19]
    assert sys.getrefcount(ids.pop()) <= 2


@isolated
def test_the_ints_of_the_row():
    if sys.version_info[:2] in ints.TESTED_VERSIONS and not hasattr(sys, "gettotalrefcount"):
        assert ints.has_row()
    assert_ints_are_ordinary()


@isolated
def test_the_ints_of_a_build_without_the_row():
    ints.do_without_row()
    assert not ints.has_row()
    assert_ints_are_ordinary()


@pytest.mark.skipif(sys.version_info < (3, 12), reason="no object is immortal yet")
def test_the_interpreter_treats_the_ints_of_the_row_as_immortal(both):
    (shared,) = both[0].encode("ccc").ids
    before = sys.getrefcount(shared)
    for _ in range(100):
        assert sum(n for n in both[0].encode("ccc " * 100).ids) == 7_000_000
    assert sys.getrefcount(shared) == before


def test_offsets_that_came_with_the_ids_follow_truncation_and_pairs():
    both = Tokenizer.from_str(SPEC), tokenizers.Tokenizer.from_str(SPEC)
    for direction in ("left", "right"):
        for texts in [("a bb ccc",), ("bb a", "ccc dddd a"), ("a bb " * 3,), ("a bb " * 50, "a")]:
            for tokenizer in both:
                tokenizer.enable_truncation(4, direction=direction)
            for _ in range(2):
                assert both[0].encode(*texts).offsets == both[1].encode(*texts).offsets
