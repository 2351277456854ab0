"""Encodes blocks of conversations: the ids and the assistant mask of `encode_chat`."""

import hashlib
import inspect
import json
from typing import Any

import msgspec
import numpy as np

from isotok.api.tokenizer import Tokenizer
from isotok.corpus.chat_records import Conversation, conversation_in
from isotok.corpus.encoded import Encoded, EncoderOptions, hashes_of, kept_values, narrowed
from isotok.corpus.records import Block, Fault, Fragment, without_nulls
from isotok.corpus.rows import Rows


class ConversationEncoder:
    def __init__(self, tokenizer: Tokenizer, options: EncoderOptions) -> None:
        model: Any = tokenizer
        if not getattr(model, "chat_templates", None):
            raise ValueError("--chat needs a model with a chat template, and this one has none")
        self.tokenizer, self.options, self.chat = model, options, model.chat()
        # A record may set the template's variables, but not the template or its guard.
        calls = self.chat.request, self.chat.tokenize
        self.reserved = {name for call in calls for name in inspect.signature(call).parameters}

    def __reduce__(self) -> tuple[Any, ...]:
        return ConversationEncoder, (self.tokenizer, self.options)

    def fingerprint(self) -> str:
        """A hash of what decides a conversation's ids, beside the tokenizer's own."""
        model = self.tokenizer
        settings = model.chat_templates, model.special_tokens_map, model.chat_control_tokens
        text = json.dumps(settings, sort_keys=True, default=sorted)
        return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"

    def find_seam(self, text: str, at: int) -> None:
        """Plain text has no conversations."""

    def encode(self, block: Block | Fragment, seed: int) -> Encoded:
        assert not isinstance(block, Fragment)
        reading = self.options.reading
        ids, masks, kept, good, faults = [], [], [], [], []
        for item in block.records():
            if isinstance(item, Fault):
                faults.append(item)
                continue
            line, record = item
            try:
                conversation = conversation_in(record, reading.field)
                values = kept_values(record, reading.keep) if reading.keep else []
                packed, mask = self._encode(conversation)
            except (ValueError, TypeError, RecursionError) as error:
                faults.append(Fault(line, str(error).encode(errors="backslashreplace").decode()))
            else:
                ids.append(packed)
                masks.append(mask)
                kept.append(values)
                good.append(conversation)
        rows = Rows(
            narrowed(np.frombuffer(b"".join(ids), np.uint32), self.options.dtype),
            np.fromiter(map(len, masks), np.int64),
            np.frombuffer(b"".join(masks), np.uint8),
            kept if reading.keep else None,
        )
        hashes = hashes_of(map(_content, good)) if self.options.needs_hashes else None
        return Encoded(rows, sum(map(_text_bytes, good)), block.count_lines(), faults, hashes)

    def _encode(self, conversation: Conversation) -> tuple[bytes, bytes]:
        messages, tools, variables = conversation
        if variables and (names := self.reserved.intersection(variables)):
            raise ValueError(f"chat_template_kwargs cannot set {min(names)}")
        ids, mask = self.chat.encode_packed(messages, tools, **variables)
        if 1 not in mask:
            raise ValueError("the conversation has no assistant token to train on")
        if self.options.pack and len(mask) > self.options.pack:
            limit = f"--pack allows {self.options.pack:,}"
            raise ValueError(f"the conversation has {len(mask):,} tokens, and {limit}")
        return ids, mask


def _content(conversation: Conversation) -> bytes:
    """The same whichever format it came in."""
    return msgspec.json.encode(without_nulls(list(conversation)), enc_hook=str, order="sorted")


def _text_bytes(conversation: Conversation) -> int:
    """Of the messages' contents."""
    size = 0
    for message in conversation.messages:
        content = message.get("content") if type(message) is dict else None
        if type(content) is list:
            content = "".join(str(part.get("text", "")) for part in content if type(part) is dict)
        if type(content) is str:
            size += len(content) if content.isascii() else len(content.encode(errors="replace"))
    return size
