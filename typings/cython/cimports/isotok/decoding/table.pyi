from isotok.decoding.table import PieceTable as PieceTable
from isotok.decoding.table import silent_flags as silent_flags
