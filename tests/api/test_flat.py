import numpy as np
import pytest
import tokenizers
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import agree, configured, load, texts, word_lists

import isotok


def columns(tok, batch, column=None, **options):
    """Each row's ids, offsets and word ids: from Encodings for the reference, and else flat."""
    if isinstance(tok, tokenizers.Tokenizer):
        return [(e.ids, e.offsets, e.word_ids) for e in tok.encode_batch(batch, **options)]
    given = batch if column is None else column
    ids, starts, offsets, words = tok.encode_batch_flat(
        given, offsets=True, word_ids=True, **options
    )
    assert (offsets.shape, offsets.dtype, words.dtype) == ((len(ids), 2), np.uint32, np.int32)
    offsets = list(map(tuple, offsets.tolist()))
    words = [None if word == -1 else word for word in words.tolist()]
    rows = [slice(starts[i], starts[i + 1]) for i in range(len(batch))]
    return [(ids[row].tolist(), offsets[row], words[row]) for row in rows]


@settings(max_examples=120)
@given(configured(), st.lists(texts | st.tuples(texts, texts), max_size=4), st.booleans())
def test_offsets_and_word_ids_of_texts_and_pairs(twins, batch, add):
    agree(twins, lambda tok: columns(tok, batch, add_special_tokens=add))


@settings(max_examples=50)
@given(configured(), st.lists(word_lists, max_size=3))
def test_offsets_and_word_ids_of_word_lists(twins, batch):
    agree(twins, lambda tok: columns(tok, batch, is_pretokenized=True))


@settings(max_examples=80)
@given(configured(), st.lists(texts, max_size=4), st.integers(0, 4))
def test_offsets_and_word_ids_of_arrow_arrays(twins, batch, cut):
    pa = pytest.importorskip("pyarrow")
    column = pa.chunked_array([batch[:cut], batch[cut:]], pa.string())
    agree(twins, lambda tok: columns(tok, batch, column))


@pytest.mark.parametrize("name", ["gpt2", "roberta", "t5"])
def test_offsets_and_word_ids_of_real_text(name):
    source, batch = zoo.tokenizer_json(name), zoo.documents("multilingual", 30_000)
    expected = columns(tokenizers.Tokenizer.from_str(source), batch)
    assert columns(isotok.Tokenizer.from_str(source), batch) == expected


def test_only_the_arrays_that_are_asked_for_follow():
    flat = load()[1].encode_batch_flat
    assert flat(["a b"], offsets=True)[2:][0].tolist() == [[0, 1], [1, 2], [2, 3]]
    assert [array.tolist() for array in flat(["a b"], word_ids=True)[2:]] == [[0, 1, 1]]
