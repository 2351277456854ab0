"""Fields of other APIs that would change a count, and that are not read here.

They are refused, since a count without them would look right. Any other unknown field is passed
over, as in vLLM, so that a gateway can send a request as it is, with its sampling settings.
`encode_request` refuses those that are particular to chats.
"""

from isotok.server.errors import HttpError
from isotok.server.protocol import Object


def _advice(text: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), text)


_NEVER_READ = {
    **_advice(
        "nothing is padded, and only `truncate_prompt_tokens` cuts",
        "max_length pad_prompt_tokens pad_to_multiple_of padding truncate truncation",
    ),
    **_advice(
        "send all the text in `prompt` or `messages`",
        "content input_ids input_prefix input_suffix inputs instruction prompt_name"
        " prompt_token_ids suffix system_prompt text text_pair token_ids",
    ),
    **_advice(
        "only text can be tokenized",
        "audio_data image_data images input_embeds multi_modal_data prompt_embeds video_data",
    ),
    **_advice("this server keeps no conversations", "conversation previous_response_id"),
    **_advice(
        "the field is `add_special_tokens`", "add_bos add_bos_token add_eos_token add_special"
    ),
    **_advice("the field is `sanitize_control_tokens`", "parse_special split_special_tokens"),
    **_advice("put its fields in the body itself", "extra_body"),
}
_TOKENIZE_CHAT_FIELDS = (
    "chat_template continue_final_message documents reasoning_effort truncate_prompt_tokens"
)
_UNREAD_BY_KIND = {
    "messages": _NEVER_READ,
    "prompt": _NEVER_READ
    | _advice(
        "it is for chats, which have `messages` in place of `prompt`",
        f"{_TOKENIZE_CHAT_FIELDS} chat_template_kwargs enable_thinking"
        " function_call functions input instructions output_config reasoning system thinking tools",
    ),
    "anthropic": _NEVER_READ
    | _advice(
        "it is not a field of Anthropic's API: see /tokenize",
        f"{_TOKENIZE_CHAT_FIELDS} add_special_tokens enable_thinking prompt reasoning",
    ),
}
_OFF = {"truncation": ("disabled", "do_not_truncate"), "padding": ("do_not_pad",)}
# For these, false is a choice, and not the same as leaving them out.
_SWITCHES = {"add_bos", "add_bos_token", "add_special", "enable_thinking", "parse_special"}


def refuse_unread_fields(fields: Object, kind: str) -> None:
    unread = _UNREAD_BY_KIND[kind]
    for name, value in fields.items():
        if name in unread and _is_set(name, value):
            raise HttpError(f"`{name}` would change the count: {unread[name]}", name)


def _is_set(name: str, value: object) -> bool:
    if value is False:
        return name in _SWITCHES
    return value not in (None, "", [], {}, *_OFF.get(name, ()))
