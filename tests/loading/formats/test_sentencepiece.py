import pickle
import random
import sys

import pytest
import zoo
from folders import native_file, sample_texts, write
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import isotok
from isotok.errors import SpecError
from isotok.loading.formats.sentencepiece import (
    BYTE,
    CONTROL,
    NORMAL,
    UNKNOWN,
    UNUSED,
    USER_DEFINED,
    read_sentencepiece,
)

MODELS = ["llama2", "mistral-v3", "yi", "t5", "albert", "llm-jp"]
UNIGRAM, BPE = 1, 2


@pytest.mark.parametrize("name", MODELS)
def test_real_models_encode_and_decode_as_sentencepiece(tmp_path, name):
    path = native_file(tmp_path, f"sentencepiece/{name}.model")
    ours, theirs = isotok.load(path), SentencePieceProcessor(str(path))
    texts = sample_texts([*map(theirs.id_to_piece, range(8)), "[REFERENCE_DOC_1]", "<|im_end|>"])
    texts.append(" ".join(texts))  # long enough for Unigram's sums to be rebased
    expected = theirs.encode(texts, num_threads=1)
    assert [encoding.ids for encoding in ours.encode_batch(texts)] == expected

    rng = random.Random(0)
    plain = [i for i in range(1200) if not theirs.is_control(i)] + [theirs.unk_id()] * 30
    plain += [theirs.piece_to_id("▁")] * 200
    expected += [rng.choices(plain, k=rng.randint(0, 6)) for _ in range(3000)]
    assert ours.decode_batch(expected) == list(map(theirs.decode, expected))
    assert ours.eos_token_id == (None if theirs.eos_id() < 0 else theirs.eos_id())
    assert ours.unk_token_id == theirs.unk_id()


def model(algorithm, pieces, byte_fallback=False, suffix=False, **rules):
    proto = ModelProto()
    proto.trainer_spec.model_type = algorithm
    proto.trainer_spec.byte_fallback = byte_fallback
    proto.trainer_spec.treat_whitespace_as_suffix = suffix
    proto.normalizer_spec.MergeFrom(type(proto.normalizer_spec)(name="test", **rules))
    fallback = [(f"<0x{byte:02X}>", 0, BYTE) for byte in range(256 * byte_fallback)]
    for text, score, kind in [("<unk>", 0, UNKNOWN), ("<s>", 0, CONTROL), *pieces, *fallback]:
        proto.pieces.add(piece=text, score=score, type=kind)
    return proto.SerializeToString()


WORDS = st.text("ab▁é", min_size=2, max_size=4)
SCORES = st.sampled_from([0.0, -0.0, -0.1, -0.2, -0.3, -1.0, -7e4])
SWITCHES = ("byte_fallback", "suffix", "add_dummy_prefix", "remove_extra_whitespaces")


@settings(max_examples=200)
@given(
    st.sampled_from([UNIGRAM, BPE]),
    st.dictionaries(WORDS, st.tuples(SCORES, st.sampled_from([NORMAL] * 6 + [USER_DEFINED]))),
    st.fixed_dictionaries(dict.fromkeys(SWITCHES, st.booleans())),
    st.lists(st.lists(st.sampled_from([*"aabb  ▁é世", "<s>", "<unk>"])).map("".join), min_size=5),
)
def test_made_up_models_with_ties_and_every_switch(algorithm, words, switches, texts):
    pieces = [(char, -1.0, NORMAL) for char in "ab▁é"] + [(w, *rest) for w, rest in words.items()]
    content = model(algorithm, pieces, **switches)
    theirs = SentencePieceProcessor(model_proto=content)
    ours = isotok.Tokenizer(read_sentencepiece(content).spec)
    ours.encode_special_tokens = True
    for text in texts:
        encoding = ours.encode(text)
        assert encoding.ids == theirs.encode(text)
        assert ours.decode(encoding.ids) == theirs.decode(encoding.ids)
        assert len(encoding.offsets) == len(encoding.tokens) == len(encoding)


def test_the_normalizer_is_sentencepieces_on_clusters_and_keeps_offsets(tmp_path):
    path = native_file(tmp_path, "sentencepiece/t5.model")
    ours, theirs = isotok.load(path), SentencePieceProcessor(str(path))
    rng = random.Random(0)
    alphabet = "ae \t\u3000\u0301\u0323\u200b\u200d\x00\x01ｶﾞﬁ´¨㍿\u1112\u1161\u11ab▁"
    for _ in range(3000):
        text = "".join(rng.choices(alphabet, k=rng.randint(1, 7)))
        assert ours.normalizer.normalize_str(text) == theirs.normalize(text)
    text = "  Ｔhe   ﬁrst "
    assert [text[start:end] for start, end in ours.encode(text).offsets] == ["Ｔhe", "   ﬁrst"]


def test_token_bytes_streams_and_copies(tmp_path):
    ours = isotok.load(native_file(tmp_path, "sentencepiece/mistral-v3.model"))
    text = "A[REFERENCE_DOC_1]   \U000f0000 b"
    ids = ours.encode(text).ids
    assert b"".join(map(ours.token_bytes, ids)) == f" {text}".encode()
    stream = isotok.decoders.DecodeStream()
    assert "".join(stream.step(ours, token_id) or "" for token_id in ids) == text
    for twin in (pickle.loads(pickle.dumps(ours)), isotok.Tokenizer.from_str(ours.to_str())):
        assert (twin.encode(text).ids, twin.decode(ids)) == (ids, text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (model(3, []), "a word model"),
        (model(BPE, [], escape_whitespaces=False), "escape_whitespaces"),
        (model(BPE, [("a", 0, NORMAL), ("ab", 0, NORMAL)]), "'b' is in longer pieces only"),
        (model(BPE, [("a", 0, NORMAL), ("aa", 0, UNUSED)]), "unused piece 'aa'"),
        (model(BPE, [("a", 0, NORMAL), ("a", 0, NORMAL)]), r"pieces\[2\]"),
        (model(UNIGRAM, [("a", float("nan"), NORMAL)]), r"pieces\[2\]"),
        (model(UNIGRAM, [("<0x00>", 0, BYTE)]), "256 byte pieces"),
        (model(UNIGRAM, [], precompiled_charsmap=b"\xff" * 8), "shorter than its header"),
    ],
    ids=range(8),
)
def test_what_cannot_run_exactly_is_refused(tmp_path, content, message):
    with pytest.raises(SpecError, match=message):
        isotok.load(write(tmp_path, {"tokenizer.model": content}))


def test_a_cut_file_is_refused(tmp_path):
    content = zoo.read("native/sentencepiece/llama2.model")
    for size in [*range(5000, 5020), len(content) - 1]:
        with pytest.raises(SpecError, match="cut off"):
            isotok.load(write(tmp_path, {"tokenizer.model": content[:size]}))


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "isotok.loading.formats.sentencepiece")
    monkeypatch.setitem(sys.modules, "sentencepiece.sentencepiece_model_pb2", None)
    with pytest.raises(ImportError, match=r"pip install 'isotok\[sentencepiece\]'"):
        isotok.load(write(tmp_path, {"tokenizer.model": model(BPE, [])}))
