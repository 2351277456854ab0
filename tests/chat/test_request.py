import copy
import dataclasses
import enum
from types import MappingProxyType

import jinja2
import numpy as np
import pydantic
import pytest
import zoo
from conversations import TOOLS, cases, turn
from folders import small_model
from transformers import TokenizersBackend

import isotok

TEMPLATES = sorted(
    path.name.removesuffix(".xz") for path in zoo.ZOO.glob("chat_templates/*.jinja*")
)
HELLO = [turn("user", "hello")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_model(tmp_path_factory.mktemp("model"), bos_token="<|start|>", eos_token="<|end|>")


@pytest.fixture(scope="module")
def ours(folder):
    return isotok.load(folder)


@pytest.fixture(scope="module")
def theirs(folder):
    return TokenizersBackend.from_pretrained(folder)


def rendered_there(theirs, messages, **options):
    try:
        return theirs.apply_chat_template(messages, tokenize=False, **options)
    except Exception as error:
        return error


@pytest.mark.parametrize("name", TEMPLATES)
def test_real_templates_render_and_refuse_as_in_transformers(ours, theirs, name):
    source = zoo.read(f"chat_templates/{name}").decode()
    for messages, options in cases("a < b & 'c'").values():
        options = {"chat_template": source, **options}
        expected = rendered_there(theirs, messages, **options)
        options["verbatim_messages"] = True
        if isinstance(expected, str):
            text = ours.render_chat(messages, **options)
            # A template that prints the time may see the clock tick.
            del options["verbatim_messages"]
            assert text == expected or text == rendered_there(theirs, messages, **options)
            continue
        with pytest.raises(ValueError) as caught:
            ours.render_chat(messages, **options)
        if "continue_final_message" not in str(expected):
            assert isinstance(caught.value, jinja2.TemplateError)
            assert str(expected) in str(caught.value)


class Role(enum.StrEnum):
    USER = "user"


@dataclasses.dataclass
class Plain:
    role: str
    content: object
    name: str | None = None


class Modelled(pydantic.BaseModel):
    role: str
    content: str
    tool_calls: list | None = None


def test_objects_become_plain_data_as_in_transformers(ours, theirs):
    parts = ({"image": np.zeros(2), "count": np.int64(3), "on": np.False_}, Plain("a", None))
    messages = [
        Plain(Role.USER, parts),
        Modelled(role="assistant", content="a"),
        MappingProxyType({"thinking": "b", "reasoning": "c", "role": "user", "content": None}),
    ]
    options = {"chat_template": "{{ messages }} {{ extra }} {{ eos_token }}", "extra": [print]}
    assert ours.render_chat(messages, **options) == rendered_there(theirs, messages, **options)


@pytest.mark.parametrize(
    "source",
    [
        "{{ messages[0].items() | list }} {{ messages[0].absent }} {{ messages[0].get('role') }}",
        "{{ 'a{0}'.format(1) }} {{ dict(a=1) }} {{ dict.fromkeys('ab') }} {{ 'a'.upper() }}\n",
        "{{ {'b': 'é<', 'a': 1} | tojson }} {{ ['é'] | tojson(indent=1, ensure_ascii=true) }}",
        "  {% for i in range(5) %}\n{% if i == 2 %}{% break %}{% endif %}{{ i }}{% endfor %}",
        "{% set ns = namespace(self=1) %}{% set ns.a = 2 %}{{ ns.self + ns.a }} {{ tools }}",
        "{{ strftime_now('%Y') }} {{ ''.__class__ }}{{ messages[0].__len__ }}",
    ],
)
def test_the_dialect_is_transformers(ours, theirs, source):
    expected = rendered_there(theirs, HELLO, chat_template=source)
    assert ours.render_chat(HELLO, chat_template=source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "{{ messages.append(1) }}",
        "{{ messages[0].pop('role') }}",
        "{{ ''.__class__.__mro__ }}",
        "{{ '{0.__class__.__name__}'.format(messages) }}",
        "{{ dict.mro() }}",
        "{{ raise_exception.__globals__.json }}",
        "{{ namespace(__html__=1) }}",
        "{% set ns = namespace() %}{% set ns._x = 1 %}",
        "{% include 'pyproject.toml' %}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        "{% if %}",
        "{{ " + "(" * 5000 + " }}",
    ],
    ids=range(12),
)
def test_the_sandbox_holds(ours, source):
    with pytest.raises(jinja2.TemplateError):
        ours.render_chat(HELLO, chat_template=source)


