"""Refusals, in the shape that OpenAI's and vLLM's clients read."""

import json

_LONGEST_MESSAGE = 1000
_TYPES = {
    401: "AuthenticationError",
    404: "NotFoundError",
    405: "MethodNotAllowedError",
    413: "RequestTooLargeError",
    500: "InternalServerError",
}


class RequestError(Exception):
    """`param` is the field of the request that is at fault, such as `messages[2].content`."""

    def __init__(self, message: str, param: str | None = None, status: int = 400) -> None:
        super().__init__(message)
        self.param = param
        self.status = status

    def to_json(self) -> bytes:
        error = {
            "message": str(self)[:_LONGEST_MESSAGE],
            "type": _TYPES.get(self.status, "BadRequestError"),
            "param": self.param,
            "code": self.status,
        }
        # Written as ASCII, since a template's message may quote a lone surrogate.
        return json.dumps({"error": error}).encode()
