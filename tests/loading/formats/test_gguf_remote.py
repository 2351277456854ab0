"""The real hub client, against a hub on loopback that has one file of 40 GB."""

import contextlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ggufs import byte_level, gguf
from huggingface_hub import constants, hf_hub_download

import isotok
from isotok.errors import SpecError

COMMIT = "a" * 40
HEADER = gguf({"padding": "x" * 3_000_000}, **byte_level(["a b"]))
SIZES = {"large.gguf": 40 << 30, "small.gguf": len(HEADER), "cut.gguf": len(HEADER) - 1}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        if self.server.is_down:
            return self.begin(418)  # one that the client does not try again
        if name not in SIZES:
            return self.begin(404, {"X-Error-Code": "EntryNotFound"})
        if not self.path.startswith("/storage/"):
            place = f"http://localhost:{self.server.server_port}/storage/{name}"
            linked = {"X-Linked-Size": SIZES[name], "X-Linked-Etag": "b" * 64}
            return self.begin(302, {"Location": place, **linked})
        self.server.tokens.add(self.headers["Authorization"])
        asked = self.server.has_ranges and re.fullmatch(
            r"bytes=(\d+)-(\d+)", self.headers["Range"] or ""
        )
        start, end = (int(asked[1]), int(asked[2]) + 1) if asked else (0, SIZES[name])
        end = min(end, SIZES[name])
        self.begin(206 if asked else 200, {"ETag": "b" * 64}, end - start)
        with contextlib.suppress(ConnectionError):
            for at in range(start, end if self.command == "GET" else 0, 1 << 16):
                size = min(1 << 16, end - at)
                self.wfile.write(HEADER[at : at + size].ljust(size, b"\xff"))
                self.server.sent += size
        return None

    do_HEAD = do_GET

    def begin(self, status, headers=None, size=0):
        self.send_response(status)
        for name, value in {
            "Content-Length": size,
            "X-Repo-Commit": COMMIT,
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.sent, server.tokens, server.has_ranges, server.is_down = 0, set(), True, False
    with hub_on(server, tmp_path, monkeypatch):
        yield server


@contextlib.contextmanager
def hub_on(server, cache, monkeypatch):
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    settings = {
        "HUGGINGFACE_CO_URL_TEMPLATE": constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(
            constants.ENDPOINT, endpoint
        ),
        "ENDPOINT": endpoint,
        "HF_HUB_CACHE": str(cache),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    yield
    server.shutdown()
    server.server_close()


def test_a_large_model_costs_its_header_and_the_token_stays_with_the_hub(hub, tmp_path):
    tokenizer = isotok.load("org/model", gguf_file="large.gguf", token="made-up")
    assert tokenizer.encode("ab").ids == [256]
    assert hub.sent < len(HEADER) + (2 << 20)
    assert hub.tokens == {None}
    assert not list(tmp_path.rglob("*.gguf"))


def test_a_mirror_without_ranges_is_left_after_the_header(hub):
    hub.has_ranges = False
    assert isotok.load("org/model", gguf_file="large.gguf").encode("ab").ids == [256]
    assert hub.sent < 100 << 20


def test_faults(hub):
    with pytest.raises(FileNotFoundError, match=r"org/model has no file other\.gguf"):
        isotok.load("org/model", gguf_file="other.gguf")
    with pytest.raises(SpecError, match=r"cut\.gguf: the file is cut off"):
        isotok.load("org/model", gguf_file="cut.gguf")


def test_without_the_hub_only_a_whole_download_serves(hub):
    hf_hub_download("org/model", "small.gguf")
    hub.is_down = True
    for options in ({}, {"local_files_only": True}):
        assert isotok.load("org/model", gguf_file="small.gguf", **options).encode("ab").ids == [256]
        with pytest.raises(ConnectionError, match="not in the hub cache"):
            isotok.load("org/model", gguf_file="large.gguf", **options)
