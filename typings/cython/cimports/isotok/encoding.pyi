from typing import TypeAlias

from isotok.encoding import Encoding as Encoding
from isotok.encoding import start_encoding as start_encoding

Field: TypeAlias = int
ATTENTION_MASK: Field
SPECIAL_TOKENS_MASK: Field
TYPE_IDS: Field
