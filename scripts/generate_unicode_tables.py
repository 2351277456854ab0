"""Writes src/isotok/unicode/tables.bin by probing the installed `tokenizers`.

    python scripts/generate_unicode_tables.py [--check]

The format is described in src/isotok/unicode/tables.py.
"""

import argparse
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import tokenizers
from unicode_tables import normalization, regex_classes, segmentation, stages
from unicode_tables.probing import value_ranges

REFERENCE_VERSION = "0.23.3"
TARGET = Path(__file__).parent.parent / "src/isotok/unicode/tables.bin"


def pack_numbers(numbers: list[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def tables() -> Iterator[tuple[str, bytes]]:
    for name, probe in (stages.SETS | regex_classes.SETS).items():
        yield f"set:{name}", pack_numbers(probe())
    for name, probe in normalization.MAPS.items():
        yield f"map:{name}", "\0".join(char + text for char, text in probe().items()).encode()
    for name, probe in (normalization.VALUES | segmentation.VALUES).items():
        starts, values = value_ranges(probe())
        yield f"values:{name}", pack_numbers(starts) + values


def build() -> bytes:
    index = "\n"
    body = b""
    offsets = {}
    for key, table in tables():
        if table not in offsets:
            offsets[table] = len(body)
            body += table
        index += f"{key} {offsets[table]} {len(table)}\n"
    return f"{len(index)}\n{index}".encode("ascii") + body


def main() -> None:
    parser = argparse.ArgumentParser(description="Probe tokenizers for its Unicode data.")
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    check = parser.parse_args().check
    if tokenizers.__version__ != REFERENCE_VERSION:
        sys.exit(f"This needs tokenizers {REFERENCE_VERSION}, not {tokenizers.__version__}.")
    data = build()
    if not check:
        TARGET.write_bytes(data)
    elif data != TARGET.read_bytes():
        sys.exit(f"{TARGET} differs from what the probes give.")


if __name__ == "__main__":
    main()
