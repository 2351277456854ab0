"""The OpenAPI description, made from the types that validate the requests."""

from typing import Any

import msgspec

from isotok.server import protocol
from isotok.server.protocol import Object

_API_VERSION = "1"
_ERRORS = {
    "400": "The request is malformed, or the tokenizer or its chat template refused it.",
    "401": "The API key is missing or wrong.",
    "404": "The model is not served.",
    "413": "The body is over the limit.",
}


def describe_api(has_api_key: bool) -> Object:
    types = (
        protocol.TokenizeRequest,
        protocol.TokenizeResponse,
        protocol.DetokenizeRequest,
        protocol.DetokenizeResponse,
        protocol.ModelList,
        protocol.ErrorResponse,
    )
    references, schemas = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    tokenize, tokens, detokenize, text, models, error = map(_json, references)

    def operation(name: str, summary: str, reply: Object, errors: str, **more: Any) -> Object:
        responses = {code: {"description": _ERRORS[code], **error} for code in errors.split()}
        responses["200"] = {"description": "Success.", **reply}
        return {"operationId": name, "summary": summary, "responses": responses, **more}

    def post(name: str, summary: str, body: Object, reply: Object) -> Object:
        required = {"required": True, **body}
        return {"post": operation(name, summary, reply, "400 401 404 413", requestBody=required)}

    info = operation(
        "tokenizer_info",
        "A model's tokenizer configuration",
        _json({"type": "object", "required": ["tokenizer_class"]}),
        "401 404",
        parameters=[{"name": "model", "in": "query", "schema": {"type": "string"}}],
    )
    plain_text: Object = {"content": {"text/plain": {"schema": {"type": "string"}}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "isotok", "version": _API_VERSION},
        "security": [{"apiKey": []}] if has_api_key else [],
        "paths": {
            "/tokenize": post("tokenize", "Encode a prompt or a chat", tokenize, tokens),
            "/detokenize": post("detokenize", "Decode ids", detokenize, text),
            "/tokenizer_info": {"get": info},
            "/v1/models": {"get": operation("models", "The served models", models, "401")},
            "/metrics": {"get": operation("metrics", "Prometheus metrics", plain_text, "401")},
            "/health": {"get": operation("health", "Whether it is up", {}, "", security=[])},
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json(schema: Object) -> Object:
    return {"content": {"application/json": {"schema": schema}}}
