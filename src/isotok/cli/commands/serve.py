"""Serve vLLM's tokenize API, and a playground page at /."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable

from isotok.cli.arguments import add_model, load_options, read_text
from isotok.extras import needs_extra
from isotok.server.settings import DEFAULT_MAX_BODY_BYTES, Settings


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
        type=_between(1, 2**63 - 1),
        help="the length that replies report (default: the tokenizer's model_max_length)",
    )
    add("--chat-template", metavar="FILE", help="a Jinja file to use in place of the models' own")
    add(
        "--trust-request-chat-template",
        action="store_true",
        help="run templates that requests bring, which can take any amount of time and memory",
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
    template = arguments.chat_template
    settings = Settings(
        models=dict(zip(names, arguments.model, strict=True)),
        load_options=load_options(arguments),
        chat_template=None if template is None else read_text(template),
        max_model_len=arguments.max_model_len,
        api_key=key and key.strip(),
        trust_request_chat_template=arguments.trust_request_chat_template,
        max_body_bytes=arguments.max_body_bytes,
    )
    serve(settings, arguments.host, arguments.port, arguments.workers)


def _between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ArgumentTypeError(f"expected a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return whole_number
