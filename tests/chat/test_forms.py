"""Messages as clients send them."""

import json

import chat_templates
import numpy as np
import pyarrow as pa
import pytest
from chat_templates import CHATS, FIRST, model, tool_use
from conversations import TOOLS, turn
from folders import small_model

import isotok


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return isotok.load(small_model(tmp_path_factory.mktemp("model")))


def as_parts(message):
    content = message["content"]
    return (
        message | {"content": [{"type": "text", "text": content, "image": None}]}
        if content
        else message
    )


@pytest.mark.parametrize("name", [name for name in CHATS if "translategemma" not in name])
def test_every_form_of_a_message_gives_the_same_words(name):
    tokenizer, messages, options = model(name)
    plain = [chat_templates.saying(m | {"content": ""}, chat_templates.said(m)) for m in messages]
    for message in plain:
        if "tool_calls" in message:
            calls = message["tool_calls"]
            functions = [
                c["function"] | {"arguments": json.loads(c["function"]["arguments"])} for c in calls
            ]
            message["tool_calls"] = [
                c | {"function": f} for c, f in zip(calls, functions, strict=True)
            ]
    expected = tokenizer.render_chat(plain, **options)
    sent = [as_parts(p) if p["content"] else m for p, m in zip(plain, messages, strict=True)]
    text = tokenizer.render_chat(sent, **options)
    assert "'text'" not in text and '\\"town' not in text
    for word in ("Behave", "Asked1", "Asked2", "Answered1", "Answered2", "Town0", "Sunny0"):
        assert text.count(word) == expected.count(word)


def test_a_form_that_the_template_knows_is_left_alone():
    tokenizer, _, _ = model("Qwen-Qwen3-0.6B")
    call, _ = tool_use(1)
    call["tool_calls"][0]["function"]["arguments"] = '{"a":  1}'
    assert '"arguments": {"a":  1}}' in tokenizer.render_chat([FIRST[0], call])
    llama, _, _ = model("meta-llama-Llama-3.1-8B-Instruct")
    assert '"parameters": {"a": 1}}' in llama.render_chat([FIRST[0], call])
    call["tool_calls"][0]["function"]["arguments"] = "{"
    with pytest.raises(ValueError, match=r"messages\[1\].tool_calls are not JSON"):
        llama.render_chat([FIRST[0], call])


def test_a_string_becomes_a_part_for_a_template_that_takes_only_parts(small):
    source = "{% for m in messages %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endfor %}"
    assert small.render_chat([turn("user", "hello")], chat_template=source) == "hello"


IMAGE = {"type": "image_url", "image_url": {"url": "data:,"}}


@pytest.mark.parametrize(
    ("name", "message", "error"),
    [
        ("Qwen-Qwen3-0.6B", {"from": "human", "value": "Hi"}, r"messages\[2\].*from, value"),
        ("Qwen-Qwen3-0.6B", {"role": "user", "text": "Hi"}, r"messages\[2\].*role, text"),
        ("Qwen-Qwen3-0.6B", turn("human", "Hi"), r"messages\[2\].*'human'"),
        ("Qwen-Qwen3-0.6B", turn("user", [IMAGE]), r"messages\[2\].content\[0\].*image_url"),
        ("GLM-4.6", turn("user", [IMAGE]), r"messages\[2\].content\[0\].*image_url"),
        ("meta-llama-Llama-3.1-8B-Instruct", {"from": "gpt", "value": "a"}, r"messages\[2\]"),
        ("microsoft-Phi-3.5-mini-instruct", turn("tool", "Sunny"), r"messages\[2\].*'tool'"),
    ],
)
def test_a_message_that_would_vanish_is_named(name, message, error):
    tokenizer, _, _ = model(name)
    with pytest.raises(ValueError, match=error):
        tokenizer.render_chat([*FIRST, message])


@pytest.mark.parametrize("name", CHATS)
def test_sharegpt_is_refused_by_name(name):
    tokenizer, _, options = model(name)
    chat = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]
    with pytest.raises(ValueError, match=r"messages\[0\].*from, value"):
        tokenizer.render_chat(chat, **options)


def test_a_template_may_read_other_fields(small):
    source = "{% for m in messages %}{{ m['from'] }}: {{ m.value }}{% endfor %}"
    assert small.render_chat([{"from": "a", "value": "b"}], chat_template=source) == "a: b"


def test_an_image_part_that_the_template_knows_stays():
    tokenizer, _, _ = model("Qwen3.5-4B")
    assert "<|image_pad|>" in tokenizer.render_chat([turn("user", [IMAGE])])


def test_arrays_count_as_lists():
    tokenizer, _, _ = model("Qwen-Qwen3-0.6B")
    messages = [*FIRST, FIRST[0], *tool_use(2)]
    expected = tokenizer.render_chat(messages, TOOLS)
    arrays = [
        m | {"tool_calls": np.array(m["tool_calls"])} if "tool_calls" in m else m for m in messages
    ]
    assert tokenizer.render_chat(np.array(arrays), np.array(TOOLS)) == expected
    for column in (pa.array(messages), pa.chunked_array([messages]), pa.array([messages])[0]):
        assert tokenizer.render_chat(column, TOOLS) == expected
    numbers = tokenizer.render_chat(FIRST, chat_template="{{ days | tojson }}", days=np.arange(2))
    assert numbers == "[0, 1]"
