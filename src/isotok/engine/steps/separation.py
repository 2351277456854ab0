# cython: infer_types=True
"""Between which two characters a step lets a text be divided, whatever is around them."""

from __future__ import annotations

from collections.abc import Collection

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable
from cython.cimports.isotok.engine.steps.separation import PAIR_BITS, pair_place
from cython.cimports.isotok.native.buffers import Table


class Separation:
    """Where it holds, the step gives the same for the whole text as for the first part and then
    for the second as a text that continues. It may fail to hold where it could."""

    def __init__(
        self,
        not_before: CharTable | None = None,
        not_after: CharTable | None = None,
        pairs: Collection[str] = (),
    ) -> None:
        """It holds unless the first or the second character is in its table, or both are a pair."""
        self.not_before = cython.cast(CharTable, not_before)
        self.not_after = cython.cast(CharTable, not_after)
        self.pairs = Table()
        if pairs:
            self.pairs.allocate(1 << PAIR_BITS)
        for pair in pairs:
            self.pairs.data[pair_place(ord(pair[0]), ord(pair[1]))] = True
