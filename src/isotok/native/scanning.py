# cython: infer_types=True
"""The loops that search UTF-8 and arrays of ids, a vector at a time."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.bits import bits_with, first_bits, without_lowest
from cython.cimports.isotok.native.kernel import (
    AsciiTable,
    ByteSet,
    CharValues,
    CutRules,
    Kernel,
    value_at,
    wide_value,
)
from cython.cimports.isotok.native.scanning import (
    BitCounts,
    BitPlaces,
    Row,
    WindowBytes,
    WindowMasks,
)
from cython.cimports.isotok.native.simd import (
    PLACES_AT_ONCE,
    WIDTH,
    Block,
    Bytes,
    bits_below,
    block_and,
    block_of,
    block_of_row,
    block_or,
    block_xor,
    common_bits,
    count_bits,
    high_nibbles,
    load_block,
    lowest_bit,
    shuffle,
    store_block,
    store_places,
    subtract_saturating,
)
from cython.cimports.libc.stdint import int32_t, uint8_t, uint32_t, uint64_t

# For each byte, where its set bits are and how many it has.
BIT_PLACES = cython.declare(BitPlaces)
BIT_COUNTS = cython.declare(BitCounts)
NIBBLE_BITS = cython.declare(Row, [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128])


def list_bit_places() -> None:
    for byte in range(256):
        for bit in range(8):
            if (byte >> bit) & 1:
                BIT_PLACES[byte * 8 + BIT_COUNTS[byte]] = bit
                BIT_COUNTS[byte] += 1


list_bit_places()


def list_bits(
    out: cython.pointer[uint32_t], bits: uint64_t, size: cython.size_t, base: uint32_t
) -> cython.size_t:
    """Lists the set ones among `size` bits, each as the base plus its place, and counts them."""
    count: cython.size_t = 0
    for i in range(size // PLACES_AT_ONCE):  # always as many are written, so there is no branch
        some = (bits >> (i * PLACES_AT_ONCE)) & first_bits(PLACES_AT_ONCE)
        store_places(out + count, some, base + i * PLACES_AT_ONCE, BIT_PLACES)
        count += BIT_COUNTS[some] if WIDTH == 1 else count_bits(some)
    return count


def member_bits(members: cython.pointer[cython.const[ByteSet]], data: Bytes) -> uint64_t:
    """One bit for each of WIDTH bytes, set where it is a member."""
    if WIDTH == 1:
        return cython.cast(uint64_t, members.members[data[0]])
    block = load_block(data)
    # A shuffle gives zero for an index with its top bit set, so one of these two is zero.
    narrow = shuffle(block_of_row(members.rows), block)
    wide = shuffle(block_of_row(members.rows + 16), block_xor(block, block_of(-128)))
    powers = block_of_row(NIBBLE_BITS)
    return common_bits(block_xor(narrow, wide), shuffle(powers, high_nibbles(block)))


def find(
    first: cython.pointer[cython.const[ByteSet]],
    second: cython.pointer[cython.const[ByteSet]],
    data: Bytes,
    at: cython.size_t,
    end: cython.size_t,
) -> cython.size_t:
    """The first place with a byte of `first`, then one of `second` if given; or `end`."""
    while at < end:
        bits = member_bits(first, data + at)
        if bits and second:
            bits &= member_bits(second, data + at + 1)
        if bits:
            return min(at + lowest_bit(bits), end)
        at += WIDTH
    return end


def find_char(
    table: cython.pointer[cython.const[CharValues]],
    leads: cython.pointer[cython.const[ByteSet]],
    data: Bytes,
    at: cython.size_t,
    end: cython.size_t,
) -> cython.size_t:
    """The first character that has a value, or `end`. `leads` has the first bytes of those."""
    while at < end:
        bits = member_bits(leads, data + at)
        while bits:
            place = at + lowest_bit(bits)
            if place >= end or value_at(table, data + place):
                return min(place, end)
            bits = without_lowest(bits)
        at += WIDTH
    return end


def ascii_values(table: cython.pointer[cython.const[AsciiTable]], data: Bytes) -> Block:
    indexes = load_block(data)
    values = block_of(0)
    for row in range(8):  # a byte picks from every row up to its own, and the others cancel
        values = block_xor(values, shuffle(block_of_row(table.rows + 16 * row), indexes))
        indexes = subtract_saturating(indexes, block_of(16))
    return values


def flip(
    bits: cython.pointer[cython.const[AsciiTable]],
    data: cython.pointer[uint8_t],
    size: cython.size_t,
) -> None:
    """XORs each byte with its value if there are vectors, and otherwise does nothing."""
    if WIDTH == 1:
        return
    table = bits[0]  # a copy can stay in registers
    whole: cython.size_t = size // WIDTH
    for i in range(whole):
        block = data + i * WIDTH
        flips = ascii_values(cython.address(table), block)
        store_block(block, block_xor(load_block(block), flips))
    for at in range(whole * WIDTH, size):
        data[at] ^= bits.values[data[at]] if data[at] < 0x80 else 0


def mark_ascii(
    rules: cython.pointer[cython.const[CutRules]],
    data: Bytes,
    before: cython.pointer[uint8_t],
    after: cython.pointer[uint8_t],
    third: cython.pointer[uint8_t],
) -> None:
    """Looks up the rules of WIDTH bytes. Bytes outside ASCII get none."""
    if WIDTH == 1:
        kind = rules.classes.values[data[0]] if data[0] < 0x80 else 0
        before[0], after[0], third[0] = rules.before[kind], rules.after[kind], rules.third[kind]
        return
    kinds = ascii_values(cython.address(rules.classes), data)
    store_block(before, shuffle(block_of_row(rules.before), kinds))
    store_block(after, shuffle(block_of_row(rules.after), kinds))
    store_block(third, shuffle(block_of_row(rules.third), kinds))


def mark_width(
    chars: cython.pointer[cython.const[CharValues]],
    data: Bytes,
    leads: uint64_t,
    width: cython.size_t,
    before: cython.pointer[uint8_t],
    after: cython.pointer[uint8_t],
) -> None:
    """Looks up the rules of the characters of one width, which start at the bits of `leads`."""
    while leads:
        place: cython.size_t = lowest_bit(leads)
        leads = without_lowest(leads)
        value = wide_value(chars, data + place, width)
        after[place], before[place + width] = value >> 8, value & 0xFF


def mark_wide(
    chars: CharValues,
    data: Bytes,
    size: cython.size_t,
    before: cython.pointer[uint8_t],
    after: cython.pointer[uint8_t],
) -> None:
    """Looks up the rules of the characters outside ASCII, among 64 bytes or the fewer there are."""
    wide = bits_with(data, 7)
    if wide:
        from_two = wide & bits_with(data, 6) & first_bits(size)
        from_three = from_two & bits_with(data, 5)
        four = from_three & bits_with(data, 4)
        mark_width(cython.address(chars), data, from_two & ~from_three, 2, before, after)
        mark_width(cython.address(chars), data, from_three & ~four, 3, before, after)
        mark_width(cython.address(chars), data, four, 4, before, after)


def cut_bits(before: Bytes, after: Bytes, third: Bytes, for_pairs: uint8_t) -> uint64_t:
    """One bit for each of 64 places, set where a rule holds."""
    bits: uint64_t = 0
    for i in range(64 // WIDTH):
        at = i * WIDTH
        if WIDTH == 1:
            holding = before[at] & after[at] & (third[at] | for_pairs)
            bits |= cython.cast(uint64_t, holding != 0) << at
        else:
            pairs = block_and(load_block(before + at), load_block(after + at))
            bits |= common_bits(pairs, block_or(load_block(third + at), block_of(for_pairs))) << at
    return bits


def find_cuts(
    rules: cython.pointer[cython.const[CutRules]],
    data: Bytes,
    start: cython.size_t,
    end: cython.size_t,
    cuts: cython.pointer[uint32_t],
    marks: cython.pointer[uint8_t],
) -> cython.size_t:
    """Lists the cuts strictly inside a window of whole characters, and counts them.

    In `marks`, each place after the start gets the rules of the characters on both its sides.
    """
    window, size = data + start, end - start
    # Both are indexed by the place of a cut: the rules of what ends there, and of what starts.
    before = cython.declare(WindowBytes)
    after = cython.declare(WindowBytes)
    third = cython.declare(WindowBytes)
    before[0] = 0
    at: cython.size_t
    for at in range(0, size, 64):
        for i in range(64 // WIDTH):
            place = at + i * WIDTH
            mark_ascii(rules, window + place, before + place + 1, after + place, third + place)
    third[size] = 0
    for at in range(0, size, 64):
        mark_wide(rules.chars, window + at, size - at, before + at, after + at)
    masks = cython.declare(WindowMasks)
    earlier_mark = marks[start]
    for at in range(0, size, 64):
        masks[at // 64] = cut_bits(before + at, after + at, third + at + 1, rules.for_pairs)
        for i in range(64):  # the compiler makes vector code of this
            marks[start + at + i] = before[at + i] | after[at + i]
    marks[start] = earlier_mark
    masks[(size - 1) // 64] &= first_bits((size - 1) % 64 + 1)
    count: cython.size_t = 0
    for at in range(0, size, 64):
        count += list_bits(cuts + count, masks[at // 64], 64, start + at)
    return count


def places_below(
    values: cython.pointer[cython.const[uint32_t]],
    count: cython.size_t,
    limit: int32_t,
    places: cython.pointer[uint32_t],
) -> cython.size_t:
    """Lists the values that are below the limit as signed numbers, and counts them."""
    found: cython.size_t = 0
    at: cython.size_t
    if WIDTH == 1:
        for at in range(count):
            places[found] = at
            found += cython.cast(int32_t, values[at]) < limit
        return found
    for at in range(0, count, 16):
        bits = bits_below(values + at, limit) | (bits_below(values + at + 8, limit) << 8)
        found += list_bits(places + found, bits & first_bits(count - at), 16, at)
    return found


def add_loops(kernel: Kernel) -> None:
    kernel.find, kernel.find_char, kernel.flip = find, find_char, flip
    kernel.find_cuts, kernel.places_below = find_cuts, places_below
