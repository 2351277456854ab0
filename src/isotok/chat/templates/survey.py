# cython: binding=False, infer_types=True
"""Measures a value before Python prints, compares or hashes it, which cannot be interrupted."""

from __future__ import annotations

from collections.abc import ItemsView, KeysView, ValuesView
from typing import Any

import cython
from cython.cimports.isotok.chat.templates.budget import CHARS_PER_STEP, Budget
from cython.cimports.isotok.chat.templates.objects import Namespace

from isotok.chat.errors import BudgetError
from isotok.chat.templates.text import Own

MAX_DEPTH = 200


class Survey:
    """`size` is about the length of the value's text. `depths` sums the depths of its `items`.

    `has_typed`: it holds text that is not the template's own.
    `has_markup`: it holds text of the template's that is more than a word.
    """

    def __init__(self, value: Any, budget: Budget) -> None:
        self.budget = budget
        self.size = self.items = self.depths = 0
        self.has_typed = self.has_markup = False
        self.visit(value, 0)

    def visit(self, value: Any, depth: cython.int) -> cython.int:
        size: cython.Py_ssize_t = 1
        if isinstance(value, str):
            size += len(value)
            self.has_typed |= type(value) is not Own
            if type(value) is not str and not self.has_markup:
                self.has_markup = not value.isalnum()
        elif depth > MAX_DEPTH:
            raise BudgetError(f"the chat template passed its limit of {MAX_DEPTH} nested values")
        elif isinstance(value, dict):
            for key, item in value.items():
                self.visit(key, depth + 1)
                self.visit(item, depth + 1)
        elif isinstance(value, int):
            size += value.bit_length() // 3
        elif value is None:
            pass
        elif isinstance(value, (list, tuple, range, set, ItemsView, KeysView, ValuesView)):
            for item in value:
                self.visit(item, depth + 1)
        elif type(value) is Namespace:
            self.visit(cython.cast(Namespace, value).settled(), depth + 1)
        else:
            self.has_typed = True
            size += len(value) if isinstance(value, bytes) else 0
        self.size += size
        self.items += 1
        self.depths += depth
        if self.size > self.budget.char_limit:
            self.budget.refuse_text()
        return self.budget.spend(1 + size // CHARS_PER_STEP)
