"""Random small tokenizers against the reference: the guard of every shortcut in the engine.

ISOTOK_TEST_SEED picks other cases, and ISOTOK_TEST_SCALE multiplies their number.
"""

import pytest
from differential import Pair, assert_same
from generate import seeds
from generate.cases import Case

from isotok.engine import settings

SHARES = 4


@pytest.fixture(params=range(SHARES))
def cases(request):
    """One share of the cases, so that test processes can divide the work."""
    return lambda count: map(Case, seeds(count)[request.param :: SHARES])


@pytest.fixture
def tiny_memo():
    before = settings.get_memo_bytes()
    settings.set_memo_bytes(settings.SMALLEST_MEMO)
    yield
    settings.set_memo_bytes(before)


@pytest.fixture
def four_threads():
    settings.set_threads(4)
    yield
    settings.set_threads(None)


def test_short_texts(cases):
    for case in cases(1200):
        texts = [case.text(length) for length in (0, 1, 1, 2, 3, 5, 8, 12, 20, 40, 80, 300)]
        assert_same(case.spec, Pair.fields, texts, special_as_text=case.rng.random() < 0.2)


def test_texts_of_several_windows(cases):
    for case in cases(200):
        text = case.long_text(4500)
        shifted = [text[start:] for start in range(3)]
        assert_same(case.spec, Pair.fields, [*shifted, case.rng.choice(case.chars) * 2100])


@pytest.mark.usefixtures("tiny_memo")
def test_a_memo_that_overflows(cases):
    for case in cases(40):
        assert_same(case.spec, Pair.fields, [case.text(12_000) for _ in range(3)])


def test_stopping_early(cases):
    for case in cases(400):
        assert_same(case.spec, Pair.edges, [case.long_text(3500)], case.rng.random() < 0.2)


def test_offsets_and_words_of_batches(cases):
    for case in cases(300):
        assert_same(case.spec, Pair.detailed_batches, [case.text(400)], case.rng.random() < 0.2)


@pytest.mark.usefixtures("four_threads")
def test_batches_and_seams_on_threads(cases):
    for case in cases(24):
        assert_same(case.spec, Pair.batches, [case.long_text(140_000)])
