# cython: infer_types=True
"""`trim_offsets`: takes the white space at either end of a token off its offsets."""

from __future__ import annotations

import cython
from cython.cimports.isotok.encoding.trimming import Margins
from cython.cimports.libc.stdint import uint32_t

# Unicode's White_Space, and the character that byte-level vocabularies write for a space.
SPACES = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000Ġ"
)


def margins_of(token: str) -> Margins:
    return Margins(len(token) - len(token.lstrip(SPACES)), len(token) - len(token.rstrip(SPACES)))


def trim_span(
    span: cython.pointer[uint32_t],
    margins: Margins,
    is_first: cython.bint,
    add_prefix_space: cython.bint,
) -> None:
    """Changes a start and an end in place. A text's first token keeps the space it was given."""
    keeps_space = add_prefix_space and margins.leading == 1 and (is_first or span[0] == 0)
    if margins.leading and not keeps_space:
        span[0] = min(span[0] + margins.leading, span[1])
    if 0 < margins.trailing <= span[1]:
        span[1] = max(span[1] - margins.trailing, span[0])
