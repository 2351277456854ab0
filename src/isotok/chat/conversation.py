"""From the arguments of `render_chat` and `encode_chat` to their results."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import TYPE_CHECKING, Any

from isotok.chat.request import ChatRequest, Span
from isotok.chat.sanitizing import sanitizer_for
from isotok.encoding.encoding import from_layout
from isotok.encoding.sources import post_process

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.encoding.encoding import Encoding
    from isotok.loading.model_tokenizer import ModelTokenizer

_GENERATION_TAG = re.compile(r"\{%[-+]?\s*generation\s*[-+]?%\}")
# As variables, these options of transformers would be ignored without a word.
_FOREIGN_OPTIONS = {
    "tokenize": "render_chat gives the text and encode_chat the tokens",
    "max_length": "pass truncation=LENGTH to encode_chat",
    "return_tensors": "read the encoding's ids",
    "return_dict": "read the encoding's fields",
}


def make_request(
    tokenizer: ModelTokenizer,
    /,
    messages: Iterable[Any],
    tools: Iterable[Any] | None = None,
    documents: Iterable[Any] | None = None,
    chat_template: str | None = None,
    add_generation_prompt: bool = False,
    continue_final_message: bool | str = False,
    **variables: Any,
) -> ChatRequest:
    for name in variables:
        if name in _FOREIGN_OPTIONS:
            raise TypeError(f"there is no option {name}: {_FOREIGN_OPTIONS[name]}")
    return ChatRequest(
        tokenizer.get_chat_template(chat_template, tools),
        tokenizer.special_tokens_map,
        messages,
        tools,
        documents,
        add_generation_prompt,
        continue_final_message,
        variables,
    )


def encode_request(
    tokenizer: ModelTokenizer,
    request: ChatRequest,
    sanitize: bool,
    with_mask: bool,
    add_special_tokens: bool,
    truncation: Any,
    padding: Any,
) -> Encoding | tuple[Encoding, list[int]]:
    if with_mask and request.is_continued:
        raise ValueError("an assistant mask cannot be made with continue_final_message")
    if with_mask and not _GENERATION_TAG.search(request.source):
        raise ValueError("an assistant mask needs a chat template with {% generation %} blocks")
    spans: list[Span] = []
    text = request.render(spans if with_mask else None)

    # The template's own special tokens are tokens, whatever the tokenizer does with typed ones.
    options = {"truncation": truncation, "padding": padding, "encode_special_tokens": False}
    layout = None
    if sanitize:
        named, listed = tokenizer.special_tokens_map, tokenizer.chat_control_tokens
        sanitizer = sanitizer_for(tokenizer._state.assembly, request.source, named, listed)
        layout = sanitizer.encode(request, text)
    if layout is None:
        encoding = tokenizer.encode(text, None, False, add_special_tokens, **options)
    else:
        plan = tokenizer._plan(add_special_tokens, 0, **options)
        encoding = from_layout(post_process(plan, [layout]))
    return (encoding, _mask(encoding, spans)) if with_mask else encoding


def _mask(encoding: Encoding, spans: list[Span]) -> list[int]:
    """1 for each token that overlaps a span. Padding and added special tokens have no width."""
    ends = [end for _, end in spans]
    mask = []
    for start, end in encoding.offsets:
        index = bisect_right(ends, start)
        mask.append(int(index < len(spans) and end > spans[index][0]))
    return mask
