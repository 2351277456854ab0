"""What a reader finds in a vocabulary file."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from isotok.spec import Processor, Spec


class Contents(NamedTuple):
    format: str
    spec: Spec
    named_tokens: Mapping[str, str] = MappingProxyType({})
    """`bos_token` and the like, for a config that does not name them."""
    specials_are_text: bool = False
    """The format's own tool reads a special token that is typed in a text as plain text."""
    make_processor: Callable[[Callable[[str], int]], Processor | None] | None = None
    """Gives the post-processor from a look-up of ids, once the config's tokens have theirs."""
    chat_templates: Mapping[str, str] = MappingProxyType({})
    max_length: int | None = None
