import pytest

from isotok.chat.bodies.content_format import wants_parts

LOOP = "{{% for {} in {} %}}{}{{% endfor %}}".format
PARTS = LOOP("part", "turn.content", "")
MACRO = "{% macro show(first, body) %}" + LOOP("part", "body", "") + "{% endmacro %}"


@pytest.mark.parametrize(
    "source",
    [
        LOOP("turn", "messages", PARTS),
        LOOP("turn", "messages[1:] | reverse", LOOP("p", "turn['content'] | list", "")),
        "{% set b = a %}{% set a = messages[1:] %}" + LOOP("turn", "b", PARTS),
        "{% set ns = namespace(rest=messages) %}" + LOOP("turn", "ns.rest", PARTS),
        "{% set ns.rest = messages[1:] %}" + LOOP("turn", "ns.rest", PARTS),
        MACRO + LOOP("turn", "messages", "{{ show(1, turn.content) }}"),
        MACRO + LOOP("turn", "messages", "{{ show(body=turn.content) }}"),
        LOOP("part", "content", ""),
    ],
)
def test_a_loop_over_content_wants_parts(source):
    assert wants_parts(source)


@pytest.mark.parametrize(
    "source",
    [
        LOOP("turn", "messages", "{{ turn.content }}"),
        LOOP("turn", "tools", PARTS),
        LOOP("turn", "messages", LOOP("call", "turn.tool_calls", "")),
        LOOP("part", "messages[0].content", ""),
        MACRO + LOOP("turn", "messages", "{{ show(turn.content, turn.tool_calls) }}"),
        "{% macro show(content) %}" + LOOP("part", "content", "") + "{% endmacro %}",
    ],
)
def test_other_loops_do_not(source):
    assert not wants_parts(source)
