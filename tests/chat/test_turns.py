"""Masks, spans, trimming and extending, on every real template and on small ones."""

import re
from itertools import chain, compress
from unittest import mock

import chat_templates
import pytest
from chat_templates import CHATS, FIRST, LAST, SYSTEM, model, said, saying, tool_use
from conversations import turn
from folders import small_model, zoo_model

import isotok
from isotok.chat.conversation import Chat

TAG = re.compile(r"(\{%-?\s*)(end)?generation(\s*-?%\})")
TAGGED = [name for name in CHATS if TAG.search(chat_templates.source(name))]


def without_tags(source):
    return TAG.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true") + tag[3], source)


def marked_texts(tokenizer, messages, **options):
    encoding, mask = tokenizer.encode_chat(messages, return_assistant_tokens_mask=True, **options)
    runs = re.finditer(b"\1+", bytes(mask))
    return [tokenizer.decode(encoding.ids[slice(*run.span())], False) for run in runs]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return isotok.load(small_model(tmp_path_factory.mktemp("model"), eos_token="<|end|>"))


@pytest.mark.parametrize("name", CHATS)
def test_the_mask_is_what_the_model_would_generate(name):
    tokenizer, messages, options = model(name)
    options = options | {"chat_template": without_tags(tokenizer.chat_template)}
    text = tokenizer.render_chat(messages, **options)
    marked = marked_texts(tokenizer, messages, **options)
    assert len(marked) == sum(message["role"] == "assistant" for message in messages)
    for word in set(re.findall(r"(?:Answered|Mused|Town|Asked|Sunny)\d|Behave", text)):
        assert (word in "".join(marked)) == word.startswith(("Answered", "Mused", "Town")), word
    # The first reply ends with a marker, and the prompt of the last is not in the mask.
    assert chat_templates.MARKER.search(marked[0].partition("Answered1")[2]) or "rwkv" in name
    assert "user" not in marked[0].lower().partition("answered1")[2] or "GLM" in name
    prompt = tokenizer.render_chat(messages[:-1], add_generation_prompt=True, **options)
    if text.startswith(prompt):
        assert text[len(prompt) :].lstrip("\n").startswith(marked[-1].lstrip("\n"))


@pytest.mark.parametrize("name", TAGGED)
def test_the_mask_agrees_with_the_templates_own(name):
    """Those mark the line break after a turn too, and some mark the generation prompt."""
    tokenizer, messages, options = model(name)
    tagged = marked_texts(tokenizer, messages, **options)
    found = marked_texts(
        tokenizer, messages, chat_template=without_tags(tokenizer.chat_template), **options
    )
    prompted = tokenizer.render_chat(messages[:2], add_generation_prompt=True, **options)
    for ours, theirs in zip(found, tagged, strict=True):
        assert theirs.rstrip().endswith(ours)
        assert theirs.rstrip().removesuffix(ours) in prompted.partition("Asked1")[2]


@pytest.mark.parametrize("name", CHATS)
def test_each_span_has_its_message_and_no_other(name):
    tokenizer, messages, options = model(name)
    ids = tokenizer.encode_chat(messages, **options).ids
    spans = tokenizer.message_spans(messages, **options)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(spans[i][1] == spans[i + 1][0] for i in range(1, len(spans) - 1))
    for message, (start, end) in zip(messages, spans, strict=True):
        words = re.findall(r"(?:Answered|Asked|Sunny)\d|Behave", tokenizer.decode(ids[start:end]))
        assert words == [said(message)] * bool(said(message))


@pytest.mark.parametrize("name", CHATS)
def test_fitting_drops_as_few_turns_as_it_must(name):
    tokenizer, messages, options = model(name)
    system = [message for message in messages if message["role"] == "system"]
    chat = system + messages[len(system) :] * 2
    starts = [index for index, message in enumerate(chat) if message["role"] == "user"]
    tails = [system + chat[start:] for start in starts]
    if chat[-2]["role"] == "tool":
        tails.append([*system, chat[starts[-1]], chat[-1]])
    for longer, shorter in zip(tails, [*tails[1:], None], strict=True):
        length = len(tokenizer.encode_chat(longer, **options))
        assert tokenizer.fit_chat(chat, length, **options) == longer
        if shorter:
            assert tokenizer.fit_chat(chat, length - 1, **options) == shorter
    with pytest.raises(ValueError, match=f"take {length:,} tokens"):
        tokenizer.fit_chat(chat, length - 1, **options)


