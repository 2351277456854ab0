# cython: infer_types=True
"""Cuts pieces into chunks: the chosen rules, in the form that the vector scan reads."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.native.kernel import CutRules, kernel, set_ascii

if TYPE_CHECKING:
    from isotok.engine.cuts.rules import Rules


class Cutter:
    def __init__(self, rules: Rules | None) -> None:
        self.rules: CutRules
        self.kernel = kernel()
        self.has_cuts = rules is not None
        if rules is None:
            return
        self.table, self.rules.for_pairs = rules.table, rules.for_pairs
        self.rules.chars = self.table.values
        values = sorted({0, *rules.in_ascii})
        kind: cython.int
        for kind, value in enumerate(values):
            before, after, third = value.to_bytes(3, "little")
            self.rules.before[kind], self.rules.after[kind] = before, after
            self.rules.third[kind] = third
        for byte in range(128):
            set_ascii(cython.address(self.rules.classes), byte, values.index(rules.in_ascii[byte]))
