"""The bodies of requests and replies. They validate requests and make the OpenAPI schemas.

As in vLLM, a field that is not listed here is ignored.
"""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from isotok.server.limits import MAX_MESSAGES, MAX_PROMPTS

Object = dict[str, Any]
TokenId = Annotated[int, Meta(ge=0)]
ModelName = Annotated[str | None, Meta(description="A served model. Default: the first.")]


class Message(Struct):
    role: str
    content: str | list[str | Object] | None = None
    name: str | None = None
    tool_calls: list[Object] | None = None
    tool_call_id: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    refusal: str | None = None
    task: str | None = None
    tools: list[Object] | None = None


class Function(Struct):
    name: str
    description: str | None = None
    parameters: Object | None = None
    strict: bool | None = None
    defer_loading: bool | None = None


class Tool(Struct):
    function: Function
    type: Literal["function"] = "function"
    defer_loading: bool | None = None


class TokenizeRequest(Struct):
    """Has either `prompt` or `messages`."""

    model: ModelName = None
    prompt: str | Annotated[list[str], Meta(max_length=MAX_PROMPTS)] | None = None
    messages: Annotated[list[Message], Meta(min_length=1, max_length=MAX_MESSAGES)] | None = None
    add_special_tokens: Annotated[
        bool | None, Meta(description="Default: true for a prompt, false for messages.")
    ] = None
    sanitize_control_tokens: Annotated[
        bool | None,
        Meta(description="Typed control tokens stay text. Default: true for messages only."),
    ] = None

    add_generation_prompt: bool = True
    continue_final_message: bool = False
    tools: list[Tool] | None = None
    documents: list[dict[str, str]] | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = (
        None
    )
    chat_template: Annotated[
        str | None, Meta(description="Refused without --trust-request-chat-template.")
    ] = None
    chat_template_kwargs: Object | None = None

    count_only: Annotated[bool, Meta(description="Leave out every per-token field.")] = False
    return_token_strs: bool | None = False
    return_token_labels: bool = False
    return_token_bytes: bool = False
    return_offsets: bool = False
    return_vocab: bool = False
    return_dropped: bool = False
    return_prompt: bool = False


class VocabEntry(Struct):
    token_str: str
    label: str
    bytes: list[int]
    special: bool


class Tokens(Struct):
    count: int
    tokens: list[int] | UnsetType = UNSET
    token_strs: Annotated[list[str] | None, Meta(description="As the vocabulary spells them.")] = (
        None
    )
    token_labels: Annotated[list[str] | UnsetType, Meta(description="Readable and unique.")] = UNSET
    token_bytes: list[list[int]] | UnsetType = UNSET
    offsets: Annotated[
        list[tuple[int, int]] | UnsetType, Meta(description="Code points of the prompt.")
    ] = UNSET
    vocab: Annotated[
        dict[int, VocabEntry] | UnsetType, Meta(description="One entry for each distinct id.")
    ] = UNSET
    dropped: Annotated[
        list[str] | UnsetType, Meta(description="The prompt's characters that leave no trace.")
    ] = UNSET
    prompt: Annotated[str | UnsetType, Meta(description="The text that was encoded.")] = UNSET


class TokenizeResponse(Tokens, kw_only=True):
    """For a list of prompts, `count` is the total and `results` has the rest."""

    max_model_len: int
    results: list[Tokens] | UnsetType = UNSET


class DetokenizeRequest(Struct):
    tokens: list[TokenId]
    model: ModelName = None
    skip_special_tokens: bool = False


class DetokenizeResponse(Struct):
    prompt: str


class ModelCard(Struct, kw_only=True):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str = "isotok"
    root: str
    parent: None = None
    max_model_len: int
    permission: list[Object] = []


class ModelList(Struct, kw_only=True):
    object: Literal["list"] = "list"
    data: list[ModelCard]


class ErrorInfo(Struct):
    message: str
    type: str
    param: str | None
    code: int


class ErrorResponse(Struct):
    error: ErrorInfo
