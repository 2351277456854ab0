import pytest

from isotok.decoding.patterns import fixed_text, leading_text


@pytest.mark.parametrize(
    ("regex", "text"), [("▁", "▁"), (r"a\.\n", "a.\n"), ("[▁]", "▁"), (r"\\n", "\\n")]
)
def test_finds_fixed_text(regex, text):
    assert fixed_text(regex) == text


@pytest.mark.parametrize("regex", ["", "a+", "a|b", ".", r"\s", "[ab]", "[^a]", "^a", "a{2}"])
def test_leaves_other_patterns(regex):
    assert fixed_text(regex) is None


@pytest.mark.parametrize("regex", [r"\A ", r"(?<!\n)^ ", "^(?<!\n)[ ]", r"^\A(?<!a) "])
def test_finds_text_that_matches_only_at_the_start(regex):
    assert leading_text(regex) == " "


@pytest.mark.parametrize("regex", [" ", "^ ", r"(?<!\n) ", r"(?<!a)^ ", r"(?<=\n)^ ", r"\A +"])
def test_leaves_text_that_can_match_later(regex):
    assert leading_text(regex) is None
