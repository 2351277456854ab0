"""What every request goes through: who may call, the body's limit, errors and metrics."""

import logging
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from isotok.server.access import Sites, check_key
from isotok.server.errors import HttpError
from isotok.server.metrics import Metrics

Handler = Callable[[Request], Awaitable[Response]]

_log = logging.getLogger("isotok.server")


def json_response(body: bytes | memoryview, status: int = 200) -> Response:
    return Response(body, status, media_type="application/json")


@dataclass
class Endpoint:
    """The ASGI application of one path."""

    path: str
    method: str | None
    """None takes any."""
    handle: Handler
    metrics: Metrics
    sites: Sites
    api_key: str | None
    write_error: Callable[[HttpError], bytes] = HttpError.to_json

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()
        try:
            response = await self._answer(Request(scope, receive))
        except ClientDisconnect:
            return
        except HttpError as error:
            response = self._refusal(error)
        except Exception as error:
            # The exception's message is left out, since it may quote a prompt.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("%s in %s:\n%s", type(error).__name__, self.path, frames)
            response = self._refusal(HttpError("a fault in the server: see its log", None, 500))
        self.metrics.count_request(self.path, response.status_code, time.perf_counter() - started)
        await response(scope, receive, send)

    def _answer(self, request: Request) -> Awaitable[Response]:
        headers, method = dict(request.scope["headers"]), request.method
        self.sites.check(headers)
        if self.method not in (None, "GET" if method == "HEAD" else method):
            raise HttpError(f"{self.path} takes {self.method}, not {method}", None, 405)
        if self.api_key is not None:
            check_key(headers, self.api_key)
        return self.handle(request)

    def _refusal(self, error: HttpError) -> Response:
        response = json_response(self.write_error(error), error.status)
        if error.status == 401:
            response.headers["www-authenticate"] = "Bearer"
        elif error.status == 405:
            response.headers["allow"] = str(self.method)
        return response


async def read_body(request: Request, limit: int) -> bytes:
    """Refuses on the declared length, before a byte is read, or else when the limit is passed."""
    declared = request.headers.get("content-length", "")
    chunks, size = [], 0
    # int() would refuse thousands of leading zeros, which HTTP allows.
    if not declared.isdecimal() or float(declared) <= limit:
        async for chunk in request.stream():
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                break
        else:
            return b"".join(chunks)
    raise HttpError(f"the body is larger than the limit of {limit} bytes", None, 413)
