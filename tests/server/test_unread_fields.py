import pytest

PROMPT, CHAT = {"prompt": "hello"}, {"messages": [{"role": "user", "content": "hello"}]}
FUNCTION = {"name": "tide", "description": "When the sea is high.", "parameters": {}}


@pytest.mark.parametrize("request_", [PROMPT, CHAT])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("system", "Be brief."),
        ("instructions", "Be brief."),
        ("functions", [FUNCTION]),
        ("tools", [{"type": "function", "function": FUNCTION}]),
        ("documents", [{"text": "The mill turns."}]),
        ("chat_template_kwargs", {"mood": "glad"}),
        ("reasoning_effort", "high"),
        ("enable_thinking", False),
        ("truncate_prompt_tokens", 1),
        ("max_length", 0),
        ("suffix", "!"),
        ("input", "more"),
        ("add_special", False),
        ("previous_response_id", "resp_1"),
        ("extra_body", {"documents": []}),
    ],
)
def test_a_field_that_changes_the_count_is_counted_or_refused(server, request_, name, value):
    bare = server.tokenize(model="echo", **request_)["count"]
    reply = server.post("/tokenize", {"model": "echo", **request_, name: value})
    if reply.status == 200:
        assert reply.json()["count"] != bare
    else:
        assert reply.error()["param"] == name


@pytest.mark.parametrize("request_", [PROMPT, CHAT])
def test_unset_fields_and_sampling_settings_are_passed_over(server, request_):
    unset = {"system": None, "tools": [], "truncation": "disabled", "padding": False}
    sampling = {"temperature": 0.5, "max_tokens": 9, "stream": True, "stop": ["a"], "user": "u"}
    assert server.tokenize(**request_, **unset, **sampling) == server.tokenize(**request_)