@pytest.mark.parametrize("name", CHATS)
def test_extending_gives_the_rest_of_the_whole_chat(name):
    tokenizer, messages, options = model(name)
    options = options | {"chat_template": without_tags(tokenizer.chat_template)}
    for index, message in enumerate(messages[:-1]):
        if message["role"] != "assistant":
            continue
        stop = next(
            i for i in range(index + 1, len(messages)) if messages[i]["role"] == "assistant"
        )
        old, new = messages[: index + 1], messages[index + 1 : stop]
        new = [saying(each, "<|typed|>") for each in new]
        prompted = options | {"add_generation_prompt": True}
        whole, mask = tokenizer.encode_chat(
            old + new, return_assistant_tokens_mask=True, **prompted
        )
        ids, end = whole.ids, bytes(mask).rindex(1) + 1
        assert tokenizer.token_to_id("<|typed|>") not in ids
        assert tokenizer.extend_chat([7, *ids[:end]], old, new, **prompted) == [7, *ids]
        if said(message):  # cut off after its last word
            cut = bytes(min(i, 255) for i in ids).index(b"Answered1") + len("Answered1")
            assert tokenizer.extend_chat(ids[:cut], old, new, **prompted) == ids


def test_spans_and_masks_follow_truncation_and_padding(small):
    chat = [turn("user", "ab"), turn("assistant", "cd")]
    assert small.message_spans(chat) == [(0, 10), (10, 25)]
    left = {"truncation": {"max_length": 6, "direction": "left"}}
    padded = {"padding": {"length": 8, "direction": "left"}, **left}
    assert small.message_spans(chat, **padded) == [(2, 2), (2, 8)]
    encoding, mask = small.encode_chat(chat, return_assistant_tokens_mask=True, **padded)
    assert (encoding.ids[2:6], mask) == ([*b"t\ncd"], [0, 0, 0, 0, 1, 1, 1, 0])


def test_a_mask_of_an_open_message_runs_to_the_end(small):
    chat = [turn("user", "a"), turn("assistant", "b ")]
    assert marked_texts(small, chat, continue_final_message=True) == ["b "]


@pytest.mark.parametrize(
    "source",
    [
        "{% for i in range(messages | length) %}TURN(messages[i]){% endfor %}",
        "{% macro all(ms) %}{% for m in ms %}TURN(m){% endfor %}{% endmacro %}{{ all(messages) }}",
        "{% for m in messages[:-1] %}TURN(m){% endfor %}TURN(messages[-1])",
        "{% set ns = namespace(s='') %}{% for m in messages %}"
        "{% set ns.s = ns.s ~ '<|start|>%s\\n%s<|end|>' % (m.role, m.content) %}"
        "{% endfor %}{{ ns.s | trim }}",
        "{% set ns = namespace(all=[]) %}{% for m in messages %}"
        "{% set ns.all = ns.all + [{'role': m.role, 'content': m.content}] %}{% endfor %}"
        "{% for m in ns.all %}TURN(m){% endfor %}",
    ],
    ids=["indexes", "macro", "last apart", "one string", "copies"],
)
def test_other_ways_to_walk_the_messages(small, source):
    source = re.sub(r"TURN\((.+?)\)", r"<|start|>{{ \1.role }}\n{{ \1.content }}<|end|>", source)
    source += "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
    chat = [
        turn("user", "a<|end|>"),
        turn("assistant", "b"),
        turn("user", "c"),
        turn("assistant", "d"),
    ]
    assert marked_texts(small, chat, chat_template=source) == ["b<|end|>", "d<|end|>"]
    assert small.message_spans(chat, chat_template=source) == [
        (0, 15),
        (15, 28),
        (28, 36),
        (36, 49),
    ]


def test_a_switch_in_a_message_changes_the_generation_prompt():
    tokenizer, _, _ = model("HuggingFaceTB-SmolLM3-3B")
    chat = [turn("system", "/no_think"), turn("user", "a"), turn("assistant", "b")]
    assert "</think>\nb" in tokenizer.render_chat(chat)
    assert marked_texts(tokenizer, chat) == ["b<|im_end|>"]


def test_fitting_takes_a_handful_of_renders_and_keeps_a_late_result_with_its_call(small):
    chat = [SYSTEM, *FIRST * 500]
    with mock.patch.object(Chat, "tokenize", autospec=True, side_effect=Chat.tokenize) as renders:
        kept = small.fit_chat(chat, 3000)
    assert renders.call_count <= 3
    assert len(small.encode_chat(kept)) <= 3000 < len(small.encode_chat(kept + FIRST))
    assert kept[0] is SYSTEM
    call, result = tool_use(1)
    late = [*FIRST, FIRST[0], call, *FIRST[::-1], result, LAST]
    assert small.fit_chat(late, len(small.encode_chat(late)) - 1) == late[2:]
    assert small.fit_chat(late, len(small.encode_chat(late[2:])) - 1) == [FIRST[0], LAST]


