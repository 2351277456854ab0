import re
import socket

import pytest
from serving import read_reply

from isotok.server.limits import MAX_HEADER_BYTES

OFFER = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}


def post(prompt, *headers):
    body = b'{"prompt": "%b", "count_only": true}' % prompt
    lines = [b"POST /tokenize HTTP/1.1", b"Content-Length: %d" % len(body), *headers]
    return b"\r\n".join([*lines, b"", body])


def exchange(server, *pieces):
    """All that the server sends until it closes."""
    with socket.create_connection((server.host, server.port), timeout=60) as stream:
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for piece in pieces:
            stream.sendall(piece)
        with stream.makefile("rb") as file:
            return file.read()


def counts(replies):
    return [int(count) for count in re.findall(rb'"count":(\d+)', replies)]


@pytest.mark.parametrize("size", [MAX_HEADER_BYTES, 8 << 20])
def test_large_headers_are_refused_in_any_shape(server, size):
    many = {f"x-{number:027}": "a" * 31 for number in range(size // 64)}
    for path, headers in ("/health", {"x": "a" * size}), ("/?" + "a" * size, {}), ("/", many):
        error = server.get(path, **headers).error(431)
        assert f"limit of {MAX_HEADER_BYTES} bytes" in error["message"]


def test_headers_below_the_limit_are_served_again_and_again(server):
    with server.connect() as connection:
        for _ in range(4):
            connection.request("GET", "/health", headers={"x": "a" * (MAX_HEADER_BYTES - 200)})
            assert read_reply(connection.getresponse()).status == 200


def test_a_header_or_trailer_that_never_ends_is_refused(server):
    chunked = b"POST /tokenize HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n0\r\n"
    for start in b"GET /health HTTP/1.1\r\n", chunked:
        assert exchange(server, start, b"x: " + b"a" * (1 << 20)).startswith(b"HTTP/1.1 431")


def test_what_is_not_http_gets_an_error_of_the_usual_shape(server):
    for request in b"hello\r\n\r\n", b"CONNECT localhost:1 HTTP/1.1\r\n\r\n":
        assert re.match(rb'(?s)HTTP/1.1 400.*\r\n\r\n{"error": ', exchange(server, request))
    assert "Traceback" not in server.log()


def test_an_upgrade_offer_on_any_request_leaves_its_body_intact(server):
    with server.connect() as connection:
        for size, offer in (1, {}), (2, OFFER), (200_000, OFFER), (3, {}), (4, OFFER):
            body = b'{"prompt": "%b"}' % (b"a" * size)
            for sent in body, iter([body[:5], body[5:]]):
                connection.request("POST", "/tokenize", sent, offer)
                assert read_reply(connection.getresponse()).json()["count"] == size


def test_upgrade_offers_may_be_pipelined_cut_anywhere_and_come_late(server):
    offer = b"x: " + b"a" * 9000 + b"\r\nConnection: upgrade\r\nUpgrade: websocket"
    last = post(b"aaa", b"Upgrade: h2c", b"Connection: close, upgrade")
    assert counts(exchange(server, post(b"a") + post(b"aa", offer) + last)) == [1, 2, 3]
    assert counts(exchange(server, *(bytes([byte]) for byte in last))) == [3]


def test_a_long_pipeline_is_answered_in_order(server):
    sizes = [number % 7 for number in range(500)]
    requests = b"".join(post(b"a" * size) for size in sizes)
    assert counts(exchange(server, requests, post(b"", b"Connection: close"))) == [*sizes, 0]
