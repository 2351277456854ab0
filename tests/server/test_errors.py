import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isotok.server import limits, protocol

HI = [{"role": "user", "content": "Hi"}]


def calling(arguments):
    call = {"function": {"name": "f", "arguments": arguments}}
    return {"model": "echo", "messages": [{"role": "assistant", "tool_calls": [call]}]}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "empty"),
        (b'{"prompt": "a"', "not valid JSON"),
        (b'{"prompt": "a"} x', "not valid JSON"),
        (b'{"prompt": "a\nb"}', "not valid JSON"),
        (b'{"prompt": "\\\\ud800" x', "not valid JSON"),
        (b"[]", "Expected `object`, got `array`"),
        (b'{"prompt": "caf\xe9"}', "not UTF-8"),
        ('{"prompt": "a"}'.encode("utf-16"), "not UTF-8"),
        (b'{"prompt": "\xed\xa0\x80"}', "a surrogate at byte 12"),
        (b'{"prompt": "\\ud800"}', "lone surrogate, \\ud800, at byte 12"),
        (b'{"prompt": "\\ud83d\\ude00\\n\\uDC00 and more"}', "lone surrogate, \\uDC00, at byte 26"),
        pytest.param(b'{"x":' + b"[" * 100_000, "limit of 64", id="deep arrays"),
        pytest.param(b'{"chat_template_kwargs":' + b'{"a":' * 100_000, "limit of 64", id="objects"),
    ],
)
def test_a_bad_body(server, body, cause):
    assert cause in server.post("/tokenize", body).error()["message"]


def test_a_byte_order_mark_is_not_an_error(server):
    assert server.post("/tokenize", b'\xef\xbb\xbf{"prompt": "a"}\r\n').json()["tokens"] == [97]


@pytest.mark.parametrize(
    ("fields", "param", "cause"),
    [
        ({}, None, "exactly one of"),
        ({"prompt": "a", "messages": HI}, None, "exactly one of"),
        ({"prompt": 5}, "prompt", "got `int`"),
        ({"prompt": ["a", None]}, "prompt[1]", "got `null`"),
        ({"prompt": [""] * (limits.MAX_PROMPTS + 1)}, "prompt", "<= 100000"),
        ({"prompt": "a", "add_special_tokens": "yes"}, "add_special_tokens", "got `str`"),
        ({"messages": []}, "messages", "length >= 1"),
        ({"messages": HI * (limits.MAX_MESSAGES + 1)}, "messages", "<= 20000"),
        ({"messages": [{"content": "a"}]}, "messages[0].role", "missing"),
        ({"messages": [HI[0] | {"content": 5}]}, "messages[0].content", "string or a list"),
        (
            {"messages": [HI[0] | {"content": ["a", {"type": "image_url"}]}]},
            "messages[0].content[1]",
            "no placeholder for image",
        ),
        ({"messages": HI, "continue_final_message": True}, "messages", "add_generation_prompt"),
        ({"messages": HI, "tools": [{"function": {}}]}, "tools[0].function.name", "missing"),
        ({"messages": HI, "model": "strict"}, "messages", "Roles must alternate: Hi"),
        ({"messages": HI, "model": "plain"}, "messages", "no chat template"),
        ({"messages": HI, "chat_template": "{{ 1 }}"}, "chat_template", "--trust-request"),
        (
            {"messages": HI, "chat_template_kwargs": {"chat_template": "{{ 1 }}"}},
            "chat_template",
            "--trust-request",
        ),
        (
            {"messages": HI, "chat_template_kwargs": {"padding": {"length": 10**9}}},
            "chat_template_kwargs",
            "cannot set padding",
        ),
        (calling('{"a": "\\ud800"}'), "messages", "surrogate"),
        (calling("[" * 100_000), "messages[0].tool_calls", "nested too deeply"),
    ],
)
def test_a_bad_field(server, fields, param, cause):
    error = server.refusal(**fields)
    assert (error["type"], error["param"]) == ("BadRequestError", param)
    assert cause in error["message"]


@pytest.mark.parametrize("token", [-1, 265, 2**32, 2**63, 10**30, 1.5, "1", None, True])
def test_a_bad_id(server, token):
    error = server.post("/detokenize", {"tokens": [104, token]}).error()
    assert error["param"] == "tokens[1]"


def test_a_request_cannot_name_a_model_to_load(server, small_models):
    folder = str(small_models["small"])
    for reply in (
        server.post("/tokenize", {"model": folder, "prompt": "a"}),
        server.post("/detokenize", {"model": folder, "tokens": []}),
        server.get(f"/tokenizer_info?model={folder}"),
    ):
        error = reply.error(404)
        assert (error["type"], error["param"]) == ("NotFoundError", "model")
        assert "Served: small, echo" in error["message"]


def test_an_error_quotes_little_of_a_long_input(server):
    long = "x" * 100_000
    assert len(server.refusal(404, model=long, prompt="")["message"]) < 300
    assert (
        len(server.refusal(model="strict", messages=[HI[0] | {"content": long}])["message"]) < 2000
    )


def test_no_depth_of_nesting_is_a_fault(server):
    for depth in range(100, 1300, 37):
        nested = "[" * depth + "]" * depth
        request = json.dumps({"model": "echo", "messages": HI, "chat_template_kwargs": {"mood": 0}})
        for body in request.replace("0", nested).encode(), calling(f'{{"a": {nested}}}'):
            assert server.post("/tokenize", body).status in (200, 400)


ROLES = "user assistant system developer tool"
NAMES = "text function refusal tool_reference type name arguments tools documents chat_template"
WORDS = st.sampled_from([*ROLES.split(), *NAMES.split(), "eos_token", "<|end|>", "\ud800", "\r"])
ANYTHING = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
OBJECTS = st.dictionaries(WORDS, ANYTHING, max_size=3)
PART = st.fixed_dictionaries({"type": WORDS}, optional={"text": ANYTHING, "name": WORDS})
MESSAGE = st.fixed_dictionaries(
    {"role": WORDS},
    optional={
        "content": WORDS | st.lists(WORDS | PART, max_size=2),
        "tool_calls": st.lists(st.fixed_dictionaries({"function": OBJECTS | ANYTHING}), max_size=1),
    },
)
CHAT = st.fixed_dictionaries(
    {
        "model": st.sampled_from(["small", "echo", "parts", "strict"]),
        "messages": st.lists(MESSAGE, min_size=1, max_size=3),
    },
    optional={
        "chat_template_kwargs": OBJECTS,
        "add_generation_prompt": st.booleans(),
        "continue_final_message": st.booleans(),
    },
)
FIELDS = st.sampled_from([*protocol.TokenizeRequest.__struct_fields__, "tokens"])


@settings(max_examples=250)
@given(CHAT, st.just({}) | st.dictionaries(FIELDS, ANYTHING, max_size=2))
def test_no_request_is_a_fault(server, chat, changes):
    for path in "/tokenize", "/detokenize":
        assert server.post(path, chat | changes).status in (200, 400, 404)
