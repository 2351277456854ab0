# cython: infer_types=True
"""The loops that look at every byte, 64 at a time."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.kernel import (
    AsciiTable,
    ByteSet,
    CharValues,
    CutRules,
    Kernel,
    value_at,
    wide_value,
)
from cython.cimports.isotok.engine.native import (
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
    high_bits,
    high_nibbles,
    load64,
    load_block,
    lowest_bit,
    shuffle,
    store32,
    store_block,
    store_places,
    store_wide_places,
    subtract_saturating,
)
from cython.cimports.isotok.engine.utf8 import write_char
from cython.cimports.isotok.engine.vector.scanning import (
    BitCounts,
    BitPlaces,
    BlockBytes,
    BlockWords,
    EightWords,
    Row,
    WindowBytes,
    WindowMasks,
)
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy

# For each byte, where its set bits are and how many it has.
BIT_PLACES = cython.declare(BitPlaces)
BIT_COUNTS = cython.declare(BitCounts)
NIBBLE_BITS = cython.declare(Row, [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128])


def list_bit_places() -> None:
    for byte in range(256):
        for bit in range(8):
            if byte >> bit & 1:
                BIT_PLACES[byte * 8 + BIT_COUNTS[byte]] = bit
                BIT_COUNTS[byte] += 1


list_bit_places()


def bits_with(data: Bytes, bit: cython.int) -> uint64_t:
    """One bit for each of 64 bytes, set where it has that bit."""
    bits: uint64_t = 0
    if WIDTH == 1:
        for i in range(8):
            ones = load64(data + 8 * i) >> bit & cython.cast(uint64_t, 0x0101010101010101)
            bits |= ones * cython.cast(uint64_t, 0x0102040810204080) >> 56 << 8 * i
    else:
        for i in range(64 // WIDTH):
            block = load_block(data + i * WIDTH)
            found = high_bits(block) if bit == 7 else common_bits(block, block_of(1 << bit))
            bits |= found << i * WIDTH
    return bits


def first_bits(count: cython.size_t) -> uint64_t:
    none: uint64_t = 0
    return ~none if count >= 64 else ~(~none << count)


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


def cut_bits(before: Bytes, after: Bytes, third: Bytes, for_pairs: uint8_t) -> uint64_t:
    """One bit for each of 64 places, set where a rule holds."""
    bits: uint64_t = 0
    for i in range(64 // WIDTH):
        if WIDTH == 1:
            bits |= cython.cast(uint64_t, before[i] & after[i] & (third[i] | for_pairs) != 0) << i
        else:
            at = i * WIDTH
            pairs = block_and(load_block(before + at), load_block(after + at))
            bits |= common_bits(pairs, block_or(load_block(third + at), block_of(for_pairs))) << at
    return bits


def ascii_values(table: cython.pointer[cython.const[AsciiTable]], data: Bytes) -> Block:
    indexes = load_block(data)
    values = block_of(0)
    for row in range(8):  # a byte picks from every row up to its own, and the others cancel
        values = block_xor(values, shuffle(block_of_row(table.rows + 16 * row), indexes))
        indexes = subtract_saturating(indexes, block_of(16))
    return values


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


def mark_wide(
    chars: cython.pointer[cython.const[CharValues]],
    data: Bytes,
    leads: uint64_t,
    width: cython.size_t,
    before: cython.pointer[uint8_t],
    after: cython.pointer[uint8_t],
) -> None:
    """Looks up the rules of the characters of one width, among 64 bytes."""
    while leads:
        place: cython.size_t = lowest_bit(leads)
        leads &= leads - 1
        value = wide_value(chars, data + place, width)
        after[place], before[place + width] = value >> 8, value & 0xFF


def unit_at(units: cython.p_const_void, kind: cython.int, index: cython.size_t) -> uint32_t:
    if kind == 1:
        return cython.cast(cython.pointer[uint8_t], units)[index]
    if kind == 2:
        return cython.cast(cython.pointer[uint16_t], units)[index]
    return cython.cast(cython.pointer[uint32_t], units)[index]


def transcode_block(
    units: cython.p_const_void, kind: cython.int, out: cython.pointer[uint8_t]
) -> cython.pointer[uint8_t]:
    """Writes 64 code points. Returns the end, or NULL if there is a surrogate."""
    words, widths = cython.declare(BlockWords), cython.declare(BlockBytes)
    surrogates: uint32_t = 0
    for i in range(64):  # the compiler makes vector code of this
        code = unit_at(units, kind, i)
        surrogates |= code >> 11 == 0x1B
        two: uint32_t = 0x80C0 | code >> 6 | (code & 0x3F) << 8
        three: uint32_t = 0x8080E0 | code >> 12 | (code & 0xFC0) << 2 | (code & 0x3F) << 16
        word: uint32_t = code if code < 0x80 else two if code < 0x800 else three
        if kind == 4:
            four: uint32_t = cython.cast(uint32_t, 0x808080F0) | code >> 18 | code >> 4 & 0x3F00
            four |= (code & 0xFC0) << 10 | (code & 0x3F) << 24
            word = word if code < 0x10000 else four
        words[i] = word
        widths[i] = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    eight = cython.declare(EightWords)
    for at in range(0, 64, 8):  # all loads first: they would wait for the stores' addresses
        steps = load64(widths + at)
        for i in range(8):
            eight[i] = words[at + i]
        for i in range(8):
            store32(out, eight[i])
            out += steps >> 8 * i & 0xFF
    return cython.NULL if surrogates else out


def transcode_units(
    units: cython.p_const_void, kind: cython.int, count: cython.size_t, out: cython.pointer[uint8_t]
) -> cython.Py_ssize_t:
    start = out
    at: cython.size_t = 0
    narrowed = cython.declare(BlockBytes)
    while at < count:
        if at + 64 <= count:
            for i in range(64):
                narrowed[i] = min(unit_at(units, kind, at + i), 255)
            memcpy(out, narrowed, 64)
            wide = bits_with(narrowed, 7)
            if not wide:
                at += 64
                out += 64
                continue
            rest = wide & wide - 1
            rest &= rest - 1
            if rest & rest - 1:  # over three wide characters
                out = transcode_block(cython.cast(Bytes, units) + at * kind, kind, out)
                if not out:
                    return -1
                at += 64
                continue
            at += lowest_bit(wide)
            out += lowest_bit(wide)
        code = unit_at(units, kind, at)
        at += 1
        if code < 0x80:
            out[0] = code
            out += 1
        elif code >> 11 == 0x1B:
            return -1
        else:
            out += write_char(out, code)
    return out - start


class VectorKernel(Kernel):
    def transcode(
        self,
        units: cython.p_const_void,
        kind: cython.int,
        count: cython.size_t,
        out: cython.pointer[uint8_t],
    ) -> cython.Py_ssize_t:
        # A constant kind lets the compiler make one vector loop for each.
        if kind == 1:
            return transcode_units(units, 1, count, out)
        if kind == 2:
            return transcode_units(units, 2, count, out)
        return transcode_units(units, 4, count, out)

    def find(
        self,
        first: cython.pointer[cython.const[ByteSet]],
        second: cython.pointer[cython.const[ByteSet]],
        data: Bytes,
        at: cython.size_t,
        end: cython.size_t,
    ) -> cython.size_t:
        while at < end:
            bits = member_bits(first, data + at)
            if bits and second:
                bits &= member_bits(second, data + at + 1)
            if bits:
                return min(at + lowest_bit(bits), end)
            at += WIDTH
        return end

    def find_char(
        self,
        table: cython.pointer[cython.const[CharValues]],
        leads: cython.pointer[cython.const[ByteSet]],
        data: Bytes,
        at: cython.size_t,
        end: cython.size_t,
    ) -> cython.size_t:
        while at < end:
            bits = member_bits(leads, data + at)
            while bits:
                place = at + lowest_bit(bits)
                if place >= end or value_at(table, data + place):
                    return min(place, end)
                bits &= bits - 1
            at += WIDTH
        return end

    def flip(
        self,
        bits: cython.pointer[cython.const[AsciiTable]],
        data: cython.pointer[uint8_t],
        size: cython.size_t,
    ) -> None:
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

    def find_cuts(
        self,
        rules: cython.pointer[cython.const[CutRules]],
        data: Bytes,
        size: cython.size_t,
        cuts: cython.pointer[uint16_t],
        doubts: cython.pointer[uint64_t],
    ) -> cython.size_t:
        # Both are indexed by the place of a cut: the rules of what ends there, and of what starts.
        before = cython.declare(WindowBytes)
        after = cython.declare(WindowBytes)
        third = cython.declare(WindowBytes)
        before[0] = 0
        at: cython.size_t = 0
        for at in range(0, size, 64):
            for i in range(64 // WIDTH):
                place = at + i * WIDTH
                mark_ascii(rules, data + place, before + place + 1, after + place, third + place)
        third[size] = 0
        chars = rules.chars
        for at in range(0, size, 64):
            wide = bits_with(data + at, 7)
            if not wide:
                continue
            leads = wide & bits_with(data + at, 6) & first_bits(size - at)
            from_three = leads & bits_with(data + at, 5)
            four = from_three & bits_with(data + at, 4)
            table, block = cython.address(chars), data + at
            mark_wide(table, block, leads ^ from_three, 2, before + at, after + at)
            mark_wide(table, block, from_three ^ four, 3, before + at, after + at)
            mark_wide(table, block, four, 4, before + at, after + at)
        masks = cython.declare(WindowMasks)
        for at in range(0, size, 64):
            masks[at // 64] = cut_bits(before + at, after + at, third + at + 1, rules.for_pairs)
            doubts[at // 64] = bits_with(before + at, 7) | bits_with(after + at, 7)
        masks[(size - 1) // 64] &= first_bits((size - 1) % 64 + 1)
        count: cython.size_t = 0
        for at in range(0, size, 64):
            bits = masks[at // 64]
            for i in range(8):  # eight places are written whatever their count: no branch
                byte = bits >> 8 * i & 0xFF
                store_places(cuts + count, BIT_PLACES + 8 * byte, at, 8 * i)
                count += BIT_COUNTS[byte] if WIDTH == 1 else count_bits(byte)
        return count

    def places_below(
        self,
        values: cython.pointer[cython.const[uint32_t]],
        count: cython.size_t,
        limit: int32_t,
        places: cython.pointer[uint32_t],
    ) -> cython.size_t:
        found: cython.size_t = 0
        at: cython.size_t
        if WIDTH == 1:
            for at in range(count):
                places[found] = at
                found += cython.cast(int32_t, values[at]) < limit
            return found
        for at in range(0, count, 16):
            bits = bits_below(values + at, limit) | bits_below(values + at + 8, limit) << 8
            bits &= first_bits(count - at)
            for i in range(2):
                byte = bits >> 8 * i & 0xFF
                store_wide_places(places + found, BIT_PLACES + 8 * byte, at + 8 * i)
                found += count_bits(byte)
        return found
