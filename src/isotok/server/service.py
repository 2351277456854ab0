"""What /tokenize and /detokenize do, from a body to a body, on any thread."""

from collections.abc import Callable

import msgspec

from isotok.encoding.encoding import Encoding
from isotok.server import protocol
from isotok.server.chat import chat_arguments
from isotok.server.details import describe
from isotok.server.errors import RequestError
from isotok.server.models import Models, ServedModel
from isotok.server.parsing import parse
from isotok.server.protocol import Object, TokenizeRequest

_TOKENIZE = msgspec.json.Decoder(TokenizeRequest)
_DETOKENIZE = msgspec.json.Decoder(protocol.DetokenizeRequest)
_LARGEST_ID = 2**32 - 1
# Makes a prompt a chat of one message, for `encode_chat` to sanitize.
_BARE_TEMPLATE = "{{ messages[0].content }}"


class Service:
    def __init__(
        self, models: Models, trust_templates: bool, count_tokens: Callable[[str, int], None]
    ) -> None:
        self.models = models
        self.trust_templates = trust_templates
        self.count_tokens = count_tokens

    def tokenize(self, body: bytes) -> bytes:
        request = parse(body, _TOKENIZE)
        model = self.models.pick(request.model)
        if (request.prompt is None) == (request.messages is None):
            raise RequestError("the request needs exactly one of `prompt` and `messages`")
        try:
            if request.prompt is None:
                fields = self._chat_fields(model, request)
            else:
                fields = _prompt_fields(model, request, request.prompt)
        except (ValueError, TypeError) as error:  # the tokenizer's or the template's refusal
            field = "messages" if request.prompt is None else "prompt"
            raise RequestError(str(error), field) from None
        self.count_tokens(model.name, fields["count"])
        reply = protocol.TokenizeResponse(**fields, max_model_len=model.max_model_len)
        return msgspec.json.encode(reply)

    def detokenize(self, body: bytes) -> bytes:
        request = parse(body, _DETOKENIZE)
        model, ids = self.models.pick(request.model), request.tokens
        lookup = model.tokenizer.id_to_token
        if unknown := {i for i in set(ids) if i > _LARGEST_ID or lookup(i) is None}:
            index = next(index for index, token_id in enumerate(ids) if token_id in unknown)
            raise RequestError(
                f"tokens[{index}] is out of range: {model.name} has no id {ids[index]}",
                f"tokens[{index}]",
            )
        try:
            text = model.tokenizer.decode(ids, request.skip_special_tokens)
        except ValueError as error:
            raise RequestError(str(error), "tokens") from None
        return msgspec.json.encode(protocol.DetokenizeResponse(text))

    def _chat_fields(self, model: ServedModel, request: TokenizeRequest) -> Object:
        tokenizer = model.tokenizer
        arguments = chat_arguments(request, tokenizer, self.trust_templates)
        encoding = tokenizer.encode_chat(
            return_assistant_tokens_mask=False,
            add_special_tokens=bool(request.add_special_tokens),
            sanitize_control_tokens=request.sanitize_control_tokens is not False,
            **arguments,
        )
        needs_text = request.return_prompt or request.return_dropped
        text = tokenizer.render_chat(**arguments) if needs_text else ""
        return describe(model, request, encoding, text)


def _prompt_fields(model: ServedModel, request: TokenizeRequest, prompt: str | list[str]) -> Object:
    if isinstance(prompt, str):
        return describe(model, request, _encode(model, request, prompt), prompt)
    results = [protocol.Tokens(**_prompt_fields(model, request, text)) for text in prompt]
    return {"count": sum(result.count for result in results), "results": results}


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
