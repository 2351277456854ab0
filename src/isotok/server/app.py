"""The ASGI application: which path does what."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NoReturn

import msgspec
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from isotok.server.access import Sites
from isotok.server.endpoint import Endpoint, Handler, json_response, read_body
from isotok.server.errors import HttpError
from isotok.server.lanes import Lanes, Work
from isotok.server.metrics import CONTENT_TYPE, Metrics
from isotok.server.models import Models
from isotok.server.openapi import describe_api
from isotok.server.protocol import ModelList
from isotok.server.service import Service
from isotok.server.settings import Settings

_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_PAGE_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def create_app(settings: Settings) -> ASGIApp:
    """Loads the models. Raises OSError or ValueError if one cannot be had."""
    models, metrics, lanes, sites = Models(settings), Metrics(), Lanes(), Sites(settings)
    service = Service(models, settings.trust_request_chat_template, metrics.count_tokens)

    def with_body(work: Work) -> Handler:
        async def handle(request: Request) -> Response:
            body = await read_body(request, settings.max_body_bytes)
            # After the body, the only message left to receive is that the client has gone.
            return json_response(await lanes.run(work, body, request.receive))

        return handle

    async def tokenizer_info(request: Request) -> Response:
        return _as_json(models.pick(request.query_params.get("model")).info)

    async def report_metrics(request: Request) -> Response:
        return Response(metrics.report(), media_type=CONTENT_TYPE)

    def route(method: str, path: str, handle: Handler, is_open: bool = False, **more: Any) -> Route:
        key = None if is_open else settings.api_key
        return Route(path, Endpoint(path, method, handle, metrics, sites, key, **more))

    cards = ModelList(data=[model.card for model in models.by_name.values()])
    api = describe_api(settings.api_key is not None)
    routes = [
        route("POST", "/tokenize", with_body(service.tokenize)),
        route("POST", "/detokenize", with_body(service.detokenize)),
        route(
            "POST",
            "/v1/messages/count_tokens",
            with_body(service.count_message_tokens),
            write_error=HttpError.to_anthropic_json,
        ),
        route("GET", "/tokenizer_info", tokenizer_info),
        route("GET", "/v1/models", _always(_as_json(cards))),
        route("GET", "/metrics", report_metrics),
        route("GET", "/health", _always(Response()), is_open=True),
        route("GET", "/openapi.json", _always(_as_json(api)), is_open=True),
        *(route("GET", path, _always(file), is_open=True) for path, file in _playground()),
    ]
    unknown = Endpoint("other", None, _not_found, metrics, sites, None)
    router = Router(routes, redirect_slashes=False, default=unknown)
    if not settings.allowed_origins:
        return router
    return CORSMiddleware(router, settings.allowed_origins, ["GET", "POST"], allow_headers=["*"])


def _as_json(value: object) -> Response:
    return json_response(msgspec.json.encode(value))


def _always(response: Response) -> Handler:
    async def handle(request: Request) -> Response:
        return response

    return handle


async def _not_found(request: Request) -> NoReturn:
    raise HttpError("there is no such path: see /openapi.json", None, 404)


def _playground() -> Iterator[tuple[str, Response]]:
    for file in (files("isotok.server") / "playground").iterdir():
        if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/playground/{file.name}"
            yield path, Response(file.read_bytes(), 200, _PAGE_HEADERS, media_type)
