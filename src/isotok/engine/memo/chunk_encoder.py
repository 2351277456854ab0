"""All that turns pieces into tokens: where to cut them, the memo, and what to do on a miss."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cython.cimports.isotok.engine.cuts.cutter import Cutter
from cython.cimports.isotok.engine.memo.pool import Pool
from cython.cimports.isotok.engine.memo.resolver import Resolver

from isotok.native.kernel import build_of

if TYPE_CHECKING:
    from collections.abc import Callable


class ChunkEncoder:
    if TYPE_CHECKING:
        encode: Callable[..., int]

    def __init__(self, cutter: Cutter, resolver: Resolver) -> None:
        self.cutter, self.resolver, self.pool = cutter, resolver, Pool(resolver.model)
        build_of("isotok.engine.memo.main_loop").add_loops(self)
