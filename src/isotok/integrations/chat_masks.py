"""`return_assistant_tokens_mask` for the templates that give all zeros in stock transformers."""

import inspect
from bisect import bisect_right
from typing import Any

from isotok.integrations.backend import Backend

_TEMPLATE_OPTIONS = ("tools", "documents", "add_generation_prompt")


def with_masks(method: Any) -> Any:
    """Wraps `apply_chat_template`, which still makes the text and the ids."""
    signature = inspect.signature(method)

    def apply_chat_template(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        backend = self.backend_tokenizer
        if not (kwargs.get("return_assistant_tokens_mask") and isinstance(backend, Backend)):
            return method(self, *args, **kwargs)
        from isotok.chat.conversation import Chat
        from isotok.chat.templates.template import compile_template

        call = signature.bind(self, *args, **kwargs)
        call.apply_defaults()
        given = call.arguments
        source = self.get_chat_template(given["chat_template"], given["tools"])
        is_refused = given["continue_final_message"] or given.get("sanitize_control_tokens")
        is_refused = is_refused or not (given["tokenize"] and given["return_dict"])
        if is_refused or compile_template(source).marks_generation:
            return method(self, *args, **kwargs)

        given["return_assistant_tokens_mask"] = False  # or it would warn of the missing tag
        if "sanitize_control_tokens" in given:
            given["sanitize_control_tokens"] = False
        output = method(*call.args, **call.kwargs)
        first = given["conversation"][0]
        is_batch = isinstance(first, list | tuple) or hasattr(first, "messages")
        chat = Chat(backend, {name: str(token) for name, token in self.special_tokens_map.items()})
        options = given["kwargs"] | {name: given[name] for name in _TEMPLATE_OPTIONS}
        options |= {"chat_template": source, "verbatim_messages": True}
        masks = [
            _mask(
                encoding.offsets, chat.assistant_spans(getattr(each, "messages", each), **options)
            )
            for each, encoding in zip(
                given["conversation"] if is_batch else [given["conversation"]],
                output.encodings,
                strict=True,
            )
        ]
        output["assistant_masks"] = masks if is_batch or given["return_tensors"] else masks[0]
        return output.convert_to_tensors(given["return_tensors"])

    return apply_chat_template


def _mask(offsets: list[tuple[int, int]], spans: list[tuple[int, int]]) -> list[int]:
    """1 for each token that overlaps a span. Padding has no width."""
    ends = [end for _, end in spans]
    mask = []
    for start, end in offsets:
        index = bisect_right(ends, start)
        mask.append(int(index < len(spans) and end > spans[index][0]))
    return mask
