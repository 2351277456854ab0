# cython: infer_types=True
"""The vector loops that this processor runs best, chosen among the builds that there are."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.native.kernel import AsciiTable, ByteSet
from cython.cimports.isotok.native.simd import has_avx2, has_avx512
from cython.cimports.libc.stdint import uint8_t

from isotok import _compiled

if TYPE_CHECKING:
    from collections.abc import Callable


class Kernel:
    """Pointers to one build of the loops. Each may read and write a buffer's slack."""

    if TYPE_CHECKING:
        transcode: Callable[..., int]
        find: Callable[..., int]
        find_char: Callable[..., int]
        flip: Callable[..., None]
        find_cuts: Callable[..., int]
        places_below: Callable[..., int]

    def __init__(self, name: str) -> None:
        self.name = name
        build_of("isotok.native.transcoding", name).add_loops(self)
        build_of("isotok.native.scanning", name).add_loops(self)


def available_kernels() -> list[str]:
    """The builds that there are and that this processor can run, slowest first."""
    runs = {"portable": True, "neon": True, "avx2": has_avx2(), "avx512": has_avx512()}
    built = _compiled.NUMBERS
    return [name for name in runs if runs[name] and f"isotok.native.scanning_{name}" in built]


def kernel_name() -> str:
    available = available_kernels()
    name = os.environ.get("ISOTOK_KERNEL") or available[len(available) - 1]
    if name not in available:
        raise ValueError(f"ISOTOK_KERNEL is {name!r}, but the kernels here are {available}")
    return name


def build_of(module: str, name: str = "") -> Any:
    """One build of a module that has one for each instruction set: by default, that in use."""
    return __import__(f"{module}_{name or kernel().name}", fromlist=["*"])


chosen = cython.declare(Kernel, None)
# Threads that choose at once may still use the kernel that another has replaced.
_ever_chosen: list[Kernel] = []


def kernel() -> Kernel:
    global chosen
    if chosen is None:
        made = Kernel(kernel_name())
        _ever_chosen.append(made)
        chosen = made
    return chosen


def add_byte(members: cython.pointer[ByteSet], byte: uint8_t) -> None:
    members.members[byte] = 1
    members.rows[16 * (byte // 128) + byte % 16] |= 1 << (byte // 16 % 8)


def set_ascii(table: cython.pointer[AsciiTable], byte: uint8_t, value: uint8_t) -> None:
    """Call this for every character, in order."""
    table.values[byte] = value
    table.rows[byte] = value ^ (table.values[byte - 16] if byte >= 16 else 0)
