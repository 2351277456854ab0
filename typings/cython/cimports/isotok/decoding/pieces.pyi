from cython import p_uchar, pointer

from isotok.decoding.pieces import fill_slot as fill_slot
from isotok.decoding.pieces import follow as follow
from isotok.decoding.pieces import is_broken as is_broken
from isotok.decoding.pieces import slot_span as slot_span
from isotok.decoding.pieces import write_piece as write_piece
from isotok.decoding.pieces import write_pieces as write_pieces
from isotok.decoding.pieces import written_text as written_text

SIZE_BITS: int
LONG: int
FALLBACK: int
SPECIAL: int
ABSENT: int
SLOT_SIZE: int
BLOCK_SIZE: int

class Slot:
    data: p_uchar
    tag: int

class Block(pointer[Slot]): ...

class Span:
    data: p_uchar
    size: int

class Ending:
    def __init__(self, state: int, recent: int, in_run: bool, spoiled: bool) -> None: ...
    spoiled: bool
