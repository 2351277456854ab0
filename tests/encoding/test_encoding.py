import copy
import pickle

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import (
    BERT,
    BYTE_LEVEL,
    FAILED,
    FIELDS,
    ROBERTA,
    agree,
    configured,
    directions,
    fields,
    load,
    texts,
    word_lists,
)

import isotok

EDITS = st.one_of(
    st.tuples(st.just("truncate"), st.integers(0, 8), st.integers(0, 2), directions),
    st.tuples(st.just("pad"), st.integers(0, 14), directions),
    st.tuples(st.just("set_sequence_id"), st.just(0)),
    st.tuples(st.just("merge"), texts, st.booleans()),
    st.tuples(st.just("post_process"), st.none() | texts, st.booleans()),
    st.tuples(st.just("pickle")),
)


def edited(tok, encoding, name, *args):
    if name == "pad":
        encoding.pad(args[0], direction=args[1], pad_id=5, pad_type_id=3, pad_token=" p")
    elif name == "merge":
        return type(encoding).merge([encoding, tok.encode(args[0][:5])], args[1])
    elif name == "post_process":
        return tok.post_process(encoding, None if args[0] is None else tok.encode(args[0]), args[1])
    elif name == "pickle":
        return pickle.loads(pickle.dumps(encoding))
    else:
        getattr(encoding, name)(*args)
    return encoding


def lookups(encoding):
    by_token = ("token_to_sequence", "token_to_chars", "token_to_word")
    by_sequence = ("word_to_tokens", "word_to_chars", "char_to_token", "char_to_word")
    return [getattr(encoding, name)(i) for name in by_token for i in range(len(encoding) + 2)] + [
        getattr(encoding, name)(i, sequence)
        for name in by_sequence
        for i in range(10)
        for sequence in range(3)
    ]


@settings(max_examples=250)
@given(configured(), texts, st.none() | texts, st.booleans())
def test_every_field_of_a_text_or_pair(twins, text, pair, add):
    agree(twins, lambda tok: tok.encode(text, pair, add_special_tokens=add))


@settings(max_examples=150)
@given(configured(), texts, st.none() | texts, st.booleans(), st.sampled_from(FIELDS))
def test_a_field_is_the_same_before_and_after_the_layout_is_built(twins, text, pair, add, name):
    def read_twice(tok):
        encoding = tok.encode(text, pair, add_special_tokens=add)
        first = getattr(encoding, name), encoding.offsets
        return first, encoding.tokens, getattr(copy.copy(encoding), name), encoding.offsets

    agree(twins, read_twice)


@settings(max_examples=150)
@given(configured(), texts, st.none() | texts)
def test_offsets_read_first(twins, text, pair):
    agree(twins, lambda tok: tok.encode(text, pair).offsets)


@settings(max_examples=100)
@given(configured(), word_lists, st.none() | word_lists, st.booleans())
def test_word_lists(twins, words, pair, add):
    agree(twins, lambda tok: tok.encode(words, pair, True, add).offsets)
    agree(twins, lambda tok: tok.encode(words, pair, True, add))


@settings(max_examples=250)
@given(configured(), texts, st.lists(EDITS, min_size=1, max_size=2))
def test_edits(twins, text, edits):
    def edit(tok):
        encoding = tok.encode(text[:8])
        for step in edits:
            encoding = edited(tok, encoding, *step)
        return encoding

    agree(twins, edit, view=lambda encoding: fields(encoding, depth=1))


@settings(max_examples=100)
@given(st.sampled_from([None, BERT, ROBERTA, BYTE_LEVEL]), texts, st.none() | texts, directions)
def test_lookups(processor, text, pair, direction):
    twins = load(post_processor=processor)
    agree(twins, lambda tok: tok.enable_padding(length=9, direction=direction))
    assert agree(twins, lambda tok: tok.encode(text, pair), view=lookups) != FAILED


def test_fields_stay_right_when_the_tokenizer_and_the_input_change():
    reference, ours = load(post_processor=ROBERTA)
    words = ["ab a", "<s>"]
    expected = reference.encode("ab ab <m>"), reference.encode(words, is_pretokenized=True)
    got = ours.encode("ab ab <m>"), ours.encode(words, is_pretokenized=True)
    words.clear()
    ours.add_tokens(["ab a"])
    ours.enable_truncation(3)
    ours.post_processor.trim_offsets = False
    ours.pre_tokenizer = None
    ours.model = tokenizers.models.WordLevel({"u": 0}, "u")
    assert fields(list(got)) == fields(list(expected))


def test_each_read_gives_a_new_list():
    encoding = load()[1].encode("ab a")
    before = copy.deepcopy(fields(encoding))
    for name in FIELDS[:-1]:
        getattr(encoding, name).clear()
    assert fields(encoding) == before


def test_a_copy_is_independent():
    encoding = load()[1].encode("ab a c")
    copy.copy(encoding).truncate(1)
    copy.deepcopy(encoding).pad(9)
    assert len(encoding) == 4


def test_the_empty_encoding_and_repr():
    assert fields(isotok.Encoding()) == fields(tokenizers.Encoding())
    agree(load(), lambda tok: repr(tok.encode("ab a")))


def test_a_merge_of_thousands():
    def merged(tok):
        first = tok.encode("ab a b")
        first.truncate(2)
        return type(first).merge([first, *tok.encode_batch(["a b"] * 1500)])

    assert agree(load(), merged)["len"] == 4502


def test_indexes_may_be_numpy_but_not_negative():
    encoding = load()[1].encode("ab a")
    assert encoding.token_to_chars(np.int64(1)) == (2, 4)
    with pytest.raises(OverflowError, match="token_index"):
        encoding.token_to_chars(-1)


def test_a_stride_that_is_too_long_is_a_value_error():
    encoding = load()[1].encode("a a a a")
    with pytest.raises(ValueError, match=r"`stride` \(2\) must be less than the 2 tokens"):
        encoding.truncate(2, stride=2)
    assert len(encoding) == 4


def test_words_is_deprecated():
    with pytest.deprecated_call():
        assert load()[1].encode("ab a").words == [0, 1]
