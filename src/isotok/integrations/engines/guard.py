"""Gives an engine's chats the guard of `encode_chat`.

Engines render a chat to a text, and encode that later with options of their own. So the text of a
chat in which the guard has work to do carries its tokens, and the backend gives those for it.
"""

import inspect
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import Any, Self

from transformers.tokenization_utils_tokenizers import TokenizersBackend

from isotok.api.inner import encoding_from
from isotok.api.tokenizer import Tokenizer
from isotok.chat.conversation import Chat
from isotok.encoding.encoding import Encoding
from isotok.integrations import hooks
from isotok.integrations.backend import Backend

SWITCH = "sanitize_control_tokens"
PLACEHOLDERS = "media_placeholders"
"""An option of `apply_chat_template`: strings whose tokens stay tokens wherever they stand."""

_RENDERING = ("tools", "documents", "add_generation_prompt", "continue_final_message")
_ENCODING = ("padding", "truncation", "max_length", "return_tensors")
_OTHER = ("self", "conversation", "chat_template", "tokenize", "return_dict", "tokenizer_kwargs")
_MASK = "return_assistant_tokens_mask"


class GuardedText(str):
    ids: bytes
    column: Callable[[str], Any]

    def __new__(cls, text: str, ids: bytes, column: Callable[[str], Any]) -> Self:
        guarded = super().__new__(cls, text)
        guarded.ids, guarded.column = ids, column
        return guarded

    def __getitem__(self, key: Any) -> str:
        """vLLM cuts a long text before encoding it. A part keeps the tokens that start in it."""
        text = super().__getitem__(key)
        if not isinstance(key, slice) or key.step not in (None, 1):
            return text
        start, stop, _ = key.indices(len(self))
        edges = memoryview(self.column("offsets")).cast("I")
        starts = edges[::2]
        first, last = bisect_left(starts, start), bisect_left(starts, stop)

        def column(name: str) -> Any:
            if name == "offsets":
                return array("I", (edge - start for edge in edges[2 * first : 2 * last])).tobytes()
            return self.column(name)[first:last]

        return GuardedText(text, self.ids[4 * first : 4 * last], column)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def guarded_chat(
    tokenizer: Any, messages: Any, placeholders: Iterable[str] = (), **options: Any
) -> str:
    """`options` are those of `render_chat`, with the template's source."""
    backend = tokenizer._tokenizer
    listed = getattr(tokenizer, "chat_control_tokens", None)
    allowed = {backend.id_to_token(i) for text in placeholders for i in _plain_ids(backend, text)}
    chat = Chat(backend, tokenizer.special_tokens_map, listed).tokenize(
        False, messages, verbatim_messages=True, allowed_tokens=allowed, **options
    )
    text, tokens = chat.rendering.text, chat.tokens
    return text if tokens.is_plain else GuardedText(text, tokens.ids, tokens.column)


def guarded_text(tokenizer: Any, text: str) -> str:
    """A message's text that is encoded without a template. Its special tokens stay text."""
    return guarded_chat(tokenizer, [{"content": text}], chat_template="{{ messages[0].content }}")


def _plain_ids(backend: Backend, text: str) -> list[int]:
    return backend.encode(text, add_special_tokens=False, truncation=False, padding=False).ids


def is_wanted(tokenizer: Any, switch: object, is_default: bool) -> bool:
    if switch is not None and type(switch) is not bool:
        raise ValueError(f"{SWITCH} must be true or false, not {switch!r:.40}")
    is_on = is_default if switch is None else switch
    return is_on and type(getattr(tokenizer, "_tokenizer", None)) is Backend


def install(is_default: bool) -> None:
    """`is_default` says whether a chat is guarded that says nothing about it."""
    stock_apply = TokenizersBackend.apply_chat_template
    signature = inspect.signature(stock_apply)
    *named, variables = signature.parameters
    unknown = {*named} - {*_RENDERING, *_ENCODING, *_OTHER, _MASK, SWITCH}

    def apply_chat_template(tokenizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        placeholders = kwargs.pop(PLACEHOLDERS, ())
        if not is_wanted(tokenizer, kwargs.get(SWITCH), is_default):
            return stock_apply(tokenizer, *args, **kwargs)
        given = signature.bind(tokenizer, *args, **kwargs).arguments
        if new := unknown & given.keys():
            hooks.log_once(f"isotok cannot guard a chat with the option {min(new)}")
        if new or given.get(_MASK) or not _is_one_conversation(given["conversation"]):
            return stock_apply(tokenizer, *args, **kwargs)
        options = {
            name: value for name, value in given.get(variables, {}).items() if name != SWITCH
        }
        options |= {name: given[name] for name in _RENDERING if name in given}
        source = tokenizer.get_chat_template(given.get("chat_template"), given.get("tools"))
        text = guarded_chat(
            tokenizer, given["conversation"], placeholders, chat_template=source, **options
        )
        return _encoded(tokenizer, text, given) if given.get("tokenize", True) else text

    hooks.replace_method("apply_chat_template", apply_chat_template)
    hooks.replace(Backend, "encode_batch", _encode_batch)


def _is_one_conversation(conversation: Any) -> bool:
    return isinstance(conversation, list) and all(isinstance(turn, dict) for turn in conversation)


def _encoded(tokenizer: Any, text: str, given: dict[str, Any]) -> Any:
    options = {"truncation": False} | {name: given[name] for name in _ENCODING if name in given}
    result = tokenizer(
        text, add_special_tokens=False, **options, **given.get("tokenizer_kwargs") or {}
    )
    return result if given.get("return_dict", True) else result["input_ids"]


def _encode_batch(
    backend: Backend,
    input: Any,
    is_pretokenized: bool = False,
    add_special_tokens: bool = True,
    **options: Any,
) -> list[Encoding]:
    if type(input) is not list or GuardedText not in map(type, input):
        return Tokenizer.encode_batch(
            backend, input, is_pretokenized, add_special_tokens, **options
        )

    def encode(text: Any, padding: Any) -> Encoding:
        if type(text) is not GuardedText:
            alone = [text], is_pretokenized, add_special_tokens
            return Tokenizer.encode_batch(backend, *alone, **options | {"padding": padding})[0]
        truncation = options.get("truncation")
        return encoding_from(
            backend, text.ids, text.column, add_special_tokens, truncation, padding
        )

    encodings = [encode(text, False) for text in input]
    if (padding := backend.padding) is None:
        return encodings
    padding["length"] = padding["length"] or max(map(len, encodings))
    return [encode(text, padding) for text in input]
