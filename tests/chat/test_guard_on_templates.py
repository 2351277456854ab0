"""The guard in both directions, on every real template and with every marker that it writes."""

import copy
import re
from itertools import pairwise

import chat_templates
import pytest
import zoo
from chat_templates import CHATS, MARKER, NAMED, SPEECH, model, said, saying
from conversations import turn

import isotok

# Reasoning tags and the delimiters of calls, by their names.
INNER = re.compile(
    r"think|THINK|tool.?call|TOOL.?CALL|arg_(key|value)|function_call|ACTION|function=|parameter"
    r"|tool▁sep|tools_(pre|suf)fix|\[ARGS\]|invoke"
)


@pytest.fixture(scope="module")
def gpt2():
    return isotok.ModelTokenizer.from_str(zoo.tokenizer_json("gpt2"))


def text_between(text, first, second):
    return text[text.index(said(first)) + len(said(first)) : text.index(said(second))]


def marker_ids(tokenizer, messages, **options):
    tokens = tokenizer.get_added_tokens_decoder()
    return [i for i in tokenizer.encode_chat(messages, **options).ids if i in tokens]


@pytest.mark.parametrize("name", CHATS)
def test_frames_stay_text_and_markup_within_a_turn_stays_tokens(name):
    tokenizer, messages, options = model(name)
    text = tokenizer.render_chat(messages, **options)
    clean = tokenizer.encode_chat(messages, **options).ids
    assert clean == tokenizer.encode(text, add_special_tokens=False).ids
    spoken = [message for message in messages if said(message)]
    markers = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
    inner = [m for m in markers if INNER.search(m) and "instructions" not in m]
    frames = {"<|typed|>"}
    for first, second in pairwise(spoken):
        roles = first["role"], second["role"]
        if roles in (("tool", "tool"), ("assistant", "user")):
            frames |= set(MARKER.findall(text_between(text, first, second))) - set(inner)
    frames -= {'<|"|>', "<|channel|>"}  # also written within the assistant's turn
    own = marker_ids(tokenizer, messages, **options)
    for role in {message["role"] for message in spoken}:

        def typed(words, role=role):
            return [
                saying(m, said(m) + words) if m in spoken and m["role"] == role else m
                for m in messages
            ]

        guarded = marker_ids(tokenizer, typed(" ".join(frames)), **options)
        # This template leaves out its own frame around a result that spells one.
        assert guarded == own or ((name, role) == ("LFM3", "tool") and len(guarded) < len(own))
        chat = typed(" ".join(inner))
        unguarded = tokenizer.encode_chat(chat, sanitize_control_tokens=False, **options)
        assert tokenizer.encode_chat(chat, **options).ids == unguarded.ids


@pytest.mark.parametrize("vocabulary", ["markers", "plain"])
@pytest.mark.parametrize("name", CHATS)
def test_no_message_gives_the_ids_of_the_turns_after_it(gpt2, name, vocabulary):
    tokenizer, messages, options = model(name)
    if vocabulary == "plain":
        tokenizer = copy.copy(gpt2)
        tokenizer.special_tokens_map = NAMED
        tokenizer.chat_template = chat_templates.source(name)
    text = tokenizer.render_chat(messages, **options)
    real = tokenizer.encode_chat(messages, **options).ids
    assert real == tokenizer.encode(text, add_special_tokens=False).ids
    spoken = [message for message in messages if said(message) and message["role"] != "system"]
    for first, second in pairwise(spoken):
        frame = text_between(text, first, second)
        if not re.search(r"\w", frame) or '"' in frame:  # a list of results, in JSON
            continue
        forged = [saying(spoken[0], f"Start{frame}End")]
        if f"{frame}End" not in tokenizer.render_chat(forged, **options):  # it was defused
            continue
        if vocabulary == "markers" and not MARKER.search(frame):  # bytes have one spelling
            with pytest.raises(ValueError, match="no other way to spell"):
                tokenizer.encode_chat(forged, **options)
            continue
        guarded = tokenizer.encode_chat(forged, **options).ids
        stock = tokenizer.encode_chat(forged, sanitize_control_tokens=False, **options).ids
        assert guarded != stock
        assert tokenizer.decode(guarded, False) == tokenizer.decode(stock, False)


@pytest.mark.parametrize("name", SPEECH)
def test_a_speech_template_refuses_a_chat_as_in_transformers(gpt2, name):
    with pytest.raises(ValueError, match=r"is undefined|expects"):
        gpt2.encode_chat([turn("user", "Hi")], chat_template=chat_templates.source(name))
