import asyncio
import json
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import (
    ADDED,
    BERT,
    FAILED,
    FILES,
    ROBERTA,
    agree,
    configured,
    fields,
    load,
    names,
    paddings,
    template,
    texts,
    truncations,
    word_lists,
)

import isotok

batches = st.lists(texts | st.tuples(texts, texts), max_size=4)
# The engine stops early only in a text of some thousand characters.
long_texts = st.builds(lambda a, b, n: a + (b + " ab") * n + a, texts, texts, st.integers(900, 903))
# It cannot stop at a space that an added token might take.
PLAIN_ADDED = ADDED[:1]


def rows(flat):
    ids, starts = flat
    assert (ids.dtype, starts.dtype, starts[0], starts[-1]) == (np.uint32, np.int64, 0, len(ids))
    return [ids[a:b].tolist() for a, b in pairwise(starts)]


def batch_ids(tok, batch, **options):
    if isinstance(tok, isotok.Tokenizer):
        return rows(tok.encode_batch_flat(batch, **options))
    return [encoding.ids for encoding in tok.encode_batch(batch, **options)]


def main_window(result):
    return fields(result, depth=0)


@settings(max_examples=100)
@given(configured(), batches, st.booleans())
def test_batches(twins, batch, add):
    agree(twins, lambda tok: tok.encode_batch(batch, add_special_tokens=add))
    agree(twins, lambda tok: tok.encode_batch_fast(batch, add_special_tokens=add))
    agree(twins, lambda tok: batch_ids(tok, batch, add_special_tokens=add))


@settings(max_examples=100)
@given(configured(), st.lists(word_lists | st.tuples(word_lists, word_lists), max_size=3))
def test_batches_of_words(twins, batch):
    agree(twins, lambda tok: tok.encode_batch(batch, is_pretokenized=True))
    agree(twins, lambda tok: batch_ids(tok, batch, is_pretokenized=True))


@settings(max_examples=100)
@given(configured(), st.lists(texts, min_size=1, max_size=3), st.booleans())
def test_flat_texts_and_counts(twins, batch, add):
    agree(twins, lambda tok: batch_ids(tok, batch, add_special_tokens=add))

    def count(tok):
        if isinstance(tok, isotok.Tokenizer):
            return tok.count(batch[0], add)
        return len(tok.encode(batch[0], add_special_tokens=add))

    agree(twins, count)


@settings(max_examples=100)
@given(names, st.none() | truncations, st.none() | paddings, st.booleans(), batches)
def test_keywords_of_one_call_act_as_the_settings_do(name, truncation, padding, as_text, batch):
    reference, ours = load(name, post_processor=BERT)
    ours.enable_truncation(3)
    ours.enable_padding(length=30)
    ours.encode_special_tokens = not as_text
    before = ours.to_str()

    def encode(tok):
        if tok is ours:
            keywords = {"truncation": truncation or False, "padding": padding or False}
            return tok.encode_batch(batch, encode_special_tokens=as_text, **keywords)
        if truncation:
            tok.enable_truncation(**truncation)
        if padding:
            tok.enable_padding(**padding)
        tok.encode_special_tokens = as_text
        return tok.encode_batch(batch)

    agree((reference, ours), encode)
    assert ours.to_str() == before


def test_truncation_as_a_number_or_false():
    tok = load()[1]
    options = (2, 0, False, 1, None, np.array(2))
    lengths = [len(tok.encode("a a a", truncation=option)) for option in options]
    assert lengths == [2, 0, 3, 1, 3, 2]
    for keywords in ({"truncation": True}, {"truncation": [1]}, {"padding": True}):
        with pytest.raises(TypeError, match="must be a"):
            tok.encode("a", **keywords)
    with pytest.raises(TypeError, match="max_len"):
        tok.encode("a", truncation={"max_len": 3})


@settings(max_examples=80)
@given(
    names,
    st.sampled_from([None, ROBERTA, template("x A", "B x A")]),
    truncations,
    long_texts | texts,
    st.none() | long_texts | texts,
)
def test_early_stops(name, processor, truncation, text, pair):
    reference, ours = load(name, post_processor=processor, added_tokens=PLAIN_ADDED)

    def encode(tok):
        if tok is ours:
            single = tok.encode(text, pair, truncation=truncation)
            item = text if pair is None else (text, pair)
            batch = tok.encode_batch([item, item], truncation=truncation)
            assert batch[1].offsets == single.offsets
            assert main_window(batch[0]) == main_window(single)
            return single
        return post_processed(tok, text, pair, truncation)

    agree((reference, ours), encode, view=main_window)


@pytest.mark.parametrize("name", FILES)
def test_the_small_tokenizers_do_stop_early(name):
    pipeline = load(name, added_tokens=PLAIN_ADDED)[1]._state.assembly.pipeline
    assert pipeline.encode_edge(" ab" * 900, 0, 0, 17, False)[1] < 500


def post_processed(reference, text, pair, truncation):
    """The reference would build every pair of overflow windows, so it gets only the ends."""
    processor, reference.post_processor = reference.post_processor, None
    parts = [reference.encode(each) for each in (text, pair) if each is not None]
    lengths = [len(part) for part in parts]
    for part, length in zip(parts, lengths, strict=True):
        part.truncate(20 + (length > min(lengths)), direction=truncation["direction"])
    reference.post_processor = processor
    reference.enable_truncation(**truncation)
    state = [json.loads(part.__getstate__()) | {"overflowing": []} for part in parts]
    for type_id, (part, data) in enumerate(zip(parts, state, strict=True)):
        part.__setstate__(json.dumps(data | {"type_ids": [type_id] * len(part)}).encode())
    if truncation["max_length"] < reference.num_special_tokens_to_add(pair is not None):
        return reference.encode(text, pair)  # such a limit is ignored
    return reference.post_process(*parts)


