# cython: infer_types=True
"""Raw memory that frees itself, and the errors that code without the GIL can raise."""

from __future__ import annotations

import cython
from cython.cimports.cpython.buffer import (
    Py_buffer,
    PyBUF_SIMPLE,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.native.buffers import SLACK
from cython.cimports.isotok.native.simd import ask_for_huge_pages
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.libc.stdlib import calloc, free, realloc

KEPT_CAPACITY = cython.declare(cython.size_t, 8 << 20)
CACHE_LINE = cython.declare(cython.size_t, 128)  # lines are fetched in pairs
HUGE_PAGE = cython.declare(cython.size_t, 2 << 20)


def out_of_memory() -> cython.int:
    with cython.gil:
        raise MemoryError


def unimplemented() -> cython.int:
    """The body of a method that every subclass must replace."""
    with cython.gil:
        raise NotImplementedError


def refuse(cause: cython.p_const_char) -> cython.int:
    with cython.gil:
        raise ValueError(cython.cast(bytes, cause).decode())


class Buffer:
    """Bytes that grow at the end."""

    def __cinit__(self) -> None:
        self.data: cython.pointer[uint8_t] = cython.NULL
        self.size = 0
        self.capacity = 0

    def __dealloc__(self) -> None:
        free(self.data)

    def grow(self, extra: cython.size_t) -> cython.int:
        capacity: cython.size_t = max(self.size + extra + SLACK, self.capacity * 3 // 2, 512)
        data = realloc(self.data, capacity)
        if not data:
            out_of_memory()
        self.data = cython.cast(cython.pointer[uint8_t], data)
        self.capacity = capacity
        return 0

    def shrink(self) -> None:
        """Gives the memory back, content and all, if one huge call has inflated it."""
        if self.capacity > KEPT_CAPACITY:
            free(self.data)
            self.data = cython.NULL
            self.size = self.capacity = 0

    def to_bytes(self) -> bytes:
        return PyBytes_FromStringAndSize(cython.cast(cython.p_char, self.data), self.size)


class Table:
    """Zeroed memory for random access: aligned, and on huge pages as far as it fills them."""

    def __cinit__(self) -> None:
        self.data: cython.pointer[uint8_t] = cython.NULL
        self.allocation: cython.p_void = cython.NULL

    def __dealloc__(self) -> None:
        free(self.allocation)

    def allocate(self, size: cython.size_t) -> cython.int:
        alignment = HUGE_PAGE if size >= HUGE_PAGE else CACHE_LINE
        allocation = calloc(size + alignment, 1)
        if not allocation:
            out_of_memory()
        free(self.allocation)
        self.allocation = allocation
        gap = alignment - cython.cast(cython.size_t, allocation) % alignment
        self.data = cython.cast(cython.pointer[uint8_t], allocation) + gap
        if alignment == HUGE_PAGE:  # only full ones: a virtual machine can take 5 ms to get one
            ask_for_huge_pages(self.data, size // HUGE_PAGE * HUGE_PAGE)
        return 0


class View:
    """The memory of any contiguous buffer."""

    def __init__(self, source: object) -> None:
        self.buffer: Py_buffer
        PyObject_GetBuffer(source, cython.address(self.buffer), PyBUF_SIMPLE)
        self.data = cython.cast(cython.pointer[uint8_t], self.buffer.buf)
        self.size: cython.size_t = self.buffer.len

    def __dealloc__(self) -> None:
        PyBuffer_Release(cython.address(self.buffer))
