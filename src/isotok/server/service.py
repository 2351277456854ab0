"""What each POST does, from a body to a body, on any thread."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from isotok.chat.errors import BudgetError
from isotok.chat.templates.budget import render_limits
from isotok.encoding.encoding import Encoding
from isotok.server.details import describe
from isotok.server.errors import HttpError
from isotok.server.limits import allowance_for
from isotok.server.models import Models, ServedModel
from isotok.server.parsing import read_object, validate
from isotok.server.protocol import CountTokensRequest, DetokenizeRequest, Object, TokenizeRequest
from isotok.server.reply import Reply, slices
from isotok.server.unread_fields import refuse_unread_fields

_LARGEST_ID = 2**32 - 1
# Makes a prompt a chat of one message, for `encode_chat` to sanitize.
_BARE_TEMPLATE = "{{ messages[0].content }}"


class Service:
    """Its methods are `lanes.Work`."""

    def __init__(
        self, models: Models, trust_templates: bool, count_tokens: Callable[[str, int], None]
    ) -> None:
        self.models = models
        self.trust_templates = trust_templates
        self.count_tokens = count_tokens

    def tokenize(self, body: bytes, on_progress: Callable[[], None]) -> memoryview:
        fields = read_object(body)
        request = validate(fields, TokenizeRequest)
        model = self.models.pick(request.model)
        if (request.prompt is None) == (request.messages is None):
            raise HttpError("the request needs exactly one of `prompt` and `messages`")
        kind = "messages" if request.prompt is None else "prompt"
        refuse_unread_fields(fields, kind)
        reply = Reply(allowance_for(body), on_progress)
        with _encoding(reply, kind):
            if request.prompt is None:
                count = self._describe_chat(reply, model, request, fields)
            else:
                count = _describe_prompt(reply, model, request, request.prompt)
        reply.add("max_model_len", model.max_model_len)
        self.count_tokens(model.name, count)
        return reply.finish()

    def count_message_tokens(self, body: bytes, on_progress: Callable[[], None]) -> memoryview:
        fields = read_object(body)
        request = validate(fields, CountTokensRequest)
        model = self.models.pick(request.model)
        refuse_unread_fields(fields, "anthropic")
        reply = Reply(allowance_for(body), on_progress)
        with _encoding(reply, "messages"):
            count = len(
                self._encode_chat(model, fields, "messages", request.sanitize_control_tokens)
            )
        reply.add("input_tokens", count)
        reply.add("context_management", {"original_input_tokens": count})
        self.count_tokens(model.name, count)
        return reply.finish()

    def detokenize(self, body: bytes, on_progress: Callable[[], None]) -> memoryview:
        request = validate(read_object(body), DetokenizeRequest)
        model = self.models.pick(request.model)
        reply = Reply(allowance_for(body), on_progress)
        size = _decoded_size(model, request.tokens, on_progress)
        if size > (limit := reply.allowance.text_size):
            message = f"the text would be larger than the limit of {limit} bytes"
            raise HttpError(message, "tokens", 413)
        try:
            text = model.tokenizer.decode(request.tokens, request.skip_special_tokens)
        except ValueError as error:
            raise HttpError(str(error), "tokens") from None
        reply.add_long("prompt", text)
        return reply.finish()

    def _describe_chat(
        self, reply: Reply, model: ServedModel, request: TokenizeRequest, fields: Object
    ) -> int:
        encoding = self._encode_chat(model, fields, "chat", request.sanitize_control_tokens)
        text = ""
        if request.return_prompt or request.return_dropped:
            text = model.tokenizer.render_request(
                fields, api="chat", trust_chat_template=self.trust_templates
            )
        describe(reply, model, request, encoding, text)
        return len(encoding)

    def _encode_chat(
        self, model: ServedModel, fields: Object, api: Any, sanitize: bool | None
    ) -> Encoding:
        if not (model.tokenizer.chat_templates or self.trust_templates):
            advice = "send a `prompt` to /tokenize, or serve it with --chat-template"
            raise HttpError(f"this model has no chat template: {advice}", "messages")
        options: Object = {} if sanitize is None else {"sanitize_control_tokens": sanitize}
        return model.tokenizer.encode_request(
            fields,
            api=api,
            trust_chat_template=self.trust_templates,
            max_model_len=model.max_model_len,
            **options,
        )


@contextmanager
def _encoding(reply: Reply, field: str) -> Iterator[None]:
    """Limits the renders, and makes the tokenizer's and the template's refusals the request's."""
    try:
        with render_limits(reply.allowance.text_size, reply.on_progress):
            yield
    except (ValueError, TypeError) as error:
        status = 413 if isinstance(error, BudgetError) else 400
        raise HttpError(str(error), getattr(error, "param", None) or field, status) from None


def _describe_prompt(
    reply: Reply, model: ServedModel, request: TokenizeRequest, prompt: str | list[str]
) -> int:
    """Returns the number of tokens."""
    if isinstance(prompt, str):
        encoding = _encode(model, request, prompt)
        describe(reply, model, request, encoding, prompt)
        return len(encoding)
    counts: list[int] = []
    reply.add_objects(
        "results", prompt, lambda text: counts.append(_describe_prompt(reply, model, request, text))
    )
    reply.add("count", sum(counts))
    reply.add("token_strs", None)
    return sum(counts)


def _encode(model: ServedModel, request: TokenizeRequest, text: str) -> Encoding:
    add_special_tokens = request.add_special_tokens is not False
    if request.sanitize_control_tokens:
        return model.tokenizer.encode_chat(
            [{"content": text}], chat_template=_BARE_TEMPLATE, add_special_tokens=add_special_tokens
        )
    return model.tokenizer.encode(
        text,
        add_special_tokens=add_special_tokens,
        encode_special_tokens=request.sanitize_control_tokens,
    )


def _decoded_size(model: ServedModel, ids: list[int], on_progress: Callable[[], None]) -> int:
    """About how many bytes the text has. Refuses an id that is past the model's range."""
    size = 0
    for part in slices(ids):
        for token_id, count in Counter(part).items():
            if token_id <= _LARGEST_ID and model.tokenizer.id_to_token(token_id) is not None:
                size += count * len(model.tokenizer.token_bytes(token_id))
            elif token_id >= model.embedding_rows:
                field = f"tokens[{ids.index(token_id)}]"
                raise HttpError(
                    f"{field} is out of range: {model.name} has no id {token_id}", field
                )
        on_progress()
    return size
