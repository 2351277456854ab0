"""The functions of vLLM that the plugin wraps."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from isotok.integrations.engines.features import Feature
from isotok.integrations.engines.guard import PLACEHOLDERS, SWITCH
from isotok.integrations.engines.labels import labels_of, text_offsets
from isotok.integrations.engines.report import Report

Call = Callable[[], Any]

_logprobs = Feature("vllm", "the strings of logprobs")
_chats = Feature("vllm", "the guard's switch and media placeholders")
# Those of the conversation that this task or thread has parsed last.
_placeholders: ContextVar[list[str] | None] = ContextVar("placeholders", default=None)


def install(report: Report) -> None:
    processes = Feature("vllm", "the log of its inner processes")

    @processes.wraps("v1.engine.core", "EngineCore.__init__")
    @processes.wraps("v1.worker.worker_base", "WorkerBase.__init__")
    def start(call: Call, vllm_config: Any) -> None:
        report.announce(vllm_config.model_config.tokenizer)
        call()

    for feature in _logprobs, _chats, processes:
        feature.install()


def _is_id_placeholder(token: str, token_id: int) -> bool:
    """What `return_tokens_as_token_ids` gives."""
    return token == f"token_id:{token_id}"


@_logprobs.wraps("v1.engine.logprobs", "LogprobsProcessor._decode_rows")
def _rows(call: Call, self: Any, token_ids: Any) -> Any:
    labels = labels_of(self.tokenizer)
    return call() if labels is None else labels.of(token_ids.ravel().tolist())


@_logprobs.wraps(
    "entrypoints.openai.completion.serving", "OpenAIServingCompletion._create_completion_logprobs"
)
def _completion(call: Call, token_ids: Any, tokenizer: Any, initial_text_offset: int) -> Any:
    logprobs, labels = call(), labels_of(tokenizer)
    if labels is not None and token_ids:
        if not _is_id_placeholder(logprobs.tokens[0], token_ids[0]):
            logprobs.tokens = labels.of(token_ids)  # an echo's first is decoded on the spot
        pieces = map(labels.backend.token_bytes, token_ids)
        logprobs.text_offset = text_offsets(pieces, initial_text_offset)
    return logprobs


@_logprobs.wraps(
    "entrypoints.openai.chat_completion.serving", "OpenAIServingChat._create_chat_logprobs"
)
def _chat(call: Call, token_ids: Any, tokenizer: Any) -> Any:
    logprobs, labels = call(), labels_of(tokenizer)
    if labels is None:
        return logprobs
    for entry, token_id in zip(logprobs.content, token_ids, strict=True):
        if _is_id_placeholder(entry.token, token_id):
            for each in entry, *entry.top_logprobs:
                each.bytes = labels.bytes_of(int(each.token.partition(":")[2]))
            continue
        if entry.token != labels[token_id]:  # it had no logprob, and was decoded on the spot
            entry.token, entry.bytes = labels[token_id], labels.bytes_of(token_id)
        labels.mend_bytes([entry, *entry.top_logprobs])
    return logprobs


@_logprobs.wraps("entrypoints.openai.responses.serving", "OpenAIServingResponses._token_bytes")
def _response_bytes(call: Call, self: Any, token_id: int) -> Any:
    labels = labels_of(self.renderer.tokenizer)
    return call() if labels is None else labels.bytes_of(token_id)


@_logprobs.wraps("entrypoints.scale_out.token_in_token_out.serving", "_logprob_token")
def _generated_token(call: Call, token_id: int, tokenizer: Any) -> Any:
    labels = labels_of(tokenizer)
    return call() if labels is None else (labels[token_id], labels.bytes_of(token_id))


@_logprobs.wraps("renderers.online_derenderer", "decode_token_ids")
def _derendered_tokens(call: Call, token_ids: Any, tokenizer: Any) -> Any:
    labels = labels_of(tokenizer)
    return call() if labels is None else [(labels[i], labels.bytes_of(i)) for i in token_ids]


@_logprobs.wraps("renderers.online_derenderer", "_correct_decoded_token")
def _corrected_token(call: Call, token_id: int, tokenizer: Any) -> Any:
    labels = labels_of(tokenizer)
    return call() if labels is None else labels[token_id]


@_logprobs.wraps("renderers.online_derenderer", "_convert_chat_logprobs_to_completion_logprobs")
def _derendered_completion(call: Call, logprobs: Any, initial_text_offset: int) -> Any:
    converted = call()
    if all(entry.bytes is not None for entry in logprobs.content or ()):
        pieces = (bytes(entry.bytes) for entry in logprobs.content or ())
        converted.text_offset = text_offsets(pieces, initial_text_offset)
    return converted


@_chats.wraps("renderers.hf", "parse_chat_messages")
def _parse(call: Call) -> Any:
    _placeholders.set([])
    return call()


@_chats.wraps("renderers.hf", "parse_chat_messages_async")
async def _parse_async(call: Callable[[], Awaitable[Any]]) -> Any:
    _placeholders.set([])
    return await call()


@_chats.wraps("renderers.chat_utils.content_parser", "BaseMultiModalContentParser._add_placeholder")
def _note_placeholder(call: Call, placeholder: str | None) -> None:
    if placeholder and (noted := _placeholders.get()) is not None:
        noted.append(placeholder)
    call()


@_chats.wraps("renderers.params", "ChatParams.get_apply_chat_template_kwargs")
def _template_options(call: Call) -> Any:
    """The template runs on another thread, so the placeholders travel with its options."""
    options = call()
    options.pop(PLACEHOLDERS, None)
    return options | {PLACEHOLDERS: noted} if (noted := _placeholders.get()) else options


@_chats.wraps("renderers.hf", "resolve_chat_template_kwargs")
def _accepted_options(call: Call, chat_template_kwargs: dict[str, Any]) -> Any:
    ours = {SWITCH, PLACEHOLDERS} & chat_template_kwargs.keys()
    return call() | {name: chat_template_kwargs[name] for name in ours}
