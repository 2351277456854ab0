# cython: infer_types=True
"""One quick pass over a block of JSON Lines."""

import cython
from cython.cimports.libc.string import memchr


def survey(data: bytes) -> tuple[int, int, int]:
    """Counts the lines, the empty ones, and those that go from `{` to `}`."""
    text = cython.cast(cython.p_const_char, data)
    size: cython.Py_ssize_t = len(data)
    start: cython.Py_ssize_t = 0
    lines: cython.Py_ssize_t = 0
    empty: cython.Py_ssize_t = 0
    braced: cython.Py_ssize_t = 0
    while newline := cython.cast(
        cython.p_const_char, memchr(text + start, ord("\n"), size - start)
    ):
        end: cython.Py_ssize_t = newline - text
        last = end - 1 - (end > start and text[end - 1] == ord("\r"))
        lines += 1
        empty += last < start
        braced += text[start] == ord("{") and text[last] == ord("}")
        start = end + 1
    return lines, empty, braced
