"""The chat calls, for any tokenizer: from messages to text, ids, masks and spans."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from isotok.api.inner import assembly_of, encoding_from
from isotok.arguments import flag
from isotok.chat.dialect import dialects_of
from isotok.chat.inputs import as_list
from isotok.chat.packed import overlap_mask, past_swallowed_spaces, token_range
from isotok.chat.regions import message_regions, message_spans
from isotok.chat.request import ChatRequest
from isotok.chat.tokens import ChatTokens

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from isotok.api.tokenizer import Tokenizer
    from isotok.chat.dialect import Dialect, Items
    from isotok.chat.templates.rendering import Rendering, Span
    from isotok.encoding.encoding import Encoding

    TemplateChooser = Callable[[str | None, Any], str]

# As variables, these options of transformers would be ignored without a word.
_FOREIGN_OPTIONS = {
    "tokenize": "render_chat gives the text and encode_chat the tokens",
    "max_length": "pass truncation=LENGTH to encode_chat",
    "return_tensors": "read the encoding's ids",
    "return_dict": "read the encoding's fields",
    **dict.fromkeys(
        ("truncation", "padding", "return_assistant_tokens_mask"), "this call does not take it"
    ),
}
_NO_TOKENS: frozenset[str] = frozenset()


def _flag(name: str, value: Any) -> bool:
    """None, 0 and 1 have always done for these."""
    return bool(value) if value in (False, True, None) else flag(name, value)


def _given_template(source: str | None, tools: object) -> str:
    if source is None:
        raise ValueError("pass chat_template= with a Jinja template")
    return source


class Chat:
    """A tokenizer as it is now, with its named tokens and its templates."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        named_tokens: Mapping[str, str],
        control_tokens: Iterable[str] | None = None,
        choose_template: TemplateChooser = _given_template,
    ) -> None:
        """`control_tokens` replaces the frames that are found by trying the template."""
        self.tokenizer, self.choose_template = tokenizer, choose_template
        self.assembly = assembly_of(tokenizer)
        self.dialects = dialects_of(self.assembly)
        self.named = tuple(named_tokens.items())
        self.listed = None if control_tokens is None else tuple(control_tokens)

    def dialect(self, source: str, named: Items = (), flags: Items = ()) -> Dialect:
        return self.dialects.get(source, self.named + named, flags)

    def _is_one_token(self, text: str) -> bool:
        """Only such a variable can stand for a named token, and so for the template's own text."""
        is_marker = self.dialects.markers().at(text, 0) == text
        return is_marker or self.tokenizer.token_to_id(text) is not None

    def render(self, /, *args: Any, **options: Any) -> str:
        return self.request(*args, **options)[1].render().text

    def request(
        self,
        /,
        messages: Iterable[Any],
        tools: Iterable[Any] | None = None,
        documents: Iterable[Any] | None = None,
        chat_template: str | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        verbatim_messages: bool = False,
        _encoded_count: int = 0,
        **variables: Any,
    ) -> tuple[Dialect, ChatRequest]:
        named: Items = ()
        flags: Items = ()
        for name, value in variables.copy().items():
            if name in _FOREIGN_OPTIONS:
                raise TypeError(f"there is no option {name}: {_FOREIGN_OPTIONS[name]}")
            if name.endswith("_token") and isinstance(value, str) and self._is_one_token(value):
                named += ((name, str(variables.pop(name))),)
            else:
                flags += ((name, value if type(value) is bool else None),)
        dialect = self.dialect(self.choose_template(chat_template, tools), named, flags)
        return dialect, ChatRequest(
            dialect.forms,
            messages,
            tools,
            documents,
            _flag("add_generation_prompt", add_generation_prompt),
            continue_final_message,
            variables,
            _flag("verbatim_messages", verbatim_messages),
            _encoded_count,
        )

    def tokenize(
        self,
        with_spans: bool,
        /,
        *args: Any,
        sanitize_control_tokens: bool = True,
        allowed_tokens: Iterable[str] = _NO_TOKENS,
        **options: Any,
    ) -> TokenizedChat:
        dialect, request = self.request(*args, **options)
        rendering = request.render()
        if flag("sanitize_control_tokens", sanitize_control_tokens):
            if allowed_tokens is not _NO_TOKENS:
                allowed_tokens = frozenset(as_list("allowed_tokens", allowed_tokens))
            guard = dialect.guard(self.listed, allowed_tokens)
            tokens = guard.encode(rendering, request.messages, with_spans)
        else:
            assembly = self.assembly
            tokens = ChatTokens(assembly.pipeline, assembly.model, rendering.text, with_spans)
        return TokenizedChat(dialect, request, rendering, tokens)

    def encode_packed(self, /, *args: Any, **options: Any) -> tuple[bytes, bytes]:
        """The ids as native uint32, and the assistant mask as a byte for each."""
        chat = self.tokenize(True, *args, **options)
        return chat.tokens.ids, chat.assistant_mask()

    def assistant_spans(self, /, *args: Any, **options: Any) -> list[Span]:
        """The characters that the assistant mask marks."""
        dialect, request = self.request(*args, **options)
        return _assistant_spans(dialect, request, request.render())

    def encode(
        self,
        /,
        *args: Any,
        return_assistant_tokens_mask: bool = False,
        add_special_tokens: bool = False,
        truncation: Any = None,
        padding: Any = None,
        **options: Any,
    ) -> Any:
        with_mask = flag("return_assistant_tokens_mask", return_assistant_tokens_mask)
        chat = self.tokenize(with_mask, *args, **options)
        return self._finished(chat, with_mask, add_special_tokens, truncation, padding)

    def encode_batch(
        self,
        conversations: Iterable[Any],
        /,
        *args: Any,
        return_assistant_tokens_mask: bool = False,
        add_special_tokens: bool = False,
        truncation: Any = None,
        padding: Any = None,
        **options: Any,
    ) -> list[Any]:
        with_mask = flag("return_assistant_tokens_mask", return_assistant_tokens_mask)
        args, options = reusable(args, options)
        chats, results = [], []
        shared = self.tokenizer.padding if padding is None else padding
        pads_to_longest = isinstance(shared, dict) and shared.get("length") is None
        for index, messages in enumerate(as_list("conversations", conversations)):
            try:
                chat = self.tokenize(with_mask, messages, *args, **options)
                results.append(
                    self._finished(chat, with_mask, add_special_tokens, truncation, padding)
                )
            except (ValueError, TypeError) as error:
                error.args = (f"conversations[{index}]: {error}",)
                raise
            chats += [chat] * pads_to_longest
        if not chats:
            return results
        longest = max(len(result[0] if with_mask else result) for result in results)
        padding = (shared or {}) | {"length": longest}
        return [
            self._finished(c, with_mask, add_special_tokens, truncation, padding) for c in chats
        ]

    def message_spans(
        self,
        /,
        *args: Any,
        add_special_tokens: bool = False,
        truncation: Any = None,
        padding: Any = None,
        **options: Any,
    ) -> list[Span]:
        chat = self.tokenize(True, *args, **options)
        encoding = self._finished(chat, False, add_special_tokens, truncation, padding)
        start, end, shift = self._kept(chat, encoding, truncation)
        return [
            (min(max(first, start), end) + shift, min(max(last, start), end) + shift)
            for first, last in chat.message_spans()
        ]

    def _finished(
        self, chat: TokenizedChat, with_mask: bool, add_special: bool, truncation: Any, padding: Any
    ) -> Any:
        tokens = chat.tokens
        encoding = encoding_from(
            self.tokenizer, tokens.ids, tokens.column, add_special, truncation, padding
        )
        if not with_mask:
            return encoding
        mask = chat.assistant_mask()
        if add_special or len(encoding) != len(mask) or truncation or self.tokenizer.truncation:
            start, end, shift = self._kept(chat, encoding, truncation)
            mask = (bytes(start + shift) + mask[start:end]).ljust(len(encoding), b"\0")
        return encoding, list(mask)

    def _kept(
        self, chat: TokenizedChat, encoding: Encoding, truncation: Any
    ) -> tuple[int, int, int]:
        """The range of the chat's tokens that `encoding` has, and how far they have moved in it."""
        is_added = encoding.special_tokens_mask
        count = is_added.count(0)
        settings = self.tokenizer.truncation if truncation is None else truncation
        is_left = isinstance(settings, dict) and settings.get("direction") == "left"
        start = len(chat) - count if is_left else 0
        return start, start + count, (is_added.index(0) if count else 0) - start


