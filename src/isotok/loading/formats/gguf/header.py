"""The keys at the start of a GGUF file. Nothing is read of the tensors, which follow them.

The file starts with `GGUF`, a version in 32 bits, and counts of tensors and of keys in 64 bits.
Each key is a string, a type in 32 bits, and a value. All numbers are little-endian.
"""

from collections.abc import Callable
from struct import calcsize, unpack_from
from typing import Any, NamedTuple

from isotok.errors import SpecError
from isotok.loading.formats.files import CUT_OFF
from isotok.loading.formats.gguf.arrays import skip_strings

MAGIC = b"GGUF"
MAX_HEADER_BYTES = 256 << 20
"""Real ones reach 16 MB."""
MAX_KEYS = 1 << 16
_READ_AHEAD = 1 << 20
# By type, its letter for `struct`. "s" is a string and "[" an array.
_TYPES = "BbHhIif?s[Qqd"


class _Value(NamedTuple):
    type: str
    is_array: bool
    start: int
    end: int


class Header:
    def __init__(self, read: Callable[[int], bytes]) -> None:
        """`read(size)` gives the file's next bytes, and fewer only at its end."""
        self._read, self._content, self._at = read, bytearray(), 0
        self._values: dict[str, _Value] = {}
        magic, version = self._unpack("<4sI")
        if magic != MAGIC:
            raise SpecError("", "not a GGUF file")
        if version not in (2, 3):
            what = "a big-endian GGUF file" if not version & 0xFFFF else f"GGUF version {version}"
            raise SpecError("", f"{what}: isotok reads little-endian files of versions 2 and 3")
        _, count = self._unpack("<QQ")
        if count > MAX_KEYS:
            raise SpecError("", f"the header claims {count} keys; the limit is {MAX_KEYS}")
        for _ in range(count):
            start = self._skip(self._unpack("<Q")[0])
            key = self._content[start : min(self._at, start + 1024)].decode(errors="replace")
            if key in self._values:
                raise SpecError(f"{key:.80}", "the key is there twice")
            self._values[key] = self._locate(key)

    def _locate(self, key: str) -> _Value:
        letter, count = self._type(key), 1
        is_array = letter == "["
        if is_array:
            letter, (count,) = self._type(key), self._unpack("<Q")
        if letter == "[":
            raise SpecError(f"{key:.80}", "an array of arrays, which llama.cpp refuses too")
        start = self._at
        if letter != "s":
            self._skip(count * calcsize(f"<{letter}"))
        while letter == "s" and count:
            self._at, count, size = skip_strings(self._content, self._at, count)
            self._have(self._at + 8 * count + size)
        return _Value(letter, is_array, start, self._at)

    def _type(self, key: str) -> str:
        (number,) = self._unpack("<I")
        if number >= len(_TYPES):
            raise SpecError(f"{key!r:.80}", f"unknown type {number}: the file is damaged")
        return _TYPES[int(number)]

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        return unpack_from(layout, self._content, self._skip(calcsize(layout)))

    def _skip(self, size: int) -> int:
        """Returns where it was."""
        self._at += size
        self._have(self._at)
        return self._at - size

    def _have(self, end: int) -> None:
        if end > MAX_HEADER_BYTES:
            cause = f"the header claims to be larger than the limit of {MAX_HEADER_BYTES} bytes"
            raise SpecError("", f"{cause}: the file is damaged")
        if end > len(self._content):
            self._content += self._read(end - len(self._content) + _READ_AHEAD)
            if end > len(self._content):
                raise SpecError("", CUT_OFF)

    def keys(self) -> list[str]:
        return list(self._values)

    def _bytes(self, key: str, types: str, is_array: bool, wanted: str) -> memoryview | None:
        value = self._values.get(key)
        if value is None:
            return None
        if value.type not in types or value.is_array != is_array:
            raise SpecError(key, f"expected {wanted}")
        return memoryview(self._content)[value.start : value.end]

    def text(self, key: str, default: str = "") -> str:
        data = self._bytes(key, "s", False, "a string")
        try:
            return default if data is None else str(data[8:], "utf-8")
        except UnicodeDecodeError:
            raise SpecError(key, "not UTF-8") from None

    def flag(self, key: str, default: bool) -> bool:
        data = self._bytes(key, "?", False, "true or false")
        return default if data is None else bool(data[0])

    def number(self, key: str) -> int | None:
        """Read as unsigned."""
        data = self._bytes(key, "BbHhIiQq", False, "an integer")
        return None if data is None else int.from_bytes(data, "little")

    def strings(self, key: str) -> memoryview | None:
        """Still packed, for `arrays.py`."""
        return self._bytes(key, "s", True, "an array of strings")

    def numbers(self, key: str, types: str) -> memoryview | None:
        """`types` are the letters of `struct` that will do."""
        data = self._bytes(key, types, True, "an array of another type")
        # The copy is aligned.
        return None if data is None else memoryview(bytes(data)).cast(self._values[key].type)  # type: ignore[call-overload]
