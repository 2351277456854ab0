# cython: infer_types=True
"""Numbers as JSON. A score gets digits that the reference's inexact parser turns back into it.

Each `write_` function needs room for 64 bytes, and returns the end of what it wrote.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.bits import select
from cython.cimports.isotok.native.simd import highest_bit, load64, lowest_bit, store64
from cython.cimports.isotok.vocab.digits import Decimal, Powers
from cython.cimports.isotok.vocab.floats import power_of_ten, read_float, scale
from cython.cimports.libc.math import INFINITY, fabs, floor, log10
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy

TENS = cython.declare(Powers, [10 ** cython.cast(object, n) for n in range(20)])
ZEROS = cython.declare(uint64_t, 0x3030303030303030)


def eight_digits(number: uint32_t) -> uint64_t:
    """One in each byte. Halves them three times, all parts at once, by a product and a shift."""
    fours: uint64_t = number // 10000 | cython.cast(uint64_t, number % 10000) << 32
    hundreds: uint64_t = ((fours * 10486) >> 20) & cython.cast(uint64_t, 0x0000007F0000007F)
    twos: uint64_t = hundreds | (fours - 100 * hundreds) << 16
    tens: uint64_t = ((twos * 103) >> 10) & cython.cast(uint64_t, 0x000F000F000F000F)
    return tens | (twos - 10 * tens) << 8


def write_number(out: cython.pointer[uint8_t], number: uint64_t) -> cython.pointer[uint8_t]:
    if number < 100:
        out[0] = ord("0") + number // 10
        out += number >= 10
        out[0] = ord("0") + number % 10
        return out + 1
    if number >= 100_000_000:
        out = write_number(out, number // 100_000_000)
        store64(out, eight_digits(number % 100_000_000) + ZEROS)
        return out + 8
    digits = eight_digits(number)
    leading_zeros = lowest_bit(digits) // 8
    store64(out, (digits + ZEROS) >> 8 * leading_zeros)
    return out + 8 - leading_zeros


def write_fraction(out: cython.pointer[uint8_t], sixteen: uint64_t) -> cython.pointer[uint8_t]:
    """Writes a point and 16 places, without the zeros at their end but with at least one."""
    first, second = eight_digits(sixteen // 100_000_000), eight_digits(sixteen % 100_000_000)
    out[0] = ord(".")
    store64(out + 1, first + ZEROS)
    store64(out + 9, second + ZEROS)
    return out + 2 + (8 + highest_bit(second) // 8 if second else highest_bit(first | 1) // 8)


def write_score(out: cython.pointer[uint8_t], score: cython.double) -> cython.pointer[uint8_t]:
    """Writes the shortest digits, as the reference does, unless only others give `score` back."""
    if not fabs(score) < INFINITY:
        raise ValueError(f"JSON has no number for a Unigram's score of {score}")
    out[0] = ord("-")
    out += load64(cython.cast(cython.p_uchar, cython.address(score))) >> 63
    size = fabs(score)
    if 1 <= size < 1 << 20:  # as nearly all are
        whole = cython.cast(uint64_t, size)
        fraction = shortest_fraction(size)
        places = -fraction.exponent
        digits = cython.cast(int64_t, whole * TENS[places] + fraction.digits)
        power: cython.double = cython.cast(int64_t, TENS[places])
        # With a last digit of zero, which is not written, the rest fits a double and is exact.
        if (fraction.digits % 10 == 0) | (digits / power == size):
            return write_fraction(write_number(out, whole), fraction.digits * TENS[16 - places])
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


def shortest_fraction(size: cython.double) -> Decimal:
    """What `repr` writes after the point for a size from 1 to 2**20, perhaps with more zeros.

    As in Schubfach, there are just so many places that some number with them rounds to the size.
    At most one that ends in a zero does too. That one is the shortest, or else the nearest is.
    """
    bits = load64(cython.cast(cython.p_uchar, cython.address(size)))
    shift: cython.int = 1075 - (bits >> 52)
    # The fraction is `steps / one`, and the next double is one step away.
    one: uint64_t = cython.cast(uint64_t, 1) << shift
    steps: uint64_t = bits & (one - 1)
    places: cython.int = (shift * 1233 >> 12) + 1  # the factor is log10(2)
    digits: uint64_t = shifted_product(steps, TENS[places], shift)
    # From here on, the last place is worth `one`, and a step `TENS[places]`.
    rest: uint64_t = (steps * TENS[places]) & (one - 1)
    tens: uint64_t = digits // 10 * 10
    above_tens: uint64_t = (digits - tens) * one + rest
    digits += 2 * rest + digits % 2 > one
    digits = select(2 * above_tens < TENS[places], tens, digits)
    digits = select(2 * (10 * one - above_tens) < TENS[places], tens + 10, digits)
    return Decimal(digits, -places)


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
