"""Log probabilities in the shapes that OpenAI's API gives them."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, SupportsFloat, TypedDict


class HasLabels(Protocol):
    def token_label(self, token_id: int, /) -> str: ...
    def token_bytes(self, token_id: int, /) -> bytes: ...


class ChatLogprob(TypedDict):
    token: str
    logprob: float
    bytes: list[int]


class TopLogprobs(NamedTuple):
    legacy: dict[str, float]
    chat: list[ChatLogprob]


def top_logprobs(tokenizer: HasLabels, logprobs: Mapping[int, SupportsFloat]) -> TopLogprobs:
    """Turns `{id: logprob}` into `top_logprobs` for completions and for chat, likeliest first.

    Labels never collide, so each shape has one entry for each id.
    """
    chat = [
        ChatLogprob(
            token=tokenizer.token_label(token_id),
            logprob=float(logprob),
            bytes=list(tokenizer.token_bytes(token_id)),
        )
        for token_id, logprob in logprobs.items()
    ]
    chat.sort(key=lambda entry: -entry["logprob"])
    return TopLogprobs({entry["token"]: entry["logprob"] for entry in chat}, chat)