@pytest.mark.parametrize("has_ids", [True, False])
def test_fitting_an_agents_run_keeps_its_task_and_its_latest_steps(small, has_ids):
    steps = [tool_use(1 + number % 3) for number in range(60)]
    if not has_ids:  # the calls are in the replies' text
        steps[1:] = [[turn("assistant", f"call {n}"), turn("tool", "done")] for n in range(59)]
    task = turn("user", "Fix it")
    chat = [SYSTEM, *FIRST, task, *chain(*steps)]
    for first in (0, 1, 30, 59):
        kept = [SYSTEM, task, *chain(*steps[first:])]
        length = len(small.encode_chat(kept))
        with mock.patch.object(Chat, "tokenize", autospec=True, side_effect=Chat.tokenize) as calls:
            assert small.fit_chat(chat, length) == small.fit_chat(chat, length + 9) == kept
        assert calls.call_count <= 2 * 3
    with pytest.raises(ValueError, match=f"last turn alone take {length} tokens"):
        small.fit_chat(chat, length - 1)


def test_extending_keeps_sampled_ids_and_closes_a_turn_once(small):
    old, new = [turn("user", "a"), turn("assistant", "hello")], [turn("user", "b")]
    start, end = small.token_to_id("<|start|>"), small.eos_token_id
    rest = [10, start, *b"user\nb", end, 10]
    for sampled, added in (
        ([*b"hello", end], rest),
        ([*b"hello", end, 10], rest[1:]),
        ([*b"hel"], [end, *rest]),
        ([*b"hello<|end|>"], [end, *rest]),
    ):
        assert small.extend_chat(sampled, old, new) == sampled + added
    with pytest.raises(ValueError, match="must be the assistant's"):
        small.extend_chat([1], old[:1], new)


def test_extending_minds_only_what_the_new_messages_lose():
    """Mistral Nemo writes the system prompt only if the last message is the user's."""
    tokenizer, _, _ = model("mistralai-Mistral-Nemo-Instruct-2407")
    call, result = tool_use(1)
    call["tool_calls"][0]["function"]["arguments"] = '{"sampled": '
    extended = tokenizer.extend_chat(
        [7, tokenizer.eos_token_id], [SYSTEM, FIRST[0], call], [result]
    )
    assert tokenizer.decode(extended[1:], False) == (
        '<eos>[TOOL_RESULTS]{"content": Sunny0, "call_id": "call00000"}[/TOOL_RESULTS]'
    )
    phi, _, _ = model("microsoft-Phi-3.5-mini-instruct")
    with pytest.raises(ValueError, match=r"passes over messages\[2\]"):
        phi.extend_chat([7], FIRST, [result])


def test_another_stop_token_than_the_templates_ends_a_turn():
    tokenizer, _, _ = model("openai-gpt-oss-120b")
    sampled = tokenizer.encode_chat(FIRST).ids
    extended = tokenizer.extend_chat(sampled, FIRST, [turn("user", "b")])
    assert tokenizer.decode(extended, False).endswith("<|return|><|start|>user<|message|>b<|end|>")


def test_a_batch_is_each_chat_padded_together(small):
    chats = [[turn("user", "a"), turn("assistant", text)] for text in ("b", "bcd")]
    assert [each.ids for each in small.encode_chat_batch(iter(chats))] == [
        small.encode_chat(chat).ids for chat in chats
    ]
    batch = small.encode_chat_batch(chats, padding={"pad_id": 9}, return_assistant_tokens_mask=True)
    assert [(encoding.ids[-3:], mask[-5:]) for encoding, mask in batch] == [
        ([10, 9, 9], [1, 1, 0, 0, 0]),
        ([100, small.eos_token_id, 10], [1, 1, 1, 1, 0]),
    ]
    assert len({len(each) for each in small.encode_chat_batch(chats, padding={})}) == 1
    with pytest.raises(ValueError, match=r"conversations\[1\]: .*no messages"):
        small.encode_chat_batch([chats[0], []])


def test_a_header_that_swallows_spaces_stays_out_of_the_mask(tmp_path):
    tokenizer = isotok.load(zoo_model(tmp_path, "phi3"))
    chat = [turn("user", "Hi"), turn("assistant", " Hello")]
    encoding, mask = tokenizer.encode_chat(chat, return_assistant_tokens_mask=True)
    assert list(compress(encoding.tokens, mask)) == ["▁Hello", "<|end|>\n"]


@pytest.mark.parametrize("name", ["MiniMax-M2", "unsloth-Apriel-1.5", "llama-cpp-rwkv-world"])
def test_extending_where_the_closer_is_plain_text(tmp_path, name):
    tokenizer = isotok.load(zoo_model(tmp_path, "smollm2"))
    options = {"chat_template": chat_templates.source(name), "add_generation_prompt": True}
    old, new = [turn("user", "Hi"), turn("assistant", "Hello")], [turn("user", "More")]
    text = tokenizer.render_chat(old + new, **options)
    content_end = text.index("Hello") + len("Hello")
    _, end = tokenizer.chat().assistant_spans(old + new, **options)[0]
    for stop in (content_end, end, end + text.startswith("\n", end)):
        sampled = tokenizer.encode(text[:stop]).ids
        assert tokenizer.decode(tokenizer.extend_chat(sampled, old, new, **options), False) == text
