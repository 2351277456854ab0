"""The bodies of requests and replies. They validate requests and make the OpenAPI schemas.

`encode_request` checks what lies within a chat's fields.
"""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from isotok.server.limits import MAX_MESSAGES, MAX_PROMPTS

Object = dict[str, Any]
TokenId = Annotated[int, Meta(ge=0)]
ModelName = Annotated[str | None, Meta(description="A served model. Default: the first.")]
Messages = Annotated[list[Object], Meta(min_length=1, max_length=MAX_MESSAGES)]
Sanitize = Annotated[
    bool | None,
    Meta(description="Typed control tokens stay text. Default: true for messages only."),
]


class TokenizeRequest(Struct):
    """Has either `prompt` or `messages`."""

    model: ModelName = None
    prompt: str | Annotated[list[str], Meta(max_length=MAX_PROMPTS)] | None = None
    messages: Messages | None = None
    add_special_tokens: Annotated[
        bool | None, Meta(description="Default: true for a prompt, false for messages.")
    ] = None
    sanitize_control_tokens: Sanitize = None

    add_generation_prompt: bool = True
    continue_final_message: bool = False
    tools: list[Object] | None = None
    documents: list[Object] | None = None
    reasoning_effort: str | None = None
    truncate_prompt_tokens: Annotated[int | None, Meta(description="-1: the model's length.")] = (
        None
    )
    truncation_side: Literal["left", "right"] | None = None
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


class CountTokensRequest(Struct):
    """A body of Anthropic's Messages API."""

    messages: Messages
    model: ModelName = None
    system: str | list[Object] | None = None
    tools: list[Object] | None = None
    tool_choice: Object | None = None
    thinking: Object | None = None
    output_config: Object | None = None
    chat_template_kwargs: Object | None = None
    sanitize_control_tokens: Sanitize = None


class ContextManagement(Struct):
    original_input_tokens: int


class CountTokensResponse(Struct):
    input_tokens: int
    context_management: ContextManagement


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


class AnthropicErrorInfo(Struct):
    type: str
    message: str


class AnthropicErrorResponse(Struct):
    type: Literal["error"]
    error: AnthropicErrorInfo
