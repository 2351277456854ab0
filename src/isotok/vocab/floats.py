# cython: infer_types=True
"""JSON numbers rounded as the reference rounds them, which decides Unigram's near-ties."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.vocab.floats import Powers
from cython.cimports.libc.math import isinf
from cython.cimports.libc.stdint import INT32_MAX, UINT64_MAX, int64_t, uint64_t

POWERS_OF_TEN = cython.declare(Powers, [float(f"1e{n}") for n in range(309)])


def power_of_ten(exponent: cython.int) -> cython.double:
    return POWERS_OF_TEN[exponent]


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


def read_float(number: Bytes, size: cython.size_t) -> cython.double:
    """Gathers as many digits as fit in 64 bits, then scales them, which rounds twice."""
    digits: uint64_t = 0
    exponent: int64_t = 0
    negative: cython.bint = number[0] == ord("-")
    in_fraction: cython.bint = False
    is_full: cython.bint = False
    at: cython.size_t = negative
    while at < size and number[at] not in b"eE":
        if number[at] == ord("."):
            in_fraction, is_full = True, False
        else:
            digit: uint64_t = number[at] - ord("0")
            if digits >> 60:
                is_full |= digits > (UINT64_MAX - digit) // 10
            if not is_full:
                digits = digits * 10 + digit
                exponent -= in_fraction
            elif not in_fraction:
                exponent += 1
        at += 1
    written: int64_t = 0
    for i in range(at + 1, size):
        if number[i] not in b"+-":
            written = min(10 * written + number[i] - ord("0"), INT32_MAX)
    value = scale(
        digits, exponent + (-written if written and number[at + 1] == ord("-") else written)
    )
    return -value if negative else value


def parse_float(number: str) -> float:
    text = number.encode()
    return read_float(cython.cast(Bytes, cython.cast(cython.p_char, text)), len(text))
