"""The OpenAPI description, made from the types that validate the requests."""

import msgspec

from isotok.server import protocol
from isotok.server.protocol import Object

_API_VERSION = "1"
_ERRORS = {
    "400": "The request is malformed, or the tokenizer or its chat template refused it.",
    "401": "The API key is missing or wrong.",
    "403": "The host or the origin is not allowed.",
    "404": "The model is not served.",
    "413": "The body, its render or its reply is over a limit.",
}
_TYPES: tuple[type, ...] = (
    protocol.TokenizeRequest,
    protocol.TokenizeResponse,
    protocol.CountTokensRequest,
    protocol.CountTokensResponse,
    protocol.DetokenizeRequest,
    protocol.DetokenizeResponse,
    protocol.ModelList,
    protocol.ErrorResponse,
    protocol.AnthropicErrorResponse,
)


def describe_api(has_api_key: bool) -> Object:
    references, schemas = msgspec.json.schema_components(
        _TYPES, ref_template="#/components/schemas/{name}"
    )
    content = dict(zip(_TYPES, map(_json, references), strict=True))

    def operation(
        name: str, summary: str, reply: Object, errors: str, error: type = protocol.ErrorResponse
    ) -> Object:
        codes = [*errors.split(), "403"]
        responses = {code: {"description": _ERRORS[code], **content[error]} for code in codes}
        responses["200"] = {"description": "Success.", **reply}
        return {"operationId": name, "summary": summary, "responses": responses}

    def post(name: str, summary: str, body: type, reply: type, *error: type) -> Object:
        described = operation(name, summary, content[reply], "400 401 404 413", *error)
        return {"post": described | {"requestBody": {"required": True, **content[body]}}}

    models = content[protocol.ModelList]
    info = operation(
        "tokenizer_info",
        "A model's tokenizer configuration",
        _json({"type": "object", "required": ["tokenizer_class"]}),
        "401 404",
    ) | {"parameters": [{"name": "model", "in": "query", "schema": {"type": "string"}}]}
    plain_text: Object = {"content": {"text/plain": {"schema": {"type": "string"}}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "isotok", "version": _API_VERSION},
        "security": [{"apiKey": []}] if has_api_key else [],
        "paths": {
            "/tokenize": post(
                "tokenize",
                "Encode a prompt or a chat",
                protocol.TokenizeRequest,
                protocol.TokenizeResponse,
            ),
            "/detokenize": post(
                "detokenize", "Decode ids", protocol.DetokenizeRequest, protocol.DetokenizeResponse
            ),
            "/v1/messages/count_tokens": post(
                "count_tokens",
                "Count the tokens of an Anthropic request",
                protocol.CountTokensRequest,
                protocol.CountTokensResponse,
                protocol.AnthropicErrorResponse,
            ),
            "/tokenizer_info": {"get": info},
            "/v1/models": {"get": operation("models", "The served models", models, "401")},
            "/metrics": {"get": operation("metrics", "Prometheus metrics", plain_text, "401")},
            "/health": {"get": operation("health", "Whether it is up", {}, "") | {"security": []}},
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json(schema: Object) -> Object:
    return {"content": {"application/json": {"schema": schema}}}
