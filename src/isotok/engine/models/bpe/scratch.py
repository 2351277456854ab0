"""What one thread needs for BPE, beyond what all models do."""

from __future__ import annotations

from cython.cimports.isotok.engine.models.model import Scratch
from cython.cimports.isotok.native.buffers import Buffer, Table


class BpeScratch(Scratch):
    def __init__(self) -> None:
        super().__init__()
        self.spelling, self.stand_ins = Buffer(), Buffer()
        self.queue, self.dropped = Buffer(), Buffer()
        self.known_chars, self.group = Table(), Table()
