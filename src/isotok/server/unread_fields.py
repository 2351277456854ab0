"""Fields of other APIs that would change a count, and that /tokenize does not read.

They are refused, since a count without them would look right. Any other unknown field is passed
over, as in vLLM, so that a gateway can send a request as it is, with its sampling settings.
"""

from isotok.server.errors import RequestError
from isotok.server.protocol import Object


def _advice(text: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), text)


_NEVER_READ = {
    **_advice(
        "no text is cut or padded here",
        "max_length pad_prompt_tokens pad_to_multiple_of padding truncate truncate_prompt_tokens"
        " truncation",
    ),
    **_advice(
        "send all the text in `prompt` or `messages`",
        "content input input_ids input_prefix input_suffix inputs instruction prompt_name"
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
    **_advice("put it in `chat_template_kwargs`", "enable_thinking"),
    **_advice("put its fields in the body itself", "extra_body"),
    **_advice(
        "send it in `messages` or `tools`",
        "function_call functions instructions output_config reasoning system thinking",
    ),
}
_READ_FOR_CHATS = _advice(
    "it needs `messages` in place of `prompt`",
    "chat_template chat_template_kwargs continue_final_message documents function_call functions"
    " instructions reasoning_effort system tools",
)
_UNREAD_FOR_PROMPTS = _NEVER_READ | _READ_FOR_CHATS
_OFF = {"truncation": ("disabled", "do_not_truncate"), "padding": ("do_not_pad",)}
# For these, false is a choice, and not the same as leaving them out.
_SWITCHES = {"add_bos", "add_bos_token", "add_special", "enable_thinking", "parse_special"}


def refuse_unread_fields(fields: Object, is_chat: bool) -> None:
    unread = _NEVER_READ if is_chat else _UNREAD_FOR_PROMPTS
    for name, value in fields.items():
        if name in unread and _is_set(name, value):
            raise RequestError(f"`{name}` would change the count: {unread[name]}", name)


def _is_set(name: str, value: object) -> bool:
    if value is False:
        return name in _SWITCHES
    return value not in (None, "", [], {}, *_OFF.get(name, ()))
