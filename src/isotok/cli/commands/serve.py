"""Serve vLLM's tokenize API, and a playground page at /."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

from isotok.cli.arguments import add_model, load_options, read_text
from isotok.extras import needs_extra
from isotok.server.settings import DEFAULT_MAX_BODY_BYTES, ModelSettings, Settings

_FOR_EACH = "once for all or once for each MODEL"


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser, several=True)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add(
        "--port",
        type=_between(0, 65535),
        default=8000,
        help="0 takes a free one (default: %(default)s)",
    )
    add("--workers", type=_between(1, 1024), default=1, help="processes (default: %(default)s)")
    add(
        "--api-key",
        metavar="KEY",
        default=os.environ.get("ISOTOK_API_KEY"),
        help="require this bearer token (default: $ISOTOK_API_KEY, which `ps` does not show)",
    )
    add(
        "--served-model-name",
        metavar="NAME",
        action="append",
        help="the name that requests use, once for each MODEL (default: MODEL)",
    )
    add(
        "--max-model-len",
        metavar="TOKENS",
        action="append",
        type=_or_auto(_between(1, 2**63 - 1)),
        help=f"the length that replies report, {_FOR_EACH} (default: auto, from config.json)",
    )
    add(
        "--chat-template",
        metavar="FILE",
        action="append",
        type=_or_auto(str),
        help=f"a Jinja file, {_FOR_EACH} (default: auto, the model's own)",
    )
    add(
        "--trust-request-chat-template",
        action="store_true",
        help="run templates that requests bring",
    )
    add(
        "--allow-host",
        metavar="NAME",
        action="append",
        type=_matching(r"\*|[\w.-]+|\[[\da-f:.]+\]", "a host's name without a port, or *"),
        help="answer under this name too, such as a proxy's; * allows all",
    )
    add(
        "--allow-origin",
        metavar="ORIGIN",
        action="append",
        type=_matching(r"\*|[\w+.-]+://[^/*\s]+", "an origin such as https://example.com, or *"),
        help="let the pages of this site call the server; * allows all",
    )
    add(
        "--max-body-bytes",
        metavar="BYTES",
        type=_between(1, 2**31 - 1),
        default=DEFAULT_MAX_BODY_BYTES,
        help="refuse larger requests (default: %(default)s)",
    )


def run(arguments: Namespace) -> None:
    with needs_extra("serve"):
        from isotok.server.process import serve

    names = arguments.served_model_name or arguments.model
    if len(names) != len(arguments.model):
        raise ValueError("give --served-model-name once for each MODEL, or not at all")
    if len(set(names)) != len(names):
        raise ValueError("two models have the same name")
    # An unset shell variable must not open the server to everyone.
    if not arguments.host:
        raise ValueError("--host is empty: give 0.0.0.0 to listen on every address")
    key = arguments.api_key
    if key is not None and not (key.strip() and key.isascii() and key.strip().isprintable()):
        raise ValueError("the API key must be printable ASCII, and not empty")
    lengths = _one_for_each(arguments.max_model_len, "--max-model-len", len(names))
    files = _one_for_each(arguments.chat_template, "--chat-template", len(names))
    templates = {file: read_text(file) for file in set(files) - {None}}
    models = [
        ModelSettings(
            name=name, source=source, chat_template=templates.get(file), max_model_len=length
        )
        for name, source, file, length in zip(names, arguments.model, files, lengths, strict=True)
    ]
    settings = Settings(
        models=models,
        load_options=load_options(arguments),
        host=arguments.host,
        port=arguments.port,
        workers=arguments.workers,
        api_key=key and key.strip(),
        allowed_hosts=arguments.allow_host or (),
        allowed_origins=arguments.allow_origin or (),
        trust_request_chat_template=arguments.trust_request_chat_template,
        max_body_bytes=arguments.max_body_bytes,
    )
    serve(settings)


def _one_for_each(values: list[Any] | None, option: str, models: int) -> list[Any]:
    values = values or [None]
    if len(values) not in (1, models):
        raise ValueError(f"give {option} {_FOR_EACH}; `auto` keeps a model's own")
    return values * (models // len(values))


def _or_auto(read: Callable[[str], object]) -> Callable[[str], object]:
    return lambda text: None if text == "auto" else read(text)


def _matching(pattern: str, meaning: str) -> Callable[[str], str]:
    def name(text: str) -> str:
        if not re.fullmatch(pattern, found := text.lower().removesuffix("/")):
            raise ArgumentTypeError(f"expected {meaning}, not {text!r}")
        return found

    return name


def _between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ArgumentTypeError(f"expected a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return whole_number
