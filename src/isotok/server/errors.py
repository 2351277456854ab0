"""Refusals, in the shapes that OpenAI's, vLLM's and Anthropic's clients read."""

import json

_LONGEST_MESSAGE = 1000
# By status: OpenAI's name for the error, and Anthropic's.
_TYPES = {
    400: ("BadRequestError", "invalid_request_error"),
    401: ("AuthenticationError", "authentication_error"),
    403: ("PermissionDeniedError", "permission_error"),
    404: ("NotFoundError", "not_found_error"),
    405: ("MethodNotAllowedError", "invalid_request_error"),
    413: ("RequestTooLargeError", "request_too_large"),
    431: ("RequestTooLargeError", "request_too_large"),
    500: ("InternalServerError", "api_error"),
}


class HttpError(Exception):
    """`param` is the field of the request that is at fault, such as `messages[2].content`.

    The JSON is ASCII, since a template's message may quote a lone surrogate.
    """

    def __init__(self, message: str, param: str | None = None, status: int = 400) -> None:
        super().__init__(message[:_LONGEST_MESSAGE])
        self.param = param
        self.status = status

    def to_json(self) -> bytes:
        kind = _TYPES[self.status][0]
        error = {"message": str(self), "type": kind, "param": self.param, "code": self.status}
        return json.dumps({"error": error}).encode()

    def to_anthropic_json(self) -> bytes:
        error = {"type": _TYPES[self.status][1], "message": str(self)}
        return json.dumps({"type": "error", "error": error}).encode()
