"""A Tokenizer that also knows its model's named tokens, length limit and chat templates."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, Literal, overload

from isotok.api.tokenizer import Tokenizer

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from types import ModuleType

    from isotok.encoding.encoding import Encoding


@cache
def _chat() -> ModuleType:
    """Jinja takes longer to import than most tokenizers take to load."""
    from isotok.chat import conversation

    return conversation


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
        text: str = _chat().make_request(self, messages, *options, **variables).render()
        return text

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

    def encode_chat(
        self,
        messages: Iterable[Any],
        *args: Any,
        sanitize_control_tokens: bool = True,
        return_assistant_tokens_mask: bool = False,
        add_special_tokens: bool = False,
        truncation: Any = None,
        padding: Any = None,
        **options: Any,
    ) -> Any:
        """The tokens of `render_chat(messages, *args, **options)`, with offsets into that text.

        A control token in a message, tool, document or variable stays plain text, unless
        `sanitize_control_tokens` is false. With `return_assistant_tokens_mask`, the result is the
        encoding and a list that has 1 for each token in a `{% generation %}` block, else 0.
        """
        chat = _chat()
        return chat.encode_request(
            self,
            chat.make_request(self, messages, *args, **options),
            sanitize_control_tokens,
            return_assistant_tokens_mask,
            add_special_tokens,
            truncation,
            padding,
        )
