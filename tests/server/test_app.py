from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openapi_spec_validator
import pytest
from prometheus_client.parser import text_string_to_metric_families
from serving import serving

LIMIT = 32 << 20


def test_models_and_health(server):
    assert server.get("/health").status == server.request("HEAD", "/health").status == 200
    listing = server.get("/v1/models").json()
    assert listing["object"] == "list"
    cards = [(card["id"], card["object"], card["max_model_len"]) for card in listing["data"]]
    assert cards[:2] == [("small", "model", 64), ("echo", "model", 2**31 - 1)]


def test_tokenizer_info(server):
    info = server.get("/tokenizer_info").json()
    assert (info["eos_token"], info["model_max_length"], info["vocab_size"]) == ("<|end|>", 64, 265)
    assert info["added_tokens_decoder"] == {"263": "<|start|>", "264": "<|end|>"}
    assert "<|start|>" in info["chat_template"]
    assert "vocab_file" not in info
    assert server.get("/tokenizer_info?model=plain").json()["chat_template"] is None


def test_a_wrong_path_or_method(server):
    for path in "/v1/completions", "/playground/../app.py", "/playground/", "/%ff%00":
        assert "no such path" in server.get(path).error(404)["message"]
    reply = server.get("/tokenize")
    assert reply.error(405)["message"] == "/tokenize takes POST, not GET"
    assert reply.headers["allow"] == "POST"


def test_replies_match_the_openapi_description(server):
    api = server.get("/openapi.json").json()
    openapi_spec_validator.validate(api)
    fields = api["components"]["schemas"]["TokenizeRequest"]["properties"]
    everything = {name: True for name in fields if name.startswith("return_")}
    for method, path, body in [
        ("post", "/tokenize", {"prompt": "é\r", **everything}),
        ("post", "/tokenize", {"prompt": ["a", "b"], "count_only": True}),
        ("post", "/tokenize", {"prompt": 1}),
        ("post", "/detokenize", {"tokens": [1]}),
        ("post", "/detokenize", {"tokens": [1], "model": "none"}),
        ("post", "/v1/messages/count_tokens", {"messages": [{"role": "user", "content": "a"}]}),
        ("post", "/v1/messages/count_tokens", {"messages": []}),
        ("get", "/v1/models", None),
        ("get", "/tokenizer_info", None),
    ]:
        reply = server.request(method.upper(), path, body)
        described = api["paths"][path][method]["responses"][str(reply.status)]
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(reply.json(), schema | {"components": api["components"]})


def samples(server):
    families = text_string_to_metric_families(server.get("/metrics").body.decode())
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in families
        for sample in family.samples
    }


@pytest.mark.parametrize("workers", [1, 2])
def test_metrics_add_up_over_workers_and_have_few_labels(small_models, workers):
    with serving({"small": small_models["small"]}, f"--workers={workers}") as server:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: server.tokenize(prompt="abc"), range(100)))
        for number in range(3):
            server.get(f"/{number}")
            server.refusal(404, prompt="", model=str(number))
        found = samples(server)
    assert {key[1:]: n for key, n in found.items() if key[0] == "isotok_requests_total"} == {
        ("/tokenize", "200"): 100,
        ("/tokenize", "404"): 3,
        ("other", "404"): 3,
    }
    assert found["isotok_tokens_total", "small"] == 300
    assert found["isotok_request_seconds_count", "/tokenize"] == 103


def test_a_declared_length_over_the_limit_is_refused_before_the_body_is_sent(server):
    with server.unfinished(f"Content-Length: {LIMIT + 1}") as (_, finish):
        assert str(LIMIT) in finish().error(413)["message"]


def test_a_declared_length_may_have_any_number_of_leading_zeros(server):
    with server.unfinished(f"Content-Length: {14:05000}") as (stream, finish):
        stream.sendall(b'{"prompt":"a"}')
        assert finish().json()["tokens"] == [97]


def test_a_chunked_body_is_refused_before_it_ends(server):
    with server.unfinished("Transfer-Encoding: chunked") as (stream, finish):
        for size in [1 << 20] * 32 + [1]:
            stream.sendall(b"%x\r\n%b\r\n" % (size, b" " * size))
        assert finish().error(413)["type"] == "RequestTooLargeError"


def test_the_limit_itself_is_served_and_a_client_that_sends_more_reads_its_refusal(server):
    body = b'{"prompt": "a"}'.ljust(LIMIT)
    assert server.post("/tokenize", iter([body[:9], body[9:]])).json()["tokens"] == [97]
    assert server.post("/tokenize", body + b" ").error(413)


def test_a_client_that_leaves_is_no_fault(server):
    with server.unfinished("Content-Length: 100") as (stream, _):
        stream.sendall(b'{"prompt"')
    assert server.tokenize(prompt="a")["count"] == 1
    assert "Disconnect" not in server.log()