@pytest.mark.parametrize("direction", ["right", "left"])
@pytest.mark.parametrize("name", ["roberta", "bert-uncased", "t5", "llama2"])
def test_early_stops_and_their_overflow_on_real_text(name, direction):
    source = zoo.tokenizer_json(name)
    twins = tokenizers.Tokenizer.from_str(source), isotok.Tokenizer.from_str(source)
    agree(twins, lambda tok: tok.enable_truncation(200, stride=20, direction=direction))
    for language in ("english", "multilingual"):
        text = " ".join(zoo.documents(language))[:9000]
        assert len(agree(twins, lambda tok, text=text: tok.encode(text))["overflowing"]) > 4


def test_truncation_does_not_read_the_far_end():
    model = {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "absent"}
    tok = load("wordpiece", model=model, added_tokens=PLAIN_ADDED)[1]
    text = "a " * 10_000 + "unknown"
    encoding = tok.encode(text, truncation=3)
    assert (encoding.offsets, encoding.tokens) == ([(0, 1), (2, 3), (4, 5)], ["a"] * 3)
    assert tok.encode_batch([text, ("a", text)], truncation=3)[1].word_ids == [0, 0, 1]
    with pytest.raises(ValueError):
        tok.encode(text)


def test_dropout_gives_fields_that_belong_together():
    tok = load(model=FILES["bpe"]["model"] | {"dropout": 0.5})[1]
    text = " ab" * 20
    encodings = [tok.encode(text, text), *tok.encode_batch([text, (text, text), text])]
    encodings += tok.encode_batch([([text, text], [text])], is_pretokenized=True)
    assert len({tuple(encoding.ids) for encoding in encodings}) == len(encodings)
    for encoding in encodings:
        pieces = [text[start:end].replace(" ", "Ġ") for start, end in encoding.offsets]
        assert pieces == encoding.tokens == list(map(tok.id_to_token, encoding.ids))


class Text(str):
    def __str__(self):
        return "other"


@pytest.mark.parametrize("is_pretokenized", [False, True])
@pytest.mark.parametrize(
    "item",
    ["a", Text("ab"), None, 3, b"a", [], ["a"], ["a", "b"], ("a", "b", "c"), ["a", 1], [["a"], []]],
)
def test_kinds_of_input(item, is_pretokenized):
    twins = load()
    agree(twins, lambda tok: tok.encode(item, is_pretokenized=is_pretokenized))
    agree(twins, lambda tok: tok.encode_batch([item, item], is_pretokenized))
    agree(twins, lambda tok: batch_ids(tok, (item,), is_pretokenized=is_pretokenized))


def test_numpy_arrays_of_strings():
    tok, words = load()[1], ["ab", "a"]
    for array in (np.array(words), np.array(words, object)):
        assert fields(tok.encode_batch(array)) == fields(tok.encode_batch(words))
        assert tok.encode(array, is_pretokenized=True).ids == tok.encode(words, None, True).ids


def test_one_text_is_not_a_batch():
    for call in (load()[1].encode_batch, load()[1].encode_batch_flat):
        with pytest.raises(TypeError, match="not a str"):
            call("ab")


@pytest.mark.parametrize("truncation", [None, 2])
def test_a_lone_surrogate_is_named(truncation):
    tok, text = load()[1], "a " * 5000 + "\ud83d"
    for call in (tok.encode, tok.count, lambda t, **k: tok.encode_batch(["a", t], **k)):
        with pytest.raises(ValueError, match=r"(?i)d83d.*10000"):
            call(text, truncation=truncation)


def test_encode_ordinary_matches_and_adds_nothing():
    ours = load(post_processor=BERT)[1]
    ours.enable_truncation(3)
    assert ours.encode_ordinary("<s>  c ab") == load(added_tokens=[])[0].encode("<s>  c ab").ids


def test_async_calls():
    async def calls(tok):
        batch = ["é ab <m>", ("a", " é b")]
        return [
            await tok.async_encode(*batch[1]),
            await tok.async_encode(["é a", "b"], is_pretokenized=True),
            await tok.async_encode_batch(batch),
            await tok.async_encode_batch_fast(batch),
            await tok.async_decode_batch([[0, 14], [17]]),
        ]

    assert agree(load(post_processor=ROBERTA), lambda tok: asyncio.run(calls(tok))) != FAILED


@pytest.mark.parametrize("kind", ["string", "large_string"])
@pytest.mark.parametrize("options", [{}, {"truncation": 4, "padding": {"direction": "left"}}])
def test_arrow_arrays(kind, options):
    pa = pytest.importorskip("pyarrow")
    tok, batch = load(post_processor=BERT)[1], ["c", "ab é a b", "", "<s>a", "b"]
    array = pa.array(batch, kind)
    for column, expected in [
        (array, batch),
        (array[1:4], batch[1:4]),
        (array[:0], []),
        (pa.array([""], kind), [""]),
        (pa.chunked_array([array[:2], array[:0], array[2:]]), batch),
    ]:
        wanted = [encoding.ids for encoding in tok.encode_batch(expected, **options)]
        assert rows(tok.encode_batch_flat(column, **options)) == wanted
    with pytest.raises(ValueError, match="row 6 of the Arrow array is null"):
        tok.encode_batch_flat(pa.chunked_array([array, pa.array(["a", None], kind)]))
    with pytest.raises(TypeError, match="not int64"):
        tok.encode_batch_flat(pa.array([1]))
