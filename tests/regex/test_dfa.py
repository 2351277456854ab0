import pytest
from hypothesis import given
from hypothesis import strategies as st
from matching import assert_well_formed, dfa_search, outcome, reference_outcome

from isotok.regex import compile_regex, literal_dfa, runs_dfa, set_dfa
from isotok.regex.oniguruma import escape
from isotok.unicode import CharSet

ALPHABET = "ab.\0中\U0010ffff"
texts = st.text(ALPHABET + "z", min_size=1, max_size=20)
members = st.text(ALPHABET, min_size=1, max_size=3)


def assert_equivalent(dfa, pattern, text):
    assert_well_formed(dfa)
    assert outcome(dfa_search(dfa, text), text) == reference_outcome(pattern, text)


@given(st.text(ALPHABET, max_size=3), texts)
def test_literal(literal, text):
    assert_equivalent(literal_dfa(literal), escape(literal), text + literal + text)


@given(members, texts)
def test_set(chars, text):
    assert_equivalent(set_dfa(CharSet.of(chars)), f"[{chars}]", text)
    assert_equivalent(set_dfa(~CharSet.of(chars)), f"[^{chars}]", text)


def test_empty_and_full_sets():
    assert_equivalent(set_dfa(CharSet()), r"\P{Any}", "a\n")
    assert_equivalent(set_dfa(~CharSet()), r"\p{Any}", "a\n")
    assert_equivalent(runs_dfa([CharSet()]), r"\P{Any}", "a\n")


@given(st.lists(members, min_size=1, max_size=3), texts)
def test_runs(sets, text):
    pattern = "|".join(f"[{chars}]+" for chars in sets)
    assert_equivalent(runs_dfa([CharSet.of(chars) for chars in sets]), pattern, text)


def test_equivalent_patterns_shrink_to_one_automaton():
    plain, redundant = compile_regex("[ab]+c"), compile_regex("(?:a|b)(?:b+|a)*c|aac")
    assert (plain.class_count, len(plain.table)) == (3, 4 * 4)
    assert all(getattr(plain, name) == getattr(redundant, name) for name in plain.__slots__)


@pytest.mark.parametrize(
    "text", ["a" * 40_000, "".join(map(chr, range(300)))], ids=["long", "wide"]
)
def test_literal_too_large(text):
    with pytest.raises(OverflowError, match="the limit is"):
        literal_dfa(text)
