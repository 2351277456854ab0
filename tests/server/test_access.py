import pytest
from serving import serving

from isotok.server.access import Sites
from isotok.server.errors import HttpError
from isotok.server.settings import Settings

PROXY = {"allowed_hosts": ["tok.example"]}


@pytest.mark.parametrize(
    ("options", "host", "origin", "advice"),
    [
        ({}, "localhost:8000", None, None),
        ({}, "LOCALHOST.", None, None),
        ({}, "[::1]:9", "http://[::1]:9", None),
        ({}, "127.0.0.2", None, None),
        ({}, "tok.localhost:1", "http://tok.localhost:1", None),
        ({}, None, None, None),
        ({}, "page.invalid:8000", "http://page.invalid:8000", "--allow-host page.invalid"),
        ({}, "localhost.page.invalid", None, "--allow-host"),
        ({}, "127.0.0.1.page.invalid", None, "--allow-host"),
        ({}, "notlocalhost", None, "--allow-host"),
        ({}, "localhost:8000", "http://page.invalid", "--allow-origin"),
        ({}, "localhost:8000", "http://localhost:3000", "--allow-origin"),
        ({}, "localhost:8000", "null", "--allow-origin"),
        ({}, None, "null", "--allow-origin"),
        ({"host": "localhost"}, "page.invalid", None, "--allow-host"),
        ({"host": "::1"}, "page.invalid", None, "--allow-host"),
        (PROXY, "tok.example", "https://tok.example", None),
        (PROXY, "127.0.0.1:8000", "https://tok.example:8443", None),
        (PROXY, "tok.example", "https://page.invalid", "--allow-origin"),
        ({"allowed_hosts": ["*"]}, "any.invalid", None, None),
        ({"allowed_hosts": ["*"]}, "any.invalid", "https://page.invalid", "--allow-origin"),
        ({"allowed_origins": ["*"]}, "localhost", "https://page.invalid", None),
        ({"allowed_origins": ["*"]}, "page.invalid", None, "--allow-host"),
        ({"host": "0.0.0.0"}, "any.invalid", "https://page.invalid", None),
        ({"host": "0.0.0.0", **PROXY}, "any.invalid", None, "--allow-host"),
    ],
)
def test_hosts_and_origins(options, host, origin, advice):
    sites = Sites(Settings(models=[], **options))
    named = {b"host": host, b"origin": origin}
    headers = {name: value.encode() for name, value in named.items() if value}
    if advice is None:
        assert sites.check(headers) is None
    else:
        with pytest.raises(HttpError, match=advice):
            sites.check(headers)


def test_every_path_refuses_other_sites(server):
    for path in "/", "/health", "/v1/models", "/nowhere":
        assert server.get(path, Host="page.invalid").error(403)
    assert server.post("/tokenize", {"prompt": "a"}, Origin="http://page.invalid").error(403)


def test_an_allowed_origin_can_read_replies(small_models):
    options = "--allow-origin=https://App.example/", "--allow-host=tok.example"
    with serving({"small": small_models["small"]}, *options) as server:
        headers = {"Origin": "https://app.example", "Host": "tok.example"}
        asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "a"}
        for reply in (
            server.request("OPTIONS", "/tokenize", **headers, **asking),
            server.post("/tokenize", {"prompt": "a"}, **headers),
        ):
            assert reply.status == 200
            assert reply.headers["access-control-allow-origin"] == "https://app.example"
        assert server.post("/tokenize", {"prompt": "a"}, Origin="https://page.invalid").error(403)
