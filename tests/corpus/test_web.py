"""Downloads from a server on loopback that can be slow, break off, pack, or know no ranges."""

import gzip
import http.server
import threading
import time
from types import SimpleNamespace

import pytest
from corpora import jsonl, make_documents, parquet

from isotok.corpus import tokenize_corpus, web

DOCUMENTS = [text.replace("<eos>", "") for text in make_documents(300)]
DATA = jsonl(DOCUMENTS)


@pytest.fixture
def site(monkeypatch):
    """Each response ends after `limit` bytes, of which the nth request has n times as many."""
    monkeypatch.setattr(web, "PAUSES", (0, 0))
    site = SimpleNamespace(data=DATA, headers={}, limit=1 << 30, pause=0, starts=[], later=None)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            site.login = self.headers["Authorization"]
            has_range = "Accept-Ranges" in site.headers and "Range" in self.headers
            start = int(self.headers["Range"][6:-1]) if has_range else 0
            site.starts.append(start)
            if site.later and len(site.starts) > 2:
                vars(site).update(site.later)
            size = len(site.data)
            self.send_response(404 if "missing" in self.path else 206 if has_range else 200)
            headers = {"Content-Range": f"bytes {start}-{size - 1}/{size}"} if has_range else {}
            for header in (site.headers | headers | {"Content-Length": size - start}).items():
                self.send_header(*header)
            self.end_headers()
            body = site.data[start : start + site.limit * len(site.starts)]
            for at in range(0, len(body), 4096):
                time.sleep(site.pause)
                self.wfile.write(body[at : at + 4096])

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *arguments: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site.url = f"http://me:secret@127.0.0.1:{server.server_port}/a"
        yield site
        server.shutdown()


RANGES = {"Accept-Ranges": "bytes", "ETag": '"1"'}
GZIP = {"Content-Encoding": "gzip"}
FORMS = {
    "lines": (".jsonl", DATA, {}),
    "parquet": (".parquet", parquet(DOCUMENTS), {}),
    "packed": (".jsonl.gz", gzip.compress(DATA), {}),
    "encoded": (".jsonl", gzip.compress(DATA), GZIP),
    "encoded parquet": (".parquet", gzip.compress(parquet(DOCUMENTS)), GZIP),
    "packed, and called encoded": (".jsonl.gz", gzip.compress(DATA), GZIP),
    "packed and encoded": (".jsonl.gz", gzip.compress(gzip.compress(DATA)), GZIP),
}


@pytest.mark.parametrize("ranges", [{}, RANGES], ids=["no ranges", "ranges"])
@pytest.mark.parametrize("form", FORMS)
def test_a_download_goes_on_after_breaks(form, ranges, site, read):
    ending, site.data, headers = FORMS[form]
    site.headers, site.limit = headers | ranges, len(site.data) // 7
    assert read(site.url + ending) == DOCUMENTS
    assert len(site.starts) > 3
    assert any(site.starts) == bool(ranges)


def test_only_silence_is_limited(site, read, monkeypatch):
    monkeypatch.setattr(web, "SILENCE", 0.4)
    site.pause = 0.6 * 4096 / len(DATA)
    assert read(site.url + ".jsonl") == DOCUMENTS


@pytest.mark.parametrize(
    ("headers", "later", "cause"),
    [
        ({}, {"limit": 0}, r"download failed after 20,000 bytes: .*closed too soon"),
        ({}, {"data": DATA.replace(b"cat", b"mat")}, "has changed"),
        (RANGES, {"headers": RANGES | {"ETag": '"2"'}}, "has changed"),
    ],
)
def test_a_download_that_cannot_go_on_stops_the_job(headers, later, cause, site, read):
    site.headers, site.limit, site.later = headers, 10_000, later
    with pytest.raises((OSError, ValueError), match=cause):
        read(site.url + ".jsonl", skip_bad=True)


def test_secrets_reach_the_server_and_nothing_else(site, model, out):
    with pytest.raises(FileNotFoundError, match="404") as caught:
        tokenize_corpus(model, f"{site.url}-missing.jsonl?signature=secret", out)
    tokenize_corpus(model, f"{site.url}.jsonl?signature=secret", out)
    assert site.login == "Basic bWU6c2VjcmV0"
    assert "secret" not in out.with_suffix(".manifest.json").read_text() + str(caught.value)
