import io
import pickle
import random

import pytest
import zoo
from folders import native_file, sample_texts, write
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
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
UNIGRAM, BPE, WORD, CHARACTER = 1, 2, 3, 4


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


@settings(max_examples=400)
@given(
    st.sampled_from([UNIGRAM, BPE] * 2 + [WORD, CHARACTER]),
    st.lists(st.sampled_from([NORMAL] * 4 + [None, None, CONTROL, UNUSED]), min_size=4, max_size=4),
    st.dictionaries(WORDS, st.tuples(SCORES, st.sampled_from([NORMAL] * 6 + [USER_DEFINED]))),
    st.fixed_dictionaries(dict.fromkeys(SWITCHES, st.booleans())),
    st.lists(
        st.lists(st.sampled_from([*"aabb  ▁éè世世", "<s>", "<unk>"])).map("".join), min_size=5
    ),
)
def test_made_up_models_with_ties_and_every_switch(algorithm, kinds, words, switches, texts):
    pieces = [(char, -1.0, kind) for char, kind in zip("ab▁é", kinds, strict=True) if kind]
    pieces += [("z", -1.0, NORMAL), *((word, *rest) for word, rest in words.items())]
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
        (model(BPE, [], escape_whitespaces=False), "escape_whitespaces"),
        (model(BPE, [("a", 0, NORMAL), ("aa", 0, UNUSED)]), "unused piece 'aa'"),
        (model(BPE, [("a", 0, NORMAL), ("a", 0, NORMAL)]), r"pieces\[3\]: repeats 'a'"),
        (model(UNIGRAM, [("a", float("nan"), NORMAL)]), r"pieces\[2\]"),
        (model(UNIGRAM, [("<0x00>", 0, BYTE)]), "256 byte pieces"),
        (model(UNIGRAM, [], precompiled_charsmap=b"\xff" * 8), "shorter than its header"),
    ],
    ids=range(6),
)
def test_what_cannot_run_exactly_is_refused(tmp_path, content, message):
    with pytest.raises(SpecError, match=message):
        isotok.load(write(tmp_path, {"tokenizer.model": content}))


def test_a_cut_file_is_refused(tmp_path):
    content = zoo.read("native/sentencepiece/llama2.model")
    for size in [*range(5000, 5020), len(content) - 1]:
        with pytest.raises(SpecError, match="cut off"):
            isotok.load(write(tmp_path, {"tokenizer.model": content[:size]}))


def assert_same(content, texts):
    theirs = SentencePieceProcessor(model_proto=content)
    ours = isotok.Tokenizer(read_sentencepiece(content).spec)
    ours.encode_special_tokens = True
    expected = theirs.encode(texts, num_threads=1)
    saved = isotok.Tokenizer.from_str(ours.to_str())
    saved.encode_special_tokens = True
    for twin in (ours, saved, pickle.loads(pickle.dumps(ours))):
        assert [encoding.ids for encoding in twin.encode_batch(texts)] == expected
        assert twin.decode_batch(expected) == list(map(theirs.decode, expected))
    return ours


@pytest.mark.parametrize("kind", ["char", "word", "bpe", "unigram"])
@pytest.mark.parametrize("byte_fallback", [False, True])
def test_trained_models_with_denormalization_rules(tmp_path, kind, byte_fallback):
    rules = tmp_path / "rules.tsv"
    rules.write_text("61\t41\n74 68 65 20\t3C 3E\n20 2E\t2E\n")
    lines = "\n".join(zoo.documents("english", 30_000)).split(". ")
    written = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=written,
        model_type=kind,
        vocab_size=700,
        hard_vocab_limit=False,
        byte_fallback=byte_fallback,
        user_defined_symbols=["<sep>"],
        denormalization_rule_tsv=str(rules),
        minloglevel=2,
        num_threads=1,
    )
    assert_same(written.getvalue(), [*lines[:50], *sample_texts(["<sep>", "<s>"])[:100]])


def test_a_real_model_with_pieces_appended():
    """As Chinese-LLaMA was made: the new pieces score 0, and some of their parts are missing."""
    proto = ModelProto.FromString(zoo.read("native/sentencepiece/llama2.model"))
    texts = [text[:2000] for text in zoo.documents("chinese", 60_000)]
    known, rng = {piece.piece for piece in proto.pieces}, random.Random(0)
    for text in texts * 100:
        start = rng.randrange(len(text) - 4)
        piece = text[start : start + rng.randint(2, 4)]
        if piece not in known and piece.isalpha():
            known.add(piece)
            proto.pieces.add(piece=piece, score=0)
    ours = assert_same(proto.SerializeToString(), texts)
    assert ours.to_spec().model.bare_chars
    assert ours.get_vocab_size() == len(proto.pieces)


def test_near_ties_are_settled_by_the_running_sum_of_a_long_text():
    """The same word comes out in two ways, as the sum before it is rounded."""
    rng = random.Random(0)
    pieces = [(char, -3.0, NORMAL) for char in "▁abc"]
    for size in (2, 2, 2, 2, 3, 3, 3, 3, 3):
        text = "".join(rng.choices("abc", k=size))
        pieces.append((text, -3.0 * size + rng.choice([1e-4, 1e-3, 2e-3, 1e-2]), NORMAL))
    words = ["".join(rng.choices("abcabcabc世", k=rng.randint(2, 6))) for _ in range(40)]
    texts = [" ".join(rng.choices(words, k=count)) for count in (50, 20_000, 50)]
    ours = assert_same(model(UNIGRAM, {piece[0]: piece for piece in pieces}.values()), texts)
    spellings = {word.strip() for word in " ".join(ours.encode(texts[1]).tokens).split("▁")}
    assert len(spellings - {""}) > len(set(words))
