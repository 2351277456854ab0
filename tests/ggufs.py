"""Small GGUF files."""

import struct

from isotok.native.alphabet import STAND_INS

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
TYPES = {bool: (7, "?"), int: (4, "I"), float: (6, "f")}


def packed(value):
    """A value's type and its bytes. The integers of a list are signed."""
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
        return 8, struct.pack("<Q", len(data)) + data
    if isinstance(value, bytearray):
        return 9, struct.pack("<IQ", 0, len(value)) + value
    if not isinstance(value, list):
        number, letter = TYPES[type(value)]
        return number, struct.pack(f"<{letter}", value)
    if value and type(value[0]) is int:
        return 9, struct.pack(f"<IQ{len(value)}i", 5, len(value), *value)
    kind = packed(value[0])[0] if value else 8
    return 9, struct.pack("<IQ", kind, len(value)) + b"".join(packed(item)[1] for item in value)


def gguf(others=None, **tokenizer):
    """Keywords are keys after `tokenizer.ggml.`, with `__` for a dot."""
    keys = {"general.architecture": "llama"} | (others or {})
    keys |= {f"tokenizer.ggml.{key}".replace("__", "."): value for key, value in tokenizer.items()}
    keys = {key: packed(value) for key, value in keys.items() if value is not None}
    return struct.pack("<4sIQQ", b"GGUF", 3, 0, len(keys)) + b"".join(
        packed(key)[1] + struct.pack("<I", kind) + data for key, (kind, data) in keys.items()
    )


def byte_level(merges=(), added=None, **changes):
    """The keys of a `gpt2` tokenizer, in which a byte's id is its value."""
    added = added or {}
    made = list(dict.fromkeys(merge.replace(" ", "") for merge in merges))
    return {
        "model": "gpt2",
        "pre": "qwen2",
        "tokens": [*STAND_INS, *made, *added],
        "token_type": [NORMAL] * (256 + len(made)) + list(added.values()),
        "merges": list(merges),
    } | changes