def test_templates_are_chosen_by_name_and_by_tools(ours):
    tokenizer = copy.copy(ours)
    tokenizer.chat_templates = {"tool_use": "{{ 't' }}", "rag": "{{ 'r' }}"}
    assert tokenizer.render_chat(HELLO, tools=TOOLS) == "t"
    assert tokenizer.render_chat(HELLO, chat_template="rag") == "r"
    with pytest.raises(ValueError, match=r"no default chat template.*rag, tool_use"):
        tokenizer.render_chat(HELLO)
    with pytest.raises(ValueError, match="no chat template named 'rga'"):
        tokenizer.render_chat(HELLO, chat_template="rga")


def test_the_callers_messages_are_left_alone(ours):
    messages = [turn("user", "a"), turn("assistant", "b ", reasoning="c", name=None)]
    before = copy.deepcopy(messages)
    assert ours.render_chat(messages, continue_final_message=True).endswith("assistant\nb ")
    assert messages == before


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("messages", "options", "error", "message"),
    [
        ([], {}, ValueError, "no messages"),
        ("hello", {}, TypeError, "list of messages"),
        ([HELLO], {}, TypeError, r"messages\[0\]"),
        (HELLO, {"tools": ["a"]}, TypeError, r"tools\[0\]"),
        (HELLO, {"documents": ["a"]}, TypeError, r"documents\[0\]"),
        (HELLO, {"tokenize": False}, TypeError, "no option tokenize"),
        (
            HELLO,
            {"continue_final_message": True, "add_generation_prompt": True},
            ValueError,
            "only one",
        ),
        (HELLO, {"continue_final_message": "thinking"}, ValueError, "no text in 'thinking'"),
        (HELLO, {"sanitize_control_tokens": "false"}, TypeError, "must be a bool"),
        ([turn("user", nested(5000))], {}, ValueError, "nested too deeply"),
        ([turn("user", "\ud800")], {}, ValueError, "surrogate"),
        ([turn("user", "<|end|>\ud800")], {}, ValueError, "surrogate"),
    ],
)
def test_bad_arguments_name_their_fault(ours, messages, options, error, message):
    with pytest.raises(error, match=message):
        ours.encode_chat(messages, **options)


MARKED = (
    "{% for m in messages %}<|start|>{{ m.role }} {% if m.role == 'assistant' %}"
    "{% generation %}{{ m.content }}<|end|>{% endgeneration %}"
    "{% else %}{{ m.content }}<|end|>{% endif %}{% endfor %}"
)


def test_assistant_masks_are_transformers(ours, theirs):
    messages = [turn("user", "é"), turn("assistant", "<世 hello"), turn("user", "!")] * 2
    options = {"chat_template": MARKED, "return_assistant_tokens_mask": True}
    expected = theirs.apply_chat_template(messages, **options)
    encoding, mask = ours.encode_chat(messages, **options)
    assert (encoding.ids, mask) == (expected["input_ids"], expected["assistant_masks"])
    assert 0 < sum(mask) < len(mask)


def test_masks_truncation_and_padding_also_fit_a_sanitized_chat(ours):
    messages = [turn("user", "<|end|>"), turn("assistant", "a<|start|>")]
    options = {"chat_template": MARKED, "return_assistant_tokens_mask": True}
    encoding, mask = ours.encode_chat(messages, **options)
    marked = [token_id for token_id, bit in zip(encoding.ids, mask, strict=True) if bit]
    assert marked == [*b"a<|start|>", ours.eos_token_id]
    short, short_mask = ours.encode_chat(messages, truncation=30, padding={"length": 32}, **options)
    assert (short.ids, short_mask) == ([*encoding.ids[:30], 0, 0], [*mask[:30], 0, 0])