class TokenizedChat:
    def __init__(
        self, dialect: Dialect, request: ChatRequest, rendering: Rendering, tokens: ChatTokens
    ) -> None:
        self.dialect, self.request = dialect, request
        self.rendering, self.tokens = rendering, tokens

    def __len__(self) -> int:
        return len(self.tokens.ids) // 4

    def assistant_mask(self) -> bytes:
        ranges = _assistant_spans(self.dialect, self.request, self.rendering)
        if not self.request.template.marks_generation:
            ranges = past_swallowed_spaces(self.tokens.spans(), ranges, self.rendering.text)
        return overlap_mask(self.tokens.spans(), ranges)

    def message_spans(self) -> list[Span]:
        """In tokens. One that has characters of two messages goes to the first."""
        closer = self.dialect.turns().user_closer
        regions = message_regions(self.request, self.rendering, closer)
        spans: list[Span] = []
        end_before = 0
        for start, end in message_spans(regions, len(self.request.messages)):
            first, last = token_range(self.tokens.spans(), start, end)
            if spans and start >= end_before:
                first = max(first, spans[-1][1])
            spans.append((first, max(first, last)))
            end_before = end
        return spans


def _assistant_spans(dialect: Dialect, request: ChatRequest, rendering: Rendering) -> list[Span]:
    if dialect.template.marks_generation:
        return rendering.generated_spans()
    return dialect.turns().generated_spans(request, rendering)


def reusable(args: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Options for several renders, which a generator of tools would not last."""

    def kept(value: Any) -> Any:
        return list(value) if isinstance(value, Iterator) else value

    return tuple(map(kept, args)), {name: kept(value) for name, value in options.items()}
