import ctypes
import string
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p

import pytest
from matching import outcome, reference_outcome
from tokenizers import Regex

from isotok.regex.oniguruma import MISMATCH, Program, error_message, escape


class Region(ctypes.Structure):
    _fields_ = (
        ("allocated", c_int),
        ("num_regs", c_int),
        ("beg", POINTER(c_int)),
        ("end", POINTER(c_int)),
    )


SEARCH = CFUNCTYPE(c_int, c_void_p, c_char_p, c_size_t, c_size_t, POINTER(Region), c_uint)


def program_search(program, text):
    """Calls through the addresses, with the documented signatures."""
    data = text.encode()

    def search(position):
        region = CFUNCTYPE(POINTER(Region))(program.region_new)()
        try:
            start = len(text[:position].encode())
            code = SEARCH(program.search)(program.regex, data, len(data), start, region, 0)
            if code == MISMATCH:
                return None
            if code < 0:
                raise RuntimeError(code, error_message(code))
            return tuple(len(data[:at].decode()) for at in (region[0].beg[0], region[0].end[0]))
        finally:
            CFUNCTYPE(None, POINTER(Region))(program.region_free)(region)

    return search


@pytest.mark.parametrize(
    "pattern",
    [
        r"([!é])\1*",
        r"(?=(\d{3})+(?!\d))",
        r"\d{1,3}(?=(?:\d{3})*\b)",
        r"(?<=ab)c|\Aa|\G-",
        "(?i)ss|é",
        r"(?m)\b.*",
        r"\X",
        r"\R|\p{Garay}",
        # These tell Oniguruma's own syntax from Ruby's and Perl's.
        r"(?W:\w+)",
        r"\d{1,3}+",
        "",
        # Builds from after the release of 6.9.10 read these differently, under the same version.
        r"\pL",
        r"a|\u",
        r"[^['-ß]&&[^\D]]",
    ],
)
def test_matches_as_the_reference_does(pattern):
    text = " aabc-pL !!éé É 1234567 ß\r\n\U00010d4a e\u0301 😀\n"
    found = outcome(program_search(Program(pattern), text), text)
    assert found == reference_outcome(pattern, text)


@pytest.mark.parametrize("pattern", ["(", "[b-a]", r"\p{Nope}", r"(?<n>a)\1", r"\k<é>", "(?<!(a))"])
def test_malformed_pattern_gets_the_references_message(pattern):
    with pytest.raises(ValueError) as ours:
        Program(pattern)
    with pytest.raises(Exception) as theirs:
        Regex(pattern)
    assert str(theirs.value) == f"Oniguruma error: {ours.value}"


def test_retry_limit_is_an_error_code():
    with pytest.raises(RuntimeError, match=r"-17, 'retry-limit-in-match over'"):
        program_search(Program(r"(a|aa)+\1\d"), "a" * 60 + "-1")(0)


def test_escape():
    literal = string.printable + "a{2}é"
    assert program_search(Program(escape(literal)), "x" + literal)(0) == (1, 1 + len(literal))
