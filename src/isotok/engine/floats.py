# cython: infer_types=True
"""JSON numbers rounded as the reference rounds them, which decides Unigram's near-ties."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.floats import Powers
from cython.cimports.libc.math import isinf
from cython.cimports.libc.stdint import UINT64_MAX, int64_t, uint64_t

POWERS_OF_TEN = cython.declare(Powers, [float(f"1e{n}") for n in range(309)])


def scale(digits: uint64_t, exponent: int64_t) -> cython.double:
    value: cython.double = digits
    while exponent < -308 and value:
        value /= POWERS_OF_TEN[308]
        exponent += 308
    if not value:
        return value
    if exponent < 0:
        return value / POWERS_OF_TEN[-exponent]
    if exponent > 308 or isinf(value * POWERS_OF_TEN[exponent]):
        raise ValueError("a number is too large for a 64-bit float")
    return value * POWERS_OF_TEN[exponent]


def parse_float(number: str) -> float:
    """Gathers as many digits as fit in 64 bits, then scales them, which rounds twice."""
    digits: uint64_t = 0
    exponent: int64_t = 0
    index: cython.Py_ssize_t = 0
    char: cython.Py_UCS4
    negative = in_fraction = is_full = False
    for char in number:
        index += 1
        if char == "-":
            negative = True
        elif char == ".":
            in_fraction, is_full = True, False
        elif char in "eE":
            exponent += max(-(1 << 31), min(1 << 31, int(number[index:])))
            break
        else:
            digit: uint64_t = ord(char) - 48
            is_full = is_full or digits > (UINT64_MAX - digit) // 10
            if not is_full:
                digits = digits * 10 + digit
                exponent -= in_fraction
            elif not in_fraction:
                exponent += 1
    value = scale(digits, exponent)
    return -value if negative else value
