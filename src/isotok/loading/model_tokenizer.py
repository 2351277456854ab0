"""A Tokenizer that also knows its model's named tokens, length limit and chat templates."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, Literal, overload

from isotok.api.tokenizer import Tokenizer

if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Mapping

    from isotok.chat.conversation import Chat
    from isotok.encoding.encoding import Encoding


@cache
def _chat_class() -> type[Chat]:
    """Jinja takes longer to import than most tokenizers take to load."""
    from isotok.chat.conversation import Chat

    return Chat


class _NamedToken:
    """`eos_token` and the like: a view of one entry of `special_tokens_map`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, tokenizer: ModelTokenizer | None, owner: type | None = None) -> str | None:
        return None if tokenizer is None else tokenizer.special_tokens_map.get(self.name)

    def __set__(self, tokenizer: ModelTokenizer, token: str | None) -> None:
        if token is not None and tokenizer.token_to_id(token) is None:
            raise ValueError(f"{token!r} is not in the vocabulary: call add_special_tokens first")
        names = {**tokenizer.special_tokens_map, self.name: token}
        tokenizer.special_tokens_map = {name: text for name, text in names.items() if text}


class _NamedTokenId:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name.removesuffix("_id")

    def __get__(self, tokenizer: ModelTokenizer | None, owner: type | None = None) -> int | None:
        token = None if tokenizer is None else tokenizer.special_tokens_map.get(self.name)
        return None if tokenizer is None or token is None else tokenizer.token_to_id(token)

    def __set__(self, tokenizer: ModelTokenizer, token_id: int | None) -> None:
        token = None if token_id is None else tokenizer.id_to_token(token_id)
        if token is None and token_id is not None:
            raise ValueError(f"no token has the id {token_id}")
        setattr(tokenizer, self.name, token)


