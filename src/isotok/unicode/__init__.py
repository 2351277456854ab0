"""Unicode data as `tokenizers` 0.23.3 has it, which is several versions of the standard at once."""

from isotok.unicode.charset import CharSet, partition
from isotok.unicode.tables import char_map, char_set, char_values, compositions

__all__ = ["CharSet", "char_map", "char_set", "char_values", "compositions", "partition"]
