"""The API and results of tiktoken 0.14 on isotok's engine, in modules with tiktoken's names."""

from isotok.tiktoken import load as load
from isotok.tiktoken.core import Encoding as Encoding
from isotok.tiktoken.model import encoding_for_model as encoding_for_model
from isotok.tiktoken.model import encoding_name_for_model as encoding_name_for_model
from isotok.tiktoken.registry import get_encoding as get_encoding
from isotok.tiktoken.registry import list_encoding_names as list_encoding_names

# The release whose behaviour this has. Libraries check it.
__version__ = "0.14.0"
