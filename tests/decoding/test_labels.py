import pytest
import zoo
from decoder_cases import (
    BYTE_LEVEL,
    COMMON,
    FALLBACK,
    ID,
    TOKENS,
    UNKNOWN,
    chain,
    decoders,
    metaspace,
    ours,
    replace,
)
from hypothesis import given
from hypothesis import strategies as st

import isotok


@pytest.mark.parametrize(
    ("decoder", "token", "piece"),
    [
        (None, "a", b" a"),
        (BYTE_LEVEL, "Ġa", b" a"),
        (BYTE_LEVEL, "ä¸", b"\xe4\xb8"),
        (BYTE_LEVEL, "<s>", b"<s>"),
        (COMMON["fallback-strip"], "▁a", b" a"),
        (COMMON["fallback-strip"], "▁" * 20, b" " * 20),
        (COMMON["fallback-regex"], "▁a", b" a"),
        (COMMON["fallback-regex"], "<0xE4>", b"\xe4"),
        (COMMON["metaspace"], "▁a", b" a"),
        (COMMON["word-piece"], "a", b" a"),
        (COMMON["word-piece"], "##a", b"a"),
        (COMMON["word-piece"], ".", b"."),
        (COMMON["word-ends"], "a</w>", b"a "),
        (COMMON["ctc"], "a|", b"a "),
        (chain(FALLBACK, metaspace()), "▁a", b" a"),
        (chain(BYTE_LEVEL, replace("</w>", " ")), "a</w>", b"a "),
    ],
)
def test_token_bytes_are_what_a_token_adds_in_the_middle(decoder, token, piece):
    tokenizer = ours(decoder)
    assert tokenizer.token_bytes(ID[token]) == tokenizer.vocab_bytes()[ID[token]] == piece
    assert tokenizer.token_bytes(UNKNOWN) == b""


def test_the_plain_label_goes_to_a_piece_of_the_model_then_to_the_lower_id():
    tokens = ["<0x41>", "A", "▁true", "true", " true", "<0xE4>", "▁new", "▁"]
    tokenizer = ours(COMMON["fallback-strip"], [*tokens, "▁▁", " ▁"], [("▁▁", False)])
    assert [tokenizer.token_label(i) for i in range(11)] == [
        *("<0x41>", "A", " true", "true", " true#4", r"bytes:\xe4", " new", " "),
        *("▁▁", "  ", "<unknown>#10"),
    ]


def test_labels_avoid_tokens_that_look_like_labels():
    tokens = ["▁a", " a", " a#1", "<0xE4>", r"bytes:\xe4", "<unknown>#6"]
    tokenizer = ours(COMMON["fallback"], tokens, ())
    labels = [" a", " a#1#1", " a#1", "<0xE4>", r"bytes:\xe4", "<unknown>#6", "<unknown>#6#6"]
    assert [tokenizer.token_label(i) for i in range(7)] == labels


@given(decoders, st.permutations(TOKENS))
def test_labels_never_collide(decoder, tokens):
    tokenizer = ours(decoder, tokens)
    assert len({tokenizer.token_label(i) for i in range(UNKNOWN)}) == UNKNOWN


@pytest.mark.parametrize("method", ["token_bytes", "token_label"])
@pytest.mark.parametrize(("bad", "error"), [(-1, OverflowError), (1.0, TypeError)])
def test_bad_ids_are_refused(method, bad, error):
    with pytest.raises(error):
        getattr(ours(None), method)(bad)


@pytest.mark.parametrize("name", zoo.NAMES or ["gpt2"])
def test_real_vocabularies_have_unique_labels_and_exact_bytes(name):
    tokenizer = isotok.Tokenizer.from_str(zoo.tokenizer_json(name))
    pieces = tokenizer.vocab_bytes()
    assert len(set(map(tokenizer.token_label, range(len(pieces))))) == len(pieces)

    word = tokenizer.token_to_id("a")
    ids = [i for token_id in range(0, len(pieces), 17) for i in (word, token_id)]
    joined = b"".join(pieces[i] for i in ids[1:]).decode(errors="replace")
    assert tokenizer.decode(ids, skip_special_tokens=False) == tokenizer.decode([word]) + joined
