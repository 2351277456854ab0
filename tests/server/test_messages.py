"""What a template is given. Where vLLM 0.36.0 takes the request, it gives one the same."""

import json

import pytest

HI = {"role": "user", "content": "Hi"}
PARTS = [
    {"type": "text", "text": "a", "cache": 1},
    {"type": "text", "text": ""},
    "b",
    {"type": "input_text", "text": "c"},
    {"type": "refusal", "refusal": "d"},
]


def given(server, *messages, model="echo", **fields):
    """The messages, the tools, the documents, and any variables."""
    reply = server.tokenize(model=model, messages=list(messages), return_prompt=True, **fields)
    return json.loads(reply["prompt"])


def text_parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


def test_parts_are_joined_by_newlines_for_a_template_that_wants_a_string(server):
    turns = given(server, {"role": "user", "content": PARTS}, {"role": "assistant"})[0]
    assert [turn["content"] for turn in turns] == ["a\nb\nc\nd", ""]


def test_a_template_that_loops_over_content_gets_parts_except_from_tools(server):
    result = {"role": "tool", "content": text_parts("x", "", "y"), "tool_call_id": "7"}
    turns = given(server, HI, {"role": "user", "content": PARTS}, result, model="parts")[0]
    assert turns == [
        {"role": "user", "content": text_parts("Hi")},
        {"role": "user", "content": [PARTS[0], *text_parts("", "b", "c", "d")]},
        {"role": "tool", "content": "x\n\ny", "tool_call_id": "7"},
    ]


@pytest.mark.parametrize(
    ("arguments", "parsed"),
    [('{"b": 1, "a": [null]}', {"b": 1, "a": [None]}), ({"a": 1}, {"a": 1})]
    + [(broken, {}) for broken in ("", "[1]", '{"a', None)],
)
def test_a_tool_calls_arguments_become_an_object(server, arguments, parsed):
    call = {"id": "7", "type": "function", "function": {"name": "f", "arguments": arguments}}
    turn = given(server, {"role": "assistant", "content": None, "tool_calls": [call]})[0][0]
    expected = {"id": "7", "function": {"arguments": parsed, "name": "f"}, "type": "function"}
    assert json.dumps(turn["tool_calls"]) == json.dumps([expected])


def test_only_the_protocols_fields_of_a_message_pass(server):
    turns = given(
        server,
        HI | {"name": "Al", "mood": "odd", "reasoning": "no"},
        {"role": "assistant", "refusal": "No.", "tool_calls": [], "reasoning": "Hm"},
        {"role": "system", "content": "x-anthropic-billing-header: 1\nBe brief."},
    )[0]
    assert turns[0] == HI | {"name": "Al"}
    assert turns[1] == {"role": "assistant", "content": "No."} | dict.fromkeys(
        ("thinking", "reasoning", "reasoning_content"), "Hm"
    )
    assert turns[2]["content"] == "Be brief."


def test_reasoning_is_also_read_under_its_older_name(server):
    turn = given(server, {"role": "assistant", "reasoning_content": "Hm"})[0][0]
    assert turn["reasoning"] == "Hm"


def test_a_developer_becomes_the_system_where_the_template_knows_none(server):
    developer, system = {"role": "developer", "content": "B"}, {"role": "system", "content": "A"}
    assert given(server, developer, HI)[0] == [system | {"content": "B"}, HI]
    assert given(server, system, HI, developer)[0] == [system | {"content": "A\n\nB"}, HI]
    assert given(server, HI, system)[0] == [HI, system]


def test_tools_are_written_in_vllms_order_with_its_nulls(server):
    tools = given(server, HI, tools=[{"function": {"strict": True, "name": "f", "odd": 1}}])[1]
    function = {"name": "f", "description": None, "parameters": None, "strict": True}
    assert json.dumps(tools) == json.dumps([{"type": "function", "function": function}])
    assert given(server, HI, tools=[])[1] is None


def test_documents_variables_and_effort(server):
    documents = [{"title": "Moon"}]
    kwargs = {"mood": [1], "add_generation_prompt": False}
    seen = given(server, HI, documents=documents, chat_template_kwargs=kwargs)
    assert seen[2:] == [documents, [1]]
    assert given(server, HI, reasoning_effort="none")[3:] == ["none", False]
    kwargs = {"enable_thinking": False}
    assert given(server, HI, reasoning_effort="low", chat_template_kwargs=kwargs)[3:] == [
        "low",
        False,
    ]
