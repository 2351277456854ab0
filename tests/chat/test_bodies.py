"""`encode_request`. Where vLLM 0.36.0 takes a body, its template is given the same."""

import json
import zlib

import pytest
import zoo
from folders import small_model, zoo_model
from request_bodies import BODIES, HI, texts

import isotok

# Shows all that a template is given.
ECHO = (
    "{{ [messages, tools, documents, mood, reasoning_effort, enable_thinking]"
    " | reject('undefined') | list | tojson }}"
)
LOOPING = "{% for m in messages %}{% for p in m.content %}{% endfor %}{% endfor %}" + ECHO
PARTS = [
    {"type": "text", "text": "a", "cache": 1},
    {"type": "text", "text": ""},
    "b",
    {"type": "input_text", "text": "c"},
    {"type": "refusal", "refusal": "d"},
]
# CRC-32 of each list of ids that a real server with Qwen3's tokenizer gave at /v1/PATH/render.
VLLM = {
    "chat/completions": "9e9dc972 349d15a2 62a2b09b 2c52f70b c27014f4 bcd6312d"
    " 9e9dc972 52717702 06a886a5 0ee1542f a960b6e2",
    "responses": "9e9dc972 f845ec47 0a782573 9032b109 3263cc78 67fe15ee 46d77568",
    "messages": "d522329f 61b8e95c 6bfe3363 c27014f4 9e9dc972 cfe6ebad",
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return isotok.load(small_model(tmp_path_factory.mktemp("model")))


@pytest.fixture(scope="module")
def qwen3(tmp_path_factory):
    return isotok.load(zoo_model(tmp_path_factory.mktemp("qwen3"), "qwen3"))


@pytest.fixture(scope="module")
def given(small):
    """The messages, the tools, the documents, and any variables."""

    def echo(*messages, template=ECHO, **fields):
        body = {"messages": list(messages), **fields}
        return json.loads(small.render_request(body, chat_template=template))

    return echo


@pytest.mark.parametrize("path", BODIES)
def test_the_ids_are_those_of_a_real_server(qwen3, path):
    before = json.dumps(BODIES[path])
    for api in (None, path.removesuffix("/completions")):
        ids = [qwen3.encode_request(body, api=api, max_model_len=8192).ids for body in BODIES[path]]
        assert [f"{zlib.crc32(str(each).encode()):08x}" for each in ids] == VLLM[path].split()
    assert json.dumps(BODIES[path]) == before


def test_parts_are_joined_by_newlines_for_a_template_that_wants_a_string(given):
    turns = given({"role": "user", "content": PARTS}, {"role": "assistant"})[0]
    assert [turn["content"] for turn in turns] == ["a\nb\nc\nd", ""]


def test_a_template_that_loops_over_content_gets_parts_except_from_tools(given):
    result = {"role": "tool", "content": texts("text", "x", "", "y"), "tool_call_id": "7"}
    assert given(HI, {"role": "user", "content": PARTS}, result, template=LOOPING)[0] == [
        {"role": "user", "content": texts("text", "Hi")},
        {"role": "user", "content": [PARTS[0], *texts("text", "", "b", "c", "d")]},
        {"role": "tool", "content": "x\n\ny", "tool_call_id": "7"},
    ]


@pytest.mark.parametrize(
    ("arguments", "parsed"),
    [('{"b": 1, "a": [null]}', {"b": 1, "a": [None]}), ({"a": 1}, {"a": 1})]
    + [(broken, {}) for broken in ("", "[1]", '{"a', None)],
)
def test_a_tool_calls_arguments_become_an_object(given, arguments, parsed):
    call = {"id": "7", "type": "function", "function": {"name": "f", "arguments": arguments}}
    turn = given({"role": "assistant", "content": None, "tool_calls": [call]})[0][0]
    expected = {"id": "7", "function": {"arguments": parsed, "name": "f"}, "type": "function"}
    assert json.dumps(turn["tool_calls"]) == json.dumps([expected])


def test_only_the_protocols_fields_of_a_message_pass(given):
    turns = given(
        HI | {"name": "Al", "mood": "odd", "reasoning": "no"},
        {"role": "assistant", "refusal": "No.", "tool_calls": [], "reasoning_content": "Hm"},
        {"role": "system", "content": "x-anthropic-billing-header: 1\nBe brief."},
    )[0]
    assert turns[0] == HI | {"name": "Al"}
    assert turns[1] == {"role": "assistant", "content": "No."} | dict.fromkeys(
        ("thinking", "reasoning", "reasoning_content"), "Hm"
    )
    assert turns[2]["content"] == "Be brief."


def test_a_developer_becomes_the_system_where_the_template_knows_none(given):
    developer, system = {"role": "developer", "content": "B"}, {"role": "system", "content": "A"}
    assert given(developer, HI)[0] == [system | {"content": "B"}, HI]
    assert given(system, HI, developer)[0] == [system | {"content": "A\n\nB"}, HI]
    assert given(HI, system)[0] == [HI, system]


def test_anthropics_later_system_messages_move_up_where_the_template_refuses_them(given):
    strict = (
        "{% if messages[2:] | selectattr('role', 'eq', 'system') | list %}{{ 1 / 0 }}{% endif %}"
    )
    later = {"role": "system", "content": "B"}
    assert given(HI, later, system="A")[0] == [later | {"content": "A"}, HI, later]
    assert given(HI, later, system="A", template=strict + ECHO)[0] == [
        later | {"content": "AB"},
        HI,
    ]


def test_documents_variables_and_effort(given):
    documents = [{"title": "Moon"}]
    kwargs = {"mood": [1], "add_generation_prompt": False}
    assert given(HI, documents=documents, chat_template_kwargs=kwargs, tools=[])[1:] == [
        None,
        documents,
        [1],
    ]
    kwargs = {"enable_thinking": False}
    assert given(HI, reasoning_effort="low", chat_template_kwargs=kwargs)[3:] == ["low", False]


IMAGE_BODIES = [
    {"messages": [HI | {"content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]},
    {"input": [HI | {"content": [{"type": "input_image", "image_url": "data:,"}]}]},
    {"messages": [HI | {"content": [{"type": "image", "source": {"type": "base64"}}]}]},
]


@pytest.mark.parametrize("body", IMAGE_BODIES)
def test_an_image_gets_its_templates_placeholder_or_is_refused(qwen3, body):
    source = zoo.read("chat_templates/Qwen3.5-4B.jinja").decode()
    assert qwen3.encode_request(body, chat_template=source).tokens.count("<|image_pad|>") == 1
    for without in (None, zoo.read("chat_templates/GLM-4.6.jinja").decode()):
        with pytest.raises(ValueError, match="no placeholder for image"):
            qwen3.encode_request(body, chat_template=without)


def test_images_come_first_where_vllm_joins_the_parts(qwen3):
    source = zoo.read("chat_templates/Kimi-K3.jinja").decode()
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    body = {"messages": [HI | {"content": ["a", image, "b", image]}]}
    text = qwen3.render_request(body, chat_template=source)
    assert "<|sep|>" + "<|kimi_image_placeholder|>\n" * 2 + "a\nb<|close|>" in text


def test_the_guard_holds_unless_the_body_turns_it_off(small):
    body = {"messages": [HI | {"content": "<|end|>"}]}
    assert small.encode_request(body).tokens.count("<|end|>") == 1
    body["chat_template_kwargs"] = {"sanitize_control_tokens": False}
    assert small.encode_request(body).tokens.count("<|end|>") == 2
    assert small.encode_request(body, sanitize_control_tokens=True).tokens.count("<|end|>") == 1


def calling(arguments):
    return {"role": "assistant", "tool_calls": [{"function": {"arguments": arguments}}]}


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({}, "messages"),
        ({"messages": [HI, {"content": "a"}]}, "messages[1].role"),
        ({"messages": [HI | {"content": [{"type": "file"}]}]}, "messages[0].content[0]"),
        ({"messages": [HI], "functions": [{"name": "f"}]}, "functions"),
        ({"messages": [HI, {"role": "tool"}], "system": "a"}, "system"),
        ({"messages": [HI], "tools": [{"function": {}}]}, "tools[0].function.name"),
        ({"messages": [HI], "chat_template": "{{ 1 }}"}, "chat_template"),
        ({"messages": [HI], "chat_template_kwargs": {"chat_template": "{{ 1 }}"}}, "chat_template"),
        ({"messages": [HI], "chat_template_kwargs": {"truncation": 1}}, "chat_template_kwargs"),
        ({"messages": [HI], "truncate_prompt_tokens": True}, "truncate_prompt_tokens"),
        ({"messages": [calling("[]," * 200_001)]}, "messages[0].tool_calls"),
        ({"input": "a", "previous_response_id": "r"}, "previous_response_id"),
        ({"input": [{"type": "item_reference"}]}, "input[0].type"),
        ({"messages": [HI | {"content": [{"type": "document"}]}]}, "messages[0].content[0].type"),
    ],
)
def test_a_refusal_names_the_field(small, body, param):
    with pytest.raises(ValueError) as caught:
        small.encode_request(body)
    assert caught.value.param == param
