"""The errors of chats. All are ValueErrors."""

import jinja2


class ChatTemplateError(jinja2.TemplateError, ValueError):
    """A template refused a conversation, failed on it, or does not compile."""


class BudgetError(ChatTemplateError):
    """A render passed its limit of work or of text."""


class RequestError(ValueError):
    """A fault in a request's body. `param` is the field's path, such as `messages[2].content`."""

    def __init__(self, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.param = param