class ModelTokenizer(Tokenizer):
    """What `isotok.load` returns. A token that the model does not name is None."""

    name_or_path: str = ""
    model_max_length: int | None = None
    special_tokens_map: Mapping[str, str] = {}
    """All named tokens, also the model's own, such as `image_token`."""
    chat_templates: Mapping[str, str] = {}
    transformers_settings: Mapping[str, Any] = {}
    """Settings such as `padding_side` that only transformers acts on, for `save_pretrained`."""
    chat_control_tokens: tuple[str, ...] | None = None
    """Added tokens that `encode_chat` guards besides the special ones. None: ask the template."""

    bos_token, bos_token_id = _NamedToken(), _NamedTokenId()
    eos_token, eos_token_id = _NamedToken(), _NamedTokenId()
    unk_token, unk_token_id = _NamedToken(), _NamedTokenId()
    sep_token, sep_token_id = _NamedToken(), _NamedTokenId()
    pad_token, pad_token_id = _NamedToken(), _NamedTokenId()
    cls_token, cls_token_id = _NamedToken(), _NamedTokenId()
    mask_token, mask_token_id = _NamedToken(), _NamedTokenId()

    @property
    def chat_template(self) -> str | None:
        """The default template's source."""
        return self.chat_templates.get("default")

    @chat_template.setter
    def chat_template(self, source: str) -> None:
        self.chat_templates = {**self.chat_templates, "default": source}

    def get_chat_template(self, chat_template: str | None = None, tools: object = None) -> str:
        """The source that a call with these two options renders."""
        templates = self.chat_templates
        if chat_template is None:
            name = "tool_use" if tools is not None and "tool_use" in templates else "default"
            if name in templates:
                return templates[name]
            problem = f"has no {'default ' * bool(templates)}chat template"
        elif not isinstance(chat_template, str):
            raise TypeError(f"chat_template must be a str, not {type(chat_template).__name__}")
        elif chat_template in templates or "{" in chat_template:
            return templates.get(chat_template, chat_template)
        else:  # As a template it would ignore the conversation.
            problem = f"has no chat template named {chat_template!r:.60}"
        choices = f" or one of {', '.join(sorted(templates))}" if templates else ""
        model = self.name_or_path or "this model"
        raise ValueError(f"{model} {problem}: pass chat_template= with a Jinja template{choices}")

    def save_pretrained(self, folder: str | os.PathLike[str]) -> tuple[str, ...]:
        """Writes a folder that `isotok.load` and AutoTokenizer read back, and returns its files."""
        from isotok.loading.saving import save_pretrained

        return save_pretrained(self, folder)

    def _choose_pad(self, pad_id: int | None, token: str | None) -> tuple[int | None, str | None]:
        """Padding uses the model's pad token, and each of id and token implies the other."""
        if pad_id is not None:
            return pad_id, self.id_to_token(pad_id) if token is None else token
        token = self.pad_token if token is None else token
        if token is not None and (pad_id := self.token_to_id(token)) is None:
            raise ValueError(f"the pad token {token!r} is not in the vocabulary: pass pad_id too")
        return pad_id, token

    def chat(self) -> Chat:
        """The chat calls, bound to this tokenizer as it is now."""
        named, listed = self.special_tokens_map, self.chat_control_tokens
        return _chat_class()(self, named, listed, self.get_chat_template)

    def render_chat(
        self,
        messages: Iterable[Any],
        tools: Iterable[Any] | None = None,
        documents: Iterable[Any] | None = None,
        chat_template: str | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        **variables: Any,
    ) -> str:
        """The text of a conversation, as transformers' `apply_chat_template` renders it.

        In it, a control token that a user typed looks like the template's. `encode_chat` can
        tell them apart, and `encode` cannot.
        """
        options = tools, documents, chat_template, add_generation_prompt, continue_final_message
        return self.chat().render(messages, *options, **variables)

    @overload
    def encode_chat(
        self,
        messages: Iterable[Any],
        *args: Any,
        return_assistant_tokens_mask: Literal[True],
        **options: Any,
    ) -> tuple[Encoding, list[int]]: ...

    @overload
    def encode_chat(self, messages: Iterable[Any], *args: Any, **options: Any) -> Encoding: ...

    def encode_chat(self, messages: Iterable[Any], *args: Any, **options: Any) -> Any:
        """The tokens of `render_chat(messages, *args, **options)`, with offsets into that text.

        Text in a message, tool, document or variable never gives the ids of a special token or of
        a turn's frame, unless `sanitize_control_tokens` is false or `allowed_tokens` has it. With
        `return_assistant_tokens_mask`, the result is the encoding and a list that has 1 for each
        token that the model would have generated, else 0. `truncation`, `padding` and
        `add_special_tokens` are those of `encode`, but the last is false by default.
        """
        return self.chat().encode(messages, *args, **options)

    def encode_chat_batch(
        self, conversations: Iterable[Iterable[Any]], *args: Any, **options: Any
    ) -> list[Any]:
        """What `encode_chat` returns for each conversation, padded together."""
        return self.chat().encode_batch(conversations, *args, **options)

    def encode_request(
        self,
        body: Any,
        *,
        api: Literal["chat", "responses", "messages"] | None = None,
        chat_template: str | None = None,
        trust_chat_template: bool = False,
        max_model_len: int | None = None,
        **options: Any,
    ) -> Encoding:
        """The tokens that vLLM would run for an OpenAI or Anthropic request's decoded JSON.

        `api` is told from the body by default. `options` are those of `encode_chat`, and replace
        the body's. A fault in the body is a ValueError whose `param` is the field's path.
        """
        from isotok.chat.bodies.reading import encode_options

        chat, length = self.chat(), max_model_len or self.model_max_length
        read = encode_options(chat, body, api, trust_chat_template, length, chat_template)
        encoding: Encoding = chat.encode(**read | options)
        return encoding

    def render_request(
        self,
        body: Any,
        *,
        api: Literal["chat", "responses", "messages"] | None = None,
        chat_template: str | None = None,
        trust_chat_template: bool = False,
    ) -> str:
        """The text that the offsets of `encode_request` point into."""
        from isotok.chat.bodies.reading import encode_options, render_options

        chat = self.chat()
        read = encode_options(chat, body, api, trust_chat_template, 1, chat_template)
        return chat.render(**render_options(read))

    def message_spans(
        self, messages: Iterable[Any], *args: Any, **options: Any
    ) -> list[tuple[int, int]]:
        """Each message's start and end in the tokens of `encode_chat` with the same options."""
        return self.chat().message_spans(messages, *args, **options)

    def fit_chat(
        self, messages: Iterable[Any], max_tokens: int, *args: Any, **options: Any
    ) -> list[Any]:
        """The messages without as few of the oldest turns as make `encode_chat` fit.

        A user's message goes with all that answers it. After the last one, the assistant's oldest
        steps go, each with its tools' results. The system prompt, the user's last message and the
        last step stay, and if those do not fit, that is a ValueError.
        """
        from isotok.chat.fitting import fit

        return fit(self.chat(), messages, max_tokens, *args, **options)

    def extend_chat(
        self,
        ids: Iterable[int],
        messages: Iterable[Any],
        new_messages: Iterable[Any],
        *args: Any,
        **options: Any,
    ) -> list[int]:
        """`ids`, and then the ids that the template writes after them for `new_messages`.

        `ids` are a prompt and what the model sampled for the last of `messages`. If sampling was
        cut off, the turn is closed first. To sample again, pass `add_generation_prompt=True`.
        """
        from isotok.chat.extending import extend

        return extend(self.chat(), ids, messages, new_messages, *args, **options)
