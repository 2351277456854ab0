"""Runs work where it will not hold up smaller work, and stops it when its client leaves."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import ClientDisconnect

Work = Callable[[bytes, Callable[[], None]], bytes | memoryview]
"""From a body to a reply. It calls its second argument now and then, which may raise to stop it."""

_SHORT_BYTES = 16 << 10
_MEDIUM_BYTES = 1 << 20
_SHORT_SECONDS = 0.002
_BASE_SECONDS, _SECONDS_PER_BYTE = 0.03, 2e-7


class _Stop(BaseException):
    """Not an Exception, so that nothing takes it for a template's failure."""


class _Watch:
    """One attempt at a piece of work, which may take `seconds` of its thread's processor time."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.deadline: float | None = None
        self.is_abandoned = False

    def attempt(self, work: Work, body: bytes) -> bytes | memoryview:
        """The reply, which is empty if the work was stopped."""
        try:
            return work(body, self._check)
        except _Stop:
            return b""

    def _check(self) -> None:
        now = time.thread_time()
        self.deadline = self.deadline or now + self.seconds
        if self.is_abandoned or now > self.deadline:
            raise _Stop


class Lanes:
    """A short body is served on the event loop, since a thread would double its cost.

    Long ones go one at a time, which bounds their memory. The engine spreads each over the cores.
    Work that takes far longer than its size suggests starts again in a lane for such work.
    """

    def __init__(self) -> None:
        self.medium = ThreadPoolExecutor(2, "isotok-medium")
        self.long = ThreadPoolExecutor(1, "isotok-long")
        self.slow = ThreadPoolExecutor(1, "isotok-slow")

    async def run(
        self, work: Work, body: bytes, client_leaves: Callable[[], Awaitable[object]]
    ) -> bytes | memoryview:
        if len(body) <= _SHORT_BYTES and (reply := _Watch(_SHORT_SECONDS).attempt(work, body)):
            return reply
        lane = self.medium if len(body) <= _MEDIUM_BYTES else self.long
        seconds = _BASE_SECONDS + _SECONDS_PER_BYTE * len(body)
        departure = asyncio.ensure_future(client_leaves())
        try:
            reply = await _attempt(lane, _Watch(seconds), work, body, departure)
            return reply or await _attempt(self.slow, _Watch(math.inf), work, body, departure)
        finally:
            departure.cancel()


async def _attempt(
    lane: ThreadPoolExecutor,
    watch: _Watch,
    work: Work,
    body: bytes,
    departure: asyncio.Future[object],
) -> bytes | memoryview:
    attempt = asyncio.get_running_loop().run_in_executor(lane, watch.attempt, work, body)
    try:
        await asyncio.wait((attempt, departure), return_when=asyncio.FIRST_COMPLETED)
        if not attempt.done():
            raise ClientDisconnect
        return attempt.result()
    finally:  # also when the server's shutdown cancels the request
        watch.is_abandoned = True
        attempt.cancel()
