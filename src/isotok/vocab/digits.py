# cython: infer_types=True
"""Numbers as JSON. A score gets digits that the reference's inexact parser turns back into it."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer, append, extend
from cython.cimports.isotok.vocab.floats import power_of_ten, read_float, scale
from cython.cimports.libc.math import fabs, floor, frexp, isinf, ldexp, log10
from cython.cimports.libc.stdint import uint64_t


def put_number(text: Buffer, number: uint64_t) -> cython.int:
    size: cython.size_t = 1
    rest = number
    while rest >= 10:
        rest //= 10
        size += 1
    out = extend(text, size)
    while size:
        size -= 1
        out[size] = ord("0") + number % 10
        number //= 10
    return 0


def put_score(text: Buffer, score: cython.double) -> cython.int:
    """Writes the shortest digits, as the reference does, unless only others give `score` back."""
    if isinf(score) or score != score:
        raise ValueError(f"JSON has no number for a Unigram's score of {score}")
    start = text.size
    put_shortest(text, score)
    if read_float(text.data + start, text.size - start) != score:
        text.size = start
        if not put_other_digits(text, score):
            put_shortest(text, score)
    return 0


def put_shortest(text: Buffer, score: cython.double) -> cython.int:
    """What `repr` gives, without an object for a score of the usual size."""
    if not 1.0 / 64 <= fabs(score) < 1 << 20:
        digits: bytes = repr(score).encode()
        return append(text, cython.cast(cython.p_char, digits), len(digits))
    if score < 0:
        extend(text, 1)[0] = ord("-")
    exponent: cython.int = 0
    # The score is `halves / 2**bits`, where one is half the distance to the next double.
    halves = cython.cast(uint64_t, ldexp(frexp(fabs(score), cython.address(exponent)), 54))
    bits: cython.int = 54 - exponent
    whole: uint64_t = halves >> bits
    put_number(text, whole)
    extend(text, 1)[0] = ord(".")
    return put_fraction(text, halves - (whole << bits), bits)


def put_fraction(text: Buffer, fraction: uint64_t, bits: cython.int) -> cython.int:
    """Steele and White's method: add digits until they are nearer to this double than to any other.

    `fraction` is what the digits so far leave out and `margin` how much they may, both of `one`.
    """
    one: uint64_t = cython.cast(uint64_t, 1) << bits
    margin: uint64_t = 1
    while True:
        digit: uint64_t = (10 * fraction) >> bits
        fraction = 10 * fraction - (digit << bits)
        margin *= 10
        if fraction < margin or one - fraction < margin:
            rounds_up: cython.bint = 2 * fraction > one or (2 * fraction == one and digit % 2 == 1)
            extend(text, 1)[0] = ord("0") + digit + rounds_up
            return 0
        extend(text, 1)[0] = ord("0") + digit


def put_other_digits(text: Buffer, score: cython.double) -> cython.bint:
    """The parser rounds up to 20 digits to a double, then scales it by a power of ten.

    So for each power, only the few whole doubles around the scaled score can give it back.
    """
    size: cython.double = fabs(score)
    leading = cython.cast(cython.int, floor(log10(size)))
    exponent: cython.int
    for exponent in range(leading - 14, leading - 20, -1):
        if exponent >= 0:
            scaled = size / power_of_ten(exponent)
        else:  # in two steps, since a tiny score's power is too large for a double
            scaled = (
                size * power_of_ten(min(-exponent, 308)) * power_of_ten(max(-exponent - 308, 0))
            )
        if scaled >= 1.8e19:
            break
        nearest = cython.cast(uint64_t, scaled)
        step: uint64_t = max(nearest >> 53, 1)  # at most the distance between two doubles
        for i in range(9):
            digits: uint64_t = nearest - 4 * step + i * step
            if scale(digits, exponent) == size:
                if score < 0:
                    extend(text, 1)[0] = ord("-")
                put_number(text, digits)
                append(text, cython.cast(cython.p_char, b"e-"), 1 + (exponent < 0))
                put_number(text, abs(exponent))
                return True
    return False
