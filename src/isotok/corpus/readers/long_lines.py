"""A line of JSON that is too long to hold. Its text is unescaped and handed on as it comes.

`json` still judges the line: the text piece by piece, and the rest with a mark in its place.
"""

import json
import re
from collections.abc import Generator, Iterator
from itertools import islice

from isotok.corpus.readers.fragments import Fragmenter, SeamFinder
from isotok.corpus.readers.json_values import line_record, problem_in
from isotok.corpus.records import Fault, Fragment, text_record

_MARK = b"the text goes here"
# How many places that look like the field's start are tried.
_TRIES = 16
# As much of a string as consists of whole escapes, with no surrogate but in a pair.
_WHOLE = re.compile(
    rb'(?:[^"\\\n]+|\\[^u\n]|\\u(?![dD][89a-fA-F])\w{4}'
    rb"|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)*+"
)
_LONGEST_ESCAPE = 12


def text_start(head: bytes, field: str) -> int | None:
    """Where the field's string begins in the start of a line, if it does."""
    key = re.escape(field.rpartition(".")[2].encode())
    for match in islice(re.finditer(key + rb'"\s*:\s*"', head), _TRIES):
        for depth in range(1, field.count(".") + 2):
            if not _fault(head[: match.end()], b'"' + b"}" * depth, field):
                return match.end()
    return None


def read_long_line(
    before: bytes, rest: bytes, chunks: Iterator[bytes], field: str, find_seam: SeamFinder
) -> Generator[Fragment, None, bytes]:
    """`before` ends and `rest` begins where the text does. Returns what follows the line."""
    fragmenter, problem = Fragmenter(find_seam, counts_lines=False), None
    while not problem:
        end = _WHOLE.match(rest).end()  # type: ignore[union-attr]
        # A character that a chunk's end divides passes through as its bytes.
        piece, rest = rest[:end].decode(errors="surrogateescape"), rest[end:]
        try:
            fragmenter.held += json.loads(f'"{piece}"').encode(errors="surrogateescape")
        except json.JSONDecodeError as error:
            problem = problem_in(error)
        if rest.startswith(b'"'):
            break
        if len(rest) >= _LONGEST_ESCAPE or b"\n" in rest or not (more := next(chunks, b"")):
            problem = problem or "its text is cut off, or has a lone surrogate"
        else:
            rest += more
            yield from filter(None, [fragmenter.cut()])
    tail = []
    while b"\n" not in rest and (more := next(chunks, b"")):
        tail += [] if problem else [rest]
        rest = more
    last, _, following = rest.partition(b"\n")
    if problem:
        fault: Fault | None = Fault(1, f"not one JSON object on one line: {problem}")
    else:
        fault = _fault(before, b"".join([*tail, last]), field)
    fragment = fragmenter.finish()
    yield fragment._replace(fault=fault or fragment.fault)
    return following


def _fault(before: bytes, after: bytes, field: str) -> Fault | None:
    record = line_record(1, before + _MARK + after)
    text = text_record(record, field) if record else None
    if isinstance(text, Fault):
        return text
    return None if text == (1, _MARK) else Fault(1, f"the field {field!r} is there twice")
