# cython: infer_types=True
"""Numbers as JSON. A score gets digits that the reference's inexact parser turns back into it.

Each `write_` function needs room for 64 bytes, and returns the end of what it wrote.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.simd import load64, store64
from cython.cimports.isotok.vocab.digits import Decimal, Powers
from cython.cimports.isotok.vocab.floats import power_of_ten, read_float, scale
from cython.cimports.libc.math import fabs, floor, isinf, log10
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy

TENS = cython.declare(Powers, [10 ** cython.cast(object, n) for n in range(20)])


def write_eight(out: cython.pointer[uint8_t], number: uint32_t) -> None:
    """Halves eight digits three times, all parts at once. A product and a shift divide each."""
    fours: uint64_t = number // 10000 | cython.cast(uint64_t, number % 10000) << 32
    hundreds: uint64_t = ((fours * 10486) >> 20) & cython.cast(uint64_t, 0x0000007F0000007F)
    twos: uint64_t = hundreds | (fours - 100 * hundreds) << 16
    tens: uint64_t = ((twos * 103) >> 10) & cython.cast(uint64_t, 0x000F000F000F000F)
    store64(out, (tens | (twos - 10 * tens) << 8) + cython.cast(uint64_t, 0x3030303030303030))


def write_padded(
    out: cython.pointer[uint8_t], number: uint64_t, count: cython.int
) -> cython.pointer[uint8_t]:
    """Writes `count` digits, with zeros in front."""
    if count > 8:
        out = write_padded(out, number // 100_000_000, count - 8)
        write_eight(out, number % 100_000_000)
        return out + 8
    write_eight(out, number * TENS[8 - count])
    return out + count


def write_number(out: cython.pointer[uint8_t], number: uint64_t) -> cython.pointer[uint8_t]:
    count: cython.int = 1
    while count < 20 and number >= TENS[count]:
        count += 1
    return write_padded(out, number, count)


def write_score(out: cython.pointer[uint8_t], score: cython.double) -> cython.pointer[uint8_t]:
    """Writes the shortest digits, as the reference does, unless only others give `score` back."""
    if isinf(score) or score != score:
        raise ValueError(f"JSON has no number for a Unigram's score of {score}")
    out[0] = ord("-")
    out += load64(cython.cast(cython.p_uchar, cython.address(score))) >> 63
    size = fabs(score)
    if 1 <= size < 1 << 20:  # as nearly all are
        number = shortest(size)
        if scale(number.digits, number.exponent) == size:
            whole = cython.cast(uint64_t, size)
            out = write_number(out, whole)
            out[0] = ord(".")
            fraction = number.digits - whole * TENS[-number.exponent]
            return write_padded(out + 1, fraction, -number.exponent)
    else:
        end = write_repr(out, size)
        if read_float(out, end - out) == size:
            return end
    number = other_digits(size)
    if not number.digits:
        return write_repr(out, size)
    out = write_number(out, number.digits)
    out[0], out[1] = ord("e"), ord("-")
    return write_number(out + 1 + (number.exponent < 0), abs(number.exponent))


def write_repr(out: cython.pointer[uint8_t], size: cython.double) -> cython.pointer[uint8_t]:
    digits: bytes = repr(size).encode()
    memcpy(out, cython.cast(cython.p_char, digits), len(digits))
    return out + len(digits)


def shifted_product(first: uint64_t, second: uint64_t, shift: cython.int) -> uint64_t:
    """`first * second >> shift` for factors below 2**62 and a shift from 32 to 63."""
    first_low: uint64_t = cython.cast(uint32_t, first)
    second_low: uint64_t = cython.cast(uint32_t, second)
    middle = (first >> 32) * second_low + first_low * (second >> 32)
    middle += (first_low * second_low) >> 32
    return (((first >> 32) * (second >> 32)) << (64 - shift)) + (middle >> (shift - 32))


def shortest(size: cython.double) -> Decimal:
    """The digits of `repr` for a size from 1 to 2**20, with at least one after the point.

    As in Ryu: the midpoints to the neighbouring doubles are written with enough places, and places
    are dropped while a number between them remains. No midpoint is itself that short.
    """
    bits = load64(cython.cast(cython.p_uchar, cython.address(size)))
    implied = cython.cast(uint64_t, 1) << 52
    # The size is `halves / 2**shift`, where one is half the distance to the next double.
    halves: uint64_t = 2 * (implied + bits % implied)
    shift: cython.int = 1076 - (bits >> 52)
    places: cython.int = 17 - (53 - shift) * 3 // 10  # for 18 or 19 digits in all
    below = shifted_product(halves - 1, TENS[places], shift)
    above = shifted_product(halves + 1, TENS[places], shift)
    digits = shifted_product(halves, TENS[places], shift)
    has_rest: cython.bint = (halves * TENS[places]) << (64 - shift) != 0
    dropped: uint64_t = 0
    while places > 1 and above // 10 > below // 10:
        has_rest |= dropped != 0
        dropped = digits % 10
        below, above, digits, places = below // 10, above // 10, digits // 10, places - 1
    rounds_up: cython.bint = dropped > 5 or (dropped == 5 and (has_rest or digits % 2 == 1))
    return Decimal(digits + (rounds_up or digits == below), -places)


def other_digits(size: cython.double) -> Decimal:
    """The parser rounds up to 20 digits to a double, then scales it by a power of ten.

    So for each power, only the few whole doubles around the scaled size can give it back. The
    digits are zero if none does.
    """
    leading = cython.cast(cython.int, floor(log10(size)))
    places: cython.int
    for places in (16, 17, 15, 18, 14, 19):  # the likeliest first
        exponent: cython.int = leading - places
        if exponent >= 0:
            scaled = size / power_of_ten(exponent)
        else:  # in two steps, since a tiny size's power is too large for a double
            scaled = size * power_of_ten(min(-exponent, 308))
            scaled *= power_of_ten(max(-exponent - 308, 0))
        if scaled >= 1.8e19:
            continue
        nearest = cython.cast(uint64_t, scaled)
        step: uint64_t = max(nearest >> 53, 1)  # at most the distance between two doubles
        for distance in range(5):
            if scale(nearest + distance * step, exponent) == size:
                return Decimal(nearest + distance * step, exponent)
            if scale(nearest - distance * step, exponent) == size:
                return Decimal(nearest - distance * step, exponent)
    return Decimal(0, 0)
