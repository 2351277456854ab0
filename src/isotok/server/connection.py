"""One HTTP connection: uvicorn's, with limits on what is read ahead of the application."""

import asyncio
from collections.abc import Sized
from typing import Any

import httptools
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from isotok.server.errors import HttpError
from isotok.server.limits import MAX_HEADER_BYTES

# Closing a socket with unread input resets it, and the client would lose the refusal.
_LINGER_SECONDS = 5
_MAX_PIPELINED = 64


class _Flow(FlowControl):
    """uvicorn reads on after each reply, however many pipelined requests are still waiting."""

    def __init__(self, transport: asyncio.Transport, waiting: Sized) -> None:
        super().__init__(transport)
        self.waiting = waiting

    def resume_reading(self) -> None:
        if len(self.waiting) < _MAX_PIPELINED:
            super().resume_reading()


class Connection(HttpToolsProtocol):
    _bytes_since_progress = 0
    """Read since the parser last gave a request or part of a body: headers or trailers."""
    _is_refused = False
    _running: RequestResponseCycle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _Flow(transport, self.pipeline)

    def connection_lost(self, exc: Exception | None) -> None:
        self._abandon_running_request()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._is_refused:
            return
        self._unset_keepalive_if_required()
        self._bytes_since_progress += len(data)
        try:
            self._parse(data)
        except httptools.HttpParserError as error:
            cause = error.__context__
            if not isinstance(cause, HttpError):  # not raised by a callback below
                cause = HttpError(f"the request is not valid HTTP: {error}")
            self._refuse(cause)
        else:
            if self._bytes_since_progress > MAX_HEADER_BYTES:
                self._refuse(_headers_too_large())

    def on_headers_complete(self) -> None:
        self._bytes_since_progress = 0
        size = len(self.url)
        for name, value in self.headers:
            size += len(name) + len(value) + len(b": \r\n")
        if size > MAX_HEADER_BYTES:
            raise _headers_too_large()
        if not self.parser.should_upgrade():
            super().on_headers_complete()
        elif self.parser.get_method() == b"CONNECT":
            raise HttpError("this server is not a proxy")

    def on_body(self, body: bytes) -> None:
        self._bytes_since_progress = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _parse(self, data: bytes) -> None:
        """The parser skips the body of a request that offers an upgrade, as Java's client does.

        So it is given that request again, without the offer.
        """
        unread = memoryview(data)
        while True:
            try:
                return self.parser.feed_data(unread)
            except httptools.HttpParserUpgrade as offer:
                unread = unread[offer.args[0] :]
            head = self._head_without_offer()
            self.parser = httptools.HttpRequestParser(self)  # the old one may await a close
            self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's
            self.parser.feed_data(head)

    def _head_without_offer(self) -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._running = cycle
        super()._start_asgi_task(cycle, app)

    def _abandon_running_request(self) -> None:
        """uvicorn tells only the last request that it has read, which may be a later one."""
        if self._running is not None and not self._running.response_complete:
            self._running.disconnected = True
            self._running.message_event.set()

    def _refuse(self, error: HttpError) -> None:
        self._is_refused = True
        self._abandon_running_request()
        body = error.to_json()
        head = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
        self.transport.write(STATUS_LINE[error.status] + head % len(body) + body)
        self.transport.write_eof()
        self.pipeline.clear()
        self.flow.resume_reading()
        self.loop.call_later(_LINGER_SECONDS, self.transport.close)

    def shutdown(self) -> None:
        if self._is_refused:
            self.transport.close()
        super().shutdown()


def _headers_too_large() -> HttpError:
    message = f"the URL and headers are larger than the limit of {MAX_HEADER_BYTES} bytes"
    return HttpError(message, None, 431)
