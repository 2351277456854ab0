"""The functions of SGLang that the plugin wraps."""

from collections.abc import Callable
from typing import Any

from isotok.integrations.engines import guard
from isotok.integrations.engines.features import Feature
from isotok.integrations.engines.labels import LabelCache, labels_of

Call = Callable[[], Any]

_CHAT = "srt.entrypoints.openai.serving_chat"
_logprobs = Feature("sglang", "the strings of logprobs")
# A process serves one model, and the Responses API makes its logprobs without the tokenizer.
_served: list[LabelCache] = []


def install(guards: bool) -> None:
    prefills = Feature("sglang", "the text of a message that is continued")

    @prefills.wraps(_CHAT, "OpenAIServingChat._handle_last_assistant_message")
    def prefill(call: Call, self: Any, request: Any) -> Any:
        """SGLang takes that text out of the chat, and encodes it by itself."""
        messages, text = call()
        tokenizer = self.tokenizer_manager.tokenizer
        switch = (request.chat_template_kwargs or {}).get(guard.SWITCH)
        if text and guard.is_wanted(tokenizer, switch, guards):
            text = guard.guarded_text(tokenizer, text)
        return messages, text

    for feature in _logprobs, prefills:
        feature.install()


@_logprobs.wraps("srt.managers.tokenizer_manager", "TokenizerManager.detokenize_logprob_tokens")
def _triples(
    call: Call, self: Any, token_logprobs_val: Any, token_logprobs_idx: Any, decode_to_text: bool
) -> Any:
    labels = labels_of(self.tokenizer) if decode_to_text else None
    if labels is None:
        return call()
    _served[:] = [labels]
    texts = labels.of(token_logprobs_idx)
    return list(zip(token_logprobs_val, token_logprobs_idx, texts, strict=False))


@_logprobs.wraps(_CHAT, "OpenAIServingChat._build_token_logprobs_from_raw")
@_logprobs.wraps("srt.entrypoints.openai.serving_responses", "_build_output_text_logprobs")
def _entries(call: Call) -> Any:
    entries = call()
    for labels in _served:
        for entry in entries:
            labels.mend_bytes([entry, *entry.top_logprobs])
    return entries
