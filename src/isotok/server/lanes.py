"""Runs work where it will not hold up smaller work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

SHORT = 16 << 10
LONG = 1 << 20


class Lanes:
    """A short body is served on the event loop, since a thread would double its cost.

    Long ones go one at a time, which bounds their memory. The engine spreads each over the cores.
    """

    def __init__(self) -> None:
        self.medium = ThreadPoolExecutor(2, "isotok-medium")
        self.long = ThreadPoolExecutor(1, "isotok-long")

    async def run(self, work: Callable[[bytes], bytes], body: bytes) -> bytes:
        if len(body) <= SHORT:
            return work(body)
        pool = self.medium if len(body) <= LONG else self.long
        return await asyncio.get_running_loop().run_in_executor(pool, work, body)
