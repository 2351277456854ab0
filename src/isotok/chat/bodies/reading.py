"""From a request's body to the options of `encode_chat`."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from jinja2 import Undefined

from isotok.chat.bodies.anthropic import read_anthropic, with_merged_systems
from isotok.chat.bodies.completion import EFFORTS, Completion, read_chat
from isotok.chat.bodies.content_format import wants_parts
from isotok.chat.bodies.fields import Fields, Object
from isotok.chat.bodies.messages import MessageReader
from isotok.chat.bodies.responses import read_responses
from isotok.chat.errors import ChatTemplateError, RequestError
from isotok.chat.templates.template import compile_template

if TYPE_CHECKING:
    from isotok.chat.conversation import Chat

_READERS = {"chat": read_chat, "responses": read_responses, "messages": read_anthropic}
# As keywords these would steer `encode_chat` itself, and not reach the template.
_NOT_VARIABLES = frozenset(
    "add_special_tokens allowed_tokens max_length messages padding return_assistant_tokens_mask"  # noqa: SIM905
    " return_dict return_tensors self tokenize truncation verbatim_messages _encoded_count".split()
)
_ENCODING_OPTIONS = ("add_special_tokens", "sanitize_control_tokens", "truncation")
_ANTHROPIC_FIELDS = ("system", "thinking", "output_config", "stop_sequences", "anthropic_version")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "redacted_thinking", "image", "document")


def encode_options(
    chat: Chat,
    body: Any,
    api: str | None,
    trust_chat_template: bool,
    max_model_len: int | None,
    chat_template: str | None,
) -> Object:
    """`chat_template` is the caller's, which one in the body replaces if it is trusted."""
    fields = Fields(body.model_dump(exclude_unset=True) if hasattr(body, "model_dump") else body)
    if api is not None and api not in _READERS:
        raise ValueError(f"api must be one of {', '.join(_READERS)}, not {api!r}")
    completion = _READERS[api or _api_of(fields.values)](fields)
    defaults = {"add_generation_prompt": True, "continue_final_message": False}
    options: Object = _variables(fields) | defaults | completion.options
    if options.get("chat_template") is not None and not trust_chat_template:
        raise RequestError(
            "a chat_template in a request needs trust_chat_template=True,"
            " or a server with --trust-request-chat-template",
            "chat_template",
        )
    if completion.tools:
        options.setdefault("tools", completion.tools)
    options.setdefault("chat_template", chat_template)
    source = chat.choose_template(options["chat_template"], options.get("tools"))
    # vLLM shapes the messages before it looks for a template among the variables.
    given = completion.options.get("chat_template", chat_template)
    is_variable = options["chat_template"] != given
    shaping = chat.choose_template(given, options.get("tools")) if is_variable else source
    effort = completion.effort
    if completion.disables_thinking:
        effort = _effort_of_no_thinking(chat, shaping)
    if effort is not None:
        options["reasoning_effort"] = effort
        options.setdefault("enable_thinking", effort != "none")
    if completion.merges_systems and not _takes_later_systems(shaping):
        completion.messages = with_merged_systems(completion.messages)

    def has_placeholder(role: str, medium: str) -> bool:
        return chat.dialect(source).forms.has_placeholder(role, medium)

    reader = MessageReader(wants_parts(shaping), has_placeholder, completion.reorders_calls)
    options["messages"] = reader.conversation(completion.messages, source)
    truncation = _truncation(chat, completion, max_model_len)
    return options | {"verbatim_messages": True, "truncation": truncation, "padding": False}


def render_options(options: Object) -> Object:
    return {k: v for k, v in options.items() if k not in (*_ENCODING_OPTIONS, "padding")}


def _api_of(body: Object) -> str:
    """A body with the marks of neither OpenAI nor Anthropic gives the same ids either way."""
    if "input" in body and "messages" not in body:
        return "responses"
    messages, tools = _objects(body.get("messages")), _objects(body.get("tools"))
    if any("function" in tool for tool in tools) or any(
        message.get("role") in ("tool", "developer") or "tool_calls" in message
        for message in messages
    ):
        return "chat"
    blocks = (block for message in messages for block in _objects(message.get("content")))
    is_anthropic = (
        any(body.get(name) is not None for name in _ANTHROPIC_FIELDS)
        or any("input_schema" in tool for tool in tools)
        or any(b.get("type") in _ANTHROPIC_BLOCKS or "signature" in b for b in blocks)
    )
    return "messages" if is_anthropic else "chat"


def _objects(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _variables(body: Fields) -> Object:
    variables = {}
    for name, value in body.child("chat_template_kwargs").values.items():
        if name in _NOT_VARIABLES:
            raise RequestError(f"chat_template_kwargs cannot set {name}", "chat_template_kwargs")
        if value is not None and value != "auto":  # vLLM's two ways to leave one unset
            variables[name] = value
    return variables


@lru_cache(maxsize=128)
def _takes_later_systems(source: str) -> bool:
    """vLLM tries that in a bare Jinja, which has no named tokens and none of our additions."""
    template = compile_template(source)
    messages = [{"role": role, "content": "t"} for role in ("system", "user") * 2]
    variables = {"messages": messages, "add_generation_prompt": False, "strftime_now": Undefined()}
    try:
        template.render(variables, 0)
    except ChatTemplateError:
        return False
    return not template.marks_generation


def _effort_of_no_thinking(chat: Chat, source: str) -> str:
    """The effort `none` if the template knows it, and else the lowest that Anthropic has."""

    def text(effort: str) -> str | None:
        hello = [{"role": "user", "content": "Hi"}]
        flags: Object = {"reasoning_effort": effort, "enable_thinking": effort != "none"}
        try:
            return chat.render(hello, None, None, source, True, **flags)
        except ChatTemplateError:
            return None

    without = text("none")
    return "low" if without is None or without in map(text, EFFORTS[2:]) else "none"


def _truncation(chat: Chat, completion: Completion, max_model_len: int | None) -> Any:
    length = completion.max_length
    if length is None:
        return False
    if length < 0:
        if max_model_len is None:
            raise RequestError(
                "the request cuts the prompt to the model's length: pass max_model_len"
            )
        length = max_model_len - 1  # one token is left to generate
    adds_tokens = completion.options.get("add_special_tokens")
    if (
        completion.truncation_side
        and adds_tokens
        and chat.tokenizer.num_special_tokens_to_add(False)
    ):
        raise RequestError("truncation_side cannot go with add_special_tokens", "truncation_side")
    return {"max_length": length, "direction": completion.truncation_side or "left"}
