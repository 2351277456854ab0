"""What one request may cost. Together these keep it under 50 times its body, or 200 MiB."""

from typing import NamedTuple

MAX_HEADER_BYTES = 64 << 10
# Each JSON array, object or string takes a few bytes of a body and hundreds of bytes of memory.
MAX_CONTAINERS = 200_000
MAX_STRINGS = 500_000
MAX_MESSAGES = 20_000
MAX_PROMPTS = 100_000
# In characters. The offsets of a stretch that cannot be divided take up to 60 bytes for each.
MAX_STRETCH = 2_000_000


class Allowance(NamedTuple):
    """The limits that grow with the body."""

    reply_bytes: int
    text_size: int
    """Characters that a template renders, or bytes that ids decode to."""


def allowance_for(body: bytes) -> Allowance:
    size = max(len(body), 4 << 20)
    return Allowance(reply_bytes=8 * size, text_size=2 * size)
