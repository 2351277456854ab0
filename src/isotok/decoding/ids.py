"""Reads ids from lists, arrays and other sequences, with the reference's errors."""

from __future__ import annotations

from operator import index
from typing import Any

import cython
from cython.cimports.cpython.buffer import (
    Py_buffer,
    PyBUF_RECORDS_RO,
    PyBuffer_Release,
    PyObject_CheckBuffer,
    PyObject_GetBuffer,
)
from cython.cimports.cpython.sequence import PySequence_Check
from cython.cimports.isotok.native.simd import prefetch
from cython.cimports.isotok.results.lists import list_items
from cython.cimports.libc.stdint import uint16_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy


def read_id(value: Any) -> uint32_t:
    number: Any = value if type(value) is int else index(value)
    if not 0 <= number <= 0xFFFFFFFF:
        raise OverflowError(f"a token id must be between 0 and 4294967295, not {number}")
    return cython.cast(uint32_t, number)


def checked_sequence(items: Any) -> Any:
    if isinstance(items, str) or not PySequence_Check(items):
        raise TypeError(f"expected a sequence such as a list, not {type(items).__name__}")
    return items


class IdArray:
    def __cinit__(self) -> None:
        self.data: cython.pointer[uint32_t] = cython.NULL
        self.count = 0
        self.capacity = 0
        self.cells = 0

    def __dealloc__(self) -> None:
        free(self.data)

    def reserve(self, extra: cython.Py_ssize_t) -> cython.int:
        if self.count + extra > self.capacity:
            capacity: cython.Py_ssize_t = 2 * self.count + extra
            data = realloc(self.data, capacity * cython.sizeof(uint32_t))
            if not data:
                raise MemoryError
            self.data = cython.cast(cython.pointer[uint32_t], data)
            self.capacity = capacity
        return 0

    def append(self, value: uint32_t) -> cython.int:
        self.reserve(1)
        self.data[self.count] = value
        self.count += 1
        return 0

    def extend(self, ids: Any) -> cython.int:
        """Adds all of `ids`, or raises and adds none."""
        if type(ids) is list or type(ids) is tuple:
            with cython.critical_section(ids):  # no other thread resizes the list meanwhile
                if self.extend_with_ints(ids):
                    return 0
        elif self.extend_with_buffer(checked_sequence(ids)):
            return 0
        self.extend_with_ints([read_id(value) for value in ids])
        return 0

    def extend_with_ints(self, items: Any) -> cython.bint:
        """Takes plain ints only: reading those runs no code that could change the list."""
        count: cython.Py_ssize_t = len(items)
        self.reserve(count)
        cells: cython.size_t = self.cells
        source = list_items(items)
        target = self.data + self.count
        i: cython.Py_ssize_t
        try:
            for i in range(count):
                if type(cython.cast(object, source[i])) is not int:
                    return False
                target[i] = cython.cast(uint32_t, cython.cast(object, source[i]))
                offset: cython.size_t = target[i]
                prefetch(cython.cast(cython.p_void, cells + 16 * offset))  # never faults
        except OverflowError:
            return False
        self.count += count
        return True

    def extend_with_buffer(self, ids: Any) -> cython.bint:
        if not PyObject_CheckBuffer(ids):
            return False
        view = cython.declare(Py_buffer)
        try:
            PyObject_GetBuffer(ids, cython.address(view), PyBUF_RECORDS_RO)
        except (BufferError, ValueError):
            return False
        try:
            return self.extend_with_view(cython.address(view))
        finally:
            PyBuffer_Release(cython.address(view))

    def extend_with_view(self, view: cython.pointer[Py_buffer]) -> cython.bint:
        """Takes a row of native integers, unless one is out of range."""
        if view.ndim != 1 or not view.strides or not view.format:
            return False
        code: cython.char = view.format[0]
        width: cython.Py_ssize_t = view.itemsize
        if code not in b"hHiIlLqQ" or view.format[1] or width not in (2, 4, 8):
            return False
        count: cython.Py_ssize_t = view.shape[0]
        stride: cython.Py_ssize_t = view.strides[0]
        self.reserve(count)
        source = cython.cast(cython.p_char, view.buf)
        target = self.data + self.count
        narrow: uint16_t = 0
        medium: uint32_t = 0
        value: uint64_t = 0
        all_bits: uint64_t = 0
        i: cython.Py_ssize_t
        for i in range(count):  # by memcpy, since an array need not be aligned
            if width == 2:
                memcpy(cython.address(narrow), source + i * stride, 2)
                value = narrow
            elif width == 4:
                memcpy(cython.address(medium), source + i * stride, 4)
                value = medium
            else:
                memcpy(cython.address(value), source + i * stride, 8)
            all_bits |= value
            target[i] = cython.cast(uint32_t, value)
        if all_bits >> min(32, 8 * width - (code in b"hilq")):
            return False
        self.count += count
        return True
