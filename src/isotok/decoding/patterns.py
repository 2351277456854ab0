"""Recognizes the regexes that are only fixed text, which need no regex engine."""

import re

CHARACTER = r"[^\\^$.|?*+()\[\]{}]|\\[ -/:-@\[-`{-~nrt]"
ASSERTION = rf"\^|\\A|\(\?<[=!](?:{CHARACTER})\)"
START = ""  # what precedes a text's first character


def unescape(source: str) -> str:
    controls = {"n": "\n", "r": "\r", "t": "\t"}
    return re.sub(r"\\(.)", lambda match: controls.get(match[1], match[1]), source)


def fixed_text(regex: str) -> str | None:
    """The one non-empty string that `regex` matches, wherever it stands."""
    if match := re.fullmatch(rf"((?:{CHARACTER})+)|\[({CHARACTER})\]", regex):
        return unescape(match[1] or match[2])
    return None


def leading_text(regex: str) -> str | None:
    """The one non-empty string that `regex` matches, if it does so only at a text's start.

    Each assertion before the string limits what may precede it. They must leave only START.
    """
    only: list[set[str]] = []
    never: set[str] = set()
    while match := re.match(ASSERTION, regex):
        assertion, regex = match[0], regex[match.end() :]
        if assertion.startswith("(?<!"):
            never.add(unescape(assertion[4:-1]))
        elif assertion.startswith("(?<="):
            only.append({unescape(assertion[4:-1])})
        else:
            only.append({START, "\n"} if assertion == "^" else {START})
    return fixed_text(regex) if only and set.intersection(*only) - never == {START} else None
