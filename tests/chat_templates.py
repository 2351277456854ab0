"""The zoo's chat templates, each with a tokenizer and the fullest conversation that it takes."""

import functools
import json
import re
from itertools import product

import pytest
import zoo
from conversations import TOOLS, turn
from folders import added, small_tokenizer

import isotok

NAMES = sorted(
    path.name.removesuffix(".xz").removesuffix(".jinja")
    for path in zoo.ZOO.glob("chat_templates/*.jinja*")
)
# These need functions of their own server, or a text in their own format, and have no turns.
SPEECH = [name for name in NAMES if name.endswith("-tts")]
CHATS = [name for name in NAMES if name not in SPEECH]
# The tests' own idea of a marker, so that they do not share the guard's mistakes.
MARKER = re.compile(r"<[^<>\s'\"{}%~+\\]+>|\[/?[A-Z][A-Z_]+\]|\[e~\[|\]~!?b[\[\]]")
NAMED = {"bos_token": "<bos>", "eos_token": "<eos>"}


@functools.cache
def source(name):
    return zoo.read(f"chat_templates/{name}.jinja").decode()


def call(number):
    function = {"name": "weather", "arguments": json.dumps({"town": f"Town{number}"})}
    return {"id": f"call0000{number}", "type": "function", "function": function}


def result(number):
    return turn("tool", f"Sunny{number}", tool_call_id=f"call0000{number}", name="weather")


SYSTEM = turn("system", "Behave")
FIRST = [turn("user", "Asked1"), turn("assistant", "Answered1", reasoning_content="Mused1")]
ASK = turn("user", [{"type": "text", "text": "Asked2"}])
LAST = turn("assistant", "Answered2", reasoning_content="Mused3")


def tool_use(count):
    calls = [call(number) for number in range(count)]
    message = turn("assistant", None, tool_calls=calls, reasoning_content="Mused2")
    return [message, *map(result, range(count))]


def with_tokens(file, tokens, template):
    tokenizer = isotok.ModelTokenizer.from_str(file)
    tokenizer.add_special_tokens(list(NAMED.values()))
    tokenizer.add_tokens([isotok.AddedToken(token, normalized=False) for token in tokens])
    tokenizer.special_tokens_map, tokenizer.chat_template = NAMED, template
    return tokenizer


@functools.cache
def model(name):
    """A tokenizer of bytes in which each marker is an added token, a conversation and options."""
    file = json.dumps(small_tokenizer(added("<|typed|>")))
    tokenizer = with_tokens(file, [], source(name))
    variables = {"functions": "[]", "datetime": "now"}
    for options, messages in product(
        [variables | {"tools": TOOLS}, variables], _conversations(name)
    ):
        try:
            text = tokenizer.render_chat(messages, add_generation_prompt=True, **options)
            text += tokenizer.render_chat(messages, **options)
        except ValueError:
            continue
        markers = sorted(set(MARKER.findall(text + "<think></think>")) - set(NAMED.values()))
        return with_tokens(file, markers, source(name)), messages, options
    pytest.fail(f"{name} takes none of the conversations")


def _conversations(name):
    if "translategemma" in name:
        part = {"type": "text", "source_lang_code": "en", "target_lang_code": "de"}
        asked = [turn("user", [part | {"text": text}]) for text in ("Asked1", "Asked2")]
        yield [asked[0], FIRST[1], asked[1], LAST]
    for tools in (tool_use(2), tool_use(1), []):
        for system in ([SYSTEM], []):
            yield [*system, *FIRST, ASK, *tools, LAST]


def said(message):
    """The words of a message that every template shows."""
    content = message["content"] or ""
    return content if isinstance(content, str) else content[0]["text"]


def saying(message, text):
    if isinstance(message["content"], list):
        return message | {"content": [message["content"][0] | {"text": text}]}
    return message | {"content": text}
