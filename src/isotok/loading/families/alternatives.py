"""A short regex for the longest of many fixed texts.

Gemma 3 has 6,000 user-defined pieces. As one flat list of alternatives they are too long for an
automaton, and Oniguruma would try each of them at every position.
"""

import re
from collections.abc import Collection
from itertools import groupby
from os.path import commonprefix

# Regex engines limit the nesting of groups. Below this depth the list is flat.
_MAX_DEPTH = 40


def longest_of(texts: Collection[str], depth: int = 0) -> str:
    """Matches what the texts match as alternatives with the longest first.

    The branches of a group start with different characters, so at most one can match, and a group
    in which a text may end is greedy. So the longest text wins here too.
    """
    rests = sorted(filter(None, set(texts)))
    if not rests:
        return ""
    if depth > _MAX_DEPTH:
        branches = list(map(re.escape, sorted(rests, key=len, reverse=True)))
    else:
        starts_by_tail: dict[str, list[str]] = {}
        for start, group in groupby(rests, lambda text: text[0]):
            same = list(group)
            shared = commonprefix(same)  # noqa: RUF071 (these are no paths)
            ends = [text[len(shared) :] for text in same]
            tail = re.escape(shared[1:]) + longest_of(ends, depth + 1)
            starts_by_tail.setdefault(tail, []).append(re.escape(start))
        branches = [
            (f"[{''.join(starts)}]" if starts[1:] else starts[0]) + tail
            for tail, starts in starts_by_tail.items()
        ]
    return f"(?:{'|'.join(branches)})" + "?" * ("" in texts)
