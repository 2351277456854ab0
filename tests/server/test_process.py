import json
import socket
import subprocess
import time

import pytest
from serving import serve_command, serving

HI = [{"role": "user", "content": "Hi"}]


@pytest.fixture
def small(small_models):
    return {"small": small_models["small"]}


def test_it_listens_on_loopback_and_logs_no_prompt(server):
    assert server.host == "127.0.0.1"
    server.tokenize(prompt="my secret")
    server.refusal(model="strict", messages=[{"role": "user", "content": "my secret"}])
    server.post("/tokenize", b"my secret")
    server.get("/tokenize?prompt=secret")
    assert "secret" not in server.log()


def test_an_api_key_guards_all_but_the_page_and_the_health_check(small):
    with serving(small, ISOTOK_API_KEY="sesame") as server:
        for method, path in (
            ("POST", "/tokenize"),
            ("POST", "/detokenize"),
            ("GET", "/tokenizer_info"),
            ("GET", "/v1/models"),
            ("GET", "/metrics"),
        ):
            body = {"prompt": "a", "tokens": [1]} if method == "POST" else None
            for wrong in "", "Bearer", "Bearer sesam", "Bearer sésame", "Basic sesame", "sesame":
                reply = server.request(method, path, body, authorization=wrong)
                assert reply.error(401)["type"] == "AuthenticationError"
            assert server.request(method, path, body).headers["www-authenticate"] == "Bearer"
            assert server.request(method, path, body, authorization="bearer sesame").status == 200
        assert server.get("/v1/models", **{"x-api-key": "sesame"}).status == 200
        for path in "/", "/playground/main.js", "/health", "/openapi.json":
            assert server.get(path).status == 200
        assert "sesame" not in server.log()


def test_the_operators_options(small, tmp_path):
    (tmp_path / "chat.jinja").write_bytes(b"\xef\xbb\xbf[\r\n{{ messages[0].content }}]\r\n")
    options = f"--chat-template={tmp_path}/chat.jinja", "--trust-request-chat-template"
    with serving(small, *options, "--max-model-len=7", "--max-body-bytes=200") as server:
        reply = server.tokenize(messages=HI, return_prompt=True)
        assert (reply["prompt"], reply["max_model_len"]) == ("[\nHi]", 7)
        assert server.tokenize(messages=HI, chat_template="{{ 6 * 7 }}")["tokens"] == list(b"42")
        assert "line 1" in server.refusal(messages=HI, chat_template="{% if %}")["message"]
        assert server.refusal(413, prompt="a" * 200)


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_lets_a_running_request_finish(small, workers):
    body = json.dumps({"prompt": "ab " * 1_000_000}).encode()
    headers = f"Content-Length: {len(body)}", "Expect: 100-continue"
    with (
        serving(small, f"--workers={workers}") as server,
        server.unfinished(*headers) as (stream, finish),
    ):
        assert stream.recv(100).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        time.sleep(1)
        assert server.process.poll() is None
        stream.sendall(body)
        assert finish().json()["tokens"] == list(b"ab ") * 1_000_000
        assert server.process.wait(30) == 0
        assert len(server.log().splitlines()) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--api-key="], "not empty"),
        (["--host="], "--host is empty"),
        (["--allow-host=tok.example:80"], "without a port"),
        (["--allow-origin=app.example"], "such as https://"),
        (["--max-model-len=1", "--max-model-len=2"], "once for each MODEL"),
        (["--workers=0"], "from 1 to"),
        (["--served-model-name=a", "--served-model-name=b"], "once for each MODEL"),
        (["./no/such/model", "--workers=2"], "no/such/model"),
        (["--port={port}"], "cannot listen on 127.0.0.1"),
    ],
)
def test_a_bad_start_is_one_message(small, options, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = [option.format(port=taken.getsockname()[1]) for option in options]
        command = serve_command(small["small"], *options)
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
