# cython: infer_types=True
"""Reads `model.vocab` and `model.merges` from a file's bytes, with no object for each token.

They are nearly all of a file, and `json` would take five times as long over them. A table is taken
only if it is valid JSON of the usual shape. Any other is left in the text, for `json` to judge.
A long string with no escape, such as a Precompiled map, is taken out too.

No loop here checks for the end: a bytes object ends in a zero, which JSON allows nowhere.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import append, reserve
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import Strings, to_str
from cython.cimports.isotok.native.utf8 import NO_CHAR, write_char
from cython.cimports.isotok.vocab.floats import read_float
from cython.cimports.isotok.vocab.merges import Merges
from cython.cimports.isotok.vocab.packing import are_utf8
from cython.cimports.isotok.vocab.scanner import LONG_STRING, is_digit
from cython.cimports.isotok.vocab.vocabulary import Vocabulary
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memchr, memcmp, memmove


def lift_tables(content: bytes) -> tuple[bytes, list[object]]:
    """Returns the document with `NaN` in place of each table that was read, and those tables."""
    parts, tables = [], []
    done = 0
    scanner: Scanner = Scanner(content)
    for start, end, table in scanner.find_tables():
        parts.append(content[done:start])
        tables.append(table)
        done = end
    return b" NaN ".join([*parts, content[done:]]), tables


def is_plain(text: Bytes, size: cython.size_t) -> cython.bint:
    """Whether it is ASCII that stands for itself in a JSON string."""
    faults: uint8_t = 0
    for i in range(size):
        faults |= (text[i] < 0x20) | (text[i] > 0x7F) | (text[i] == ord("\\"))
    return not faults


class Scanner:
    """Each `read_` method returns False or None at anything unusual."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.start = self.at = cython.cast(Bytes, cython.cast(cython.p_char, content))
        self.end = self.start + len(content)

    def find_tables(self) -> list[tuple[int, int, object]]:
        """Follows only strings and brackets. In a valid document that tells where each key is."""
        found: list[tuple[int, int, object]] = []
        wanted = {b'"vocab"', b'"merges"'}
        depth: cython.Py_ssize_t = 0
        in_model = False
        while byte := self.peek():
            if byte != ord('"'):
                depth += (byte in b"[{") - (byte in b"]}")
                self.at += 1
                continue
            first = self.at
            self.skip_string()
            size = self.at - first
            if not self.take(ord(":")):
                if (
                    size > LONG_STRING
                    and first[size - 1] == ord('"')
                    and is_plain(first + 1, size - 2)
                ):
                    start = first - self.start
                    found.append((start, start + size, to_str(first + 1, size - 2)))
                continue
            key = first[:size]
            if depth == 1:
                in_model = key == b'"model"'
            elif depth == 2 and in_model and key in wanted:
                wanted.remove(key)
                first = self.at
                table: object = self.read_vocabulary() if key == b'"vocab"' else self.read_merges()
                if table is None:
                    self.at = first
                else:
                    found.append((first - self.start, self.at - self.start, table))
        return found

    def skip_string(self) -> None:
        at = self.at + 1
        while at := cython.cast(Bytes, memchr(at, ord('"'), self.end - at)):
            before = at - 1
            while before[0] == ord("\\"):
                before -= 1
            at += 1
            if not (at - before) & 1:  # an even number of backslashes
                break
        self.at = at if at else self.end

    def read_vocabulary(self) -> Vocabulary | None:
        """`{"token": id, ...}` with no token twice, or `[["piece", score], ...]`."""
        vocabulary = Vocabulary()
        tokens = vocabulary.strings
        reserve(tokens.bytes, self.end - self.at)
        if self.take(ord("{")):
            while self.read_token(tokens) and self.take(ord(":")) and self.read_id(vocabulary):
                if not self.take(ord(",")):
                    is_whole = self.take(ord("}")) and are_utf8(tokens)
                    return vocabulary if is_whole and vocabulary.index() else None
        elif self.take(ord("[")):
            vocabulary.has_scores = True
            while self.take(ord("[")) and self.read_token(tokens) and self.take(ord(",")):
                if not self.read_score(vocabulary) or not self.take(ord("]")):
                    break
                if not self.take(ord(",")):
                    return vocabulary if self.take(ord("]")) and are_utf8(tokens) else None
        return None

    def read_id(self, vocabulary: Vocabulary) -> cython.bint:
        self.peek()
        first = self.at
        if not self.skip_whole_number() or self.at - first > 9:
            return False
        token_id: uint32_t = 0
        for i in range(self.at - first):
            token_id = 10 * token_id + first[i] - ord("0")
        vocabulary.add_id(token_id)
        return True

    def read_score(self, vocabulary: Vocabulary) -> cython.bint:
        is_negative: cython.bint = self.peek() == ord("-")
        first = self.at
        self.at += is_negative
        if not self.skip_whole_number():
            return False
        whole_end = self.at
        if self.at[0] == ord("."):
            self.at += 1
            if not self.skip_digits():
                return False
        if self.at[0] in b"eE":
            self.at += 2 if self.at[1] in b"+-" else 1
            exponent = self.at
            if not self.skip_digits() or self.at - exponent > 2:
                return False
        if self.at - first > 64:  # it might overflow, as might a long exponent
            return False
        score = read_float(first, self.at - first)
        # `json` makes an int of a whole number, which is never rounded and has no negative zero.
        if self.at == whole_end and (self.at - first > 15 or (is_negative and not score)):
            return False
        vocabulary.add_id(vocabulary.strings.count - 1)
        append(vocabulary.scores, cython.address(score), 8)
        return True

    def read_merges(self) -> Merges | None:
        """`["a b", ...]` or `[["a", "b"], ...]`."""
        merges = Merges()
        parts = merges.parts
        reserve(parts.bytes, self.end - self.at)
        if not self.take(ord("[")):
            return None
        as_lines: cython.bint = self.peek() == ord('"')
        while (
            self.read_line(parts)
            if as_lines
            else self.take(ord("["))
            and self.read_token(parts)
            and self.take(ord(","))
            and self.read_token(parts)
            and self.take(ord("]"))
        ):
            if not self.take(ord(",")):
                return merges if self.take(ord("]")) and are_utf8(parts) else None
        return None

    def read_line(self, parts: Strings) -> cython.bint:
        text = parts.bytes
        line = text.data + text.size
        if not self.read_string(parts):
            return False
        end = text.data + text.size
        space = cython.cast(cython.pointer[uint8_t], memchr(line, ord(" "), end - line))
        if not space or memchr(space + 1, ord(" "), end - space - 1):
            return False
        if end - line >= 8 and not memcmp(line, b"#version", 8):
            return False
        memmove(space, space + 1, end - space - 1)
        text.size = space - text.data
        parts.close()
        text.size = end - 1 - text.data
        parts.close()
        return True

    def read_token(self, strings: Strings) -> cython.bint:
        if not self.read_string(strings):
            return False
        strings.close()
        return True

    def read_string(self, strings: Strings) -> cython.bint:
        """Adds the text to `strings.bytes`, which must have room for the rest of the file.

        Whether it is UTF-8, and so has no lone surrogate, is checked for a whole table at its end.
        """
        if not self.take(ord('"')):
            return False
        at, out = self.at, strings.bytes.data + strings.bytes.size
        while at[0] != ord('"'):
            if at[0] == ord("\\"):
                self.at = at
                code = self.read_escape()
                if code == NO_CHAR:
                    return False
                at = self.at
                out += write_char(out, code)
            elif at[0] < 0x20:
                return False
            else:
                out[0] = at[0]
                at += 1
                out += 1
        self.at, strings.bytes.size = at + 1, out - strings.bytes.data
        return True

    def read_escape(self) -> uint32_t:
        """A surrogate that is not part of a pair is returned as it is."""
        if self.at[1] != ord("u"):
            names = cython.cast(Bytes, b'"\\/bfnrt')
            for i in range(8):
                if self.at[1] == names[i]:
                    self.at += 2
                    return cython.cast(Bytes, b'"\\/\b\f\n\r\t')[i]
            return NO_CHAR
        code = self.read_hex()
        if code >> 10 == 0x36 and self.at[0] == ord("\\") and self.at[1] == ord("u"):
            low = self.read_hex()
            if low >> 10 == 0x37:
                return 0x10000 + (code - 0xD800 << 10) + low - 0xDC00
        return code

    def read_hex(self) -> uint32_t:
        """Reads a backslash, a `u` and four digits."""
        code: uint32_t = 0
        for i in range(2, 6):
            byte = self.at[i]
            if not is_digit(byte) and not ord("a") <= byte | 0x20 <= ord("f"):
                return NO_CHAR
            code = code << 4 | (byte & 15) + 9 * (byte >> 6)
        self.at += 6
        return code

    def skip_whole_number(self) -> cython.bint:
        first = self.at
        return self.skip_digits() and (first[0] != ord("0") or self.at == first + 1)

    def skip_digits(self) -> cython.bint:
        first = at = self.at
        while is_digit(at[0]):
            at += 1
        self.at = at
        return at > first

    def peek(self) -> uint8_t:
        """Skips white space, and returns the byte after it."""
        at = self.at
        while at[0] in b" \n\r\t":
            at += 1
        self.at = at
        return at[0]

    def take(self, byte: uint8_t) -> cython.bint:
        if self.peek() != byte:
            return False
        self.at += 1
        return True
