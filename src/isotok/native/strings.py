# cython: infer_types=True
"""Python strings as UTF-8, without attaching a UTF-8 copy to the caller's string."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer, append, extend, refuse, reserve
from cython.cimports.isotok.native.kernel import Kernel, kernel
from cython.cimports.isotok.native.simd import Bytes, store32
from cython.cimports.isotok.native.strings import (
    UTF8,
    Units,
    decode_utf8,
    is_ascii,
    kind_of,
    length_of,
    string_at,
    units_of,
)
from cython.cimports.isotok.native.utf8 import is_surrogate
from cython.cimports.libc.stdint import uint16_t, uint32_t


def units_in(text: object, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Units:
    """The storage of `text[start:end]`. An end of -1 means all the rest."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    kind = kind_of(text)
    data = cython.cast(Bytes, units_of(text)) + start * kind
    count = (length_of(text) if end < 0 else end) - start
    return Units(data, count, UTF8 if is_ascii(text) else kind)


def append_utf8(kernel: Kernel, buffer: Buffer, units: Units) -> cython.bint:
    """Returns False, and adds nothing, if there is a surrogate."""
    if units.kind == UTF8:
        reserve(buffer, units.count)
        append(buffer, units.data, units.count)
        return True
    out = reserve(buffer, units.count * min(units.kind + 1, 4))
    size = kernel.transcode(units.data, units.kind, units.count, out)
    buffer.size += max(size, 0)
    return size >= 0


def has_surrogate(units: Units) -> cython.bint:
    found: uint16_t = 0
    if units.kind == 2:
        for i in range(units.count):
            found |= is_surrogate(cython.cast(cython.pointer[uint16_t], units.data)[i])
    elif units.kind == 4:
        for i in range(units.count):
            found |= is_surrogate(cython.cast(cython.pointer[uint32_t], units.data)[i])
    return found != 0


def refuse_surrogate(text: object) -> cython.int:
    try:
        str.encode(cython.cast(str, text))
    except UnicodeEncodeError as error:
        code = ord(error.object[error.start])
        raise ValueError(
            f"the text has a lone surrogate, U+{code:04X}, at position {error.start}"
        ) from None
    return 0


def utf8_buffer(text: str) -> Buffer:
    buffer = Buffer()
    if not append_utf8(kernel(), buffer, units_in(text, 0, -1)):
        refuse_surrogate(text)
    return buffer


def to_str(data: Bytes, size: cython.size_t) -> str:
    return decode_utf8(cython.cast(cython.p_const_char, data), size, cython.NULL)


class Strings:
    """Many short strings in one block of UTF-8."""

    def __init__(self) -> None:
        self.bytes = Buffer()
        self.ends = Buffer()
        self.kernel = kernel()
        self.count = 0
        reserve(self.bytes, 0)
        store32(extend(self.ends, 4), 0)

    def add(self, text: object, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        if not append_utf8(self.kernel, self.bytes, units_in(text, start, end)):
            refuse_surrogate(text)
        return self.close()

    def close(self) -> cython.int:
        """Makes a string of the bytes written since the last one."""
        if self.bytes.size >> 31:
            refuse(b"the tokens hold more than 2 GiB of text")
        store32(extend(self.ends, 4), self.bytes.size)
        self.count += 1
        return 0

    def text(self, index: cython.size_t) -> str:
        string = string_at(self, index)
        return to_str(string.data, string.size)
