"""From a request with messages to the arguments of `encode_chat`."""

from isotok.loading.model_tokenizer import ModelTokenizer
from isotok.server.errors import RequestError
from isotok.server.messages import to_conversation, to_tool_schema
from isotok.server.protocol import Object, TokenizeRequest

# As keywords these would steer `encode_chat` itself, and not reach the template.
_NOT_VARIABLES = frozenset(
    {
        "add_special_tokens",
        "max_length",
        "messages",
        "padding",
        "return_assistant_tokens_mask",
        "return_dict",
        "return_tensors",
        "sanitize_control_tokens",
        "self",
        "tokenize",
        "truncation",
        "verbatim_messages",
        "allowed_tokens",
    }
)


def chat_arguments(request: TokenizeRequest, tokenizer: ModelTokenizer, trust: bool) -> Object:
    """`trust` says whether a request may bring a template of its own."""
    arguments = _variables(request)
    given = request.chat_template
    if given is None:
        given = arguments.get("chat_template")
    if given is not None and not trust:
        raise RequestError(
            "a chat_template in a request needs a server with --trust-request-chat-template",
            "chat_template",
        )
    if given is None and not tokenizer.chat_templates:
        raise RequestError(
            "this model has no chat template: send a `prompt`, or serve it with --chat-template",
            "messages",
        )
    if request.tools:
        arguments.setdefault("tools", [to_tool_schema(tool) for tool in request.tools])
    if request.documents is not None:
        arguments["documents"] = request.documents
    template = tokenizer.get_chat_template(given, arguments.get("tools"))
    return arguments | {
        "messages": to_conversation(request.messages or [], template),
        "chat_template": given,
        "verbatim_messages": True,
        "add_generation_prompt": request.add_generation_prompt,
        "continue_final_message": request.continue_final_message,
    }


def _variables(request: TokenizeRequest) -> Object:
    variables = {}
    for name, value in (request.chat_template_kwargs or {}).items():
        if name in _NOT_VARIABLES:
            raise RequestError(f"chat_template_kwargs cannot set {name}", "chat_template_kwargs")
        if value is not None and value != "auto":  # vLLM's two ways to leave one unset
            variables[name] = value
    if request.reasoning_effort is not None:
        variables["reasoning_effort"] = request.reasoning_effort
        variables.setdefault("enable_thinking", request.reasoning_effort != "none")
    return variables
