import json
from collections import Counter

import pytest
import tokenizers

from isotok import Tokenizer

MERGES = [["a", "b"], ["c", "d"], ["ab", "cd"], ["b", "c"], ["a", "bc"]]
TOKENS = [*"abcd ", *map("".join, MERGES)]
DRAWS = 20_000


def spec(dropout):
    vocab = {token: number for number, token in enumerate(TOKENS)}
    model = {"type": "BPE", "vocab": vocab, "merges": MERGES, "dropout": dropout}
    return json.dumps({"model": model, "pre_tokenizer": {"type": "WhitespaceSplit"}})


@pytest.mark.parametrize(("dropout", "tokens"), [(0.0, ["abcd"]), (1.0, [*"abcd"])])
def test_the_extremes_are_certain(dropout, tokens):
    assert Tokenizer.from_str(spec(dropout)).encode("abcd " * 50).tokens == tokens * 50


@pytest.mark.parametrize("dropout", [0.1, 0.6])
@pytest.mark.parametrize("in_one_text", [False, True])
def test_each_split_is_as_likely_as_in_the_reference(dropout, in_one_text):
    def splits(library):
        tokenizer = library.from_str(spec(dropout))
        texts = ["abcd " * DRAWS] if in_one_text else ["abcd"] * DRAWS
        tokens = [token for row in tokenizer.encode_batch(texts) for token in row.tokens]
        return Counter(" ".join(tokens).replace("d ", "d\n").splitlines())

    expected, actual = splits(tokenizers.Tokenizer), splits(Tokenizer)
    assert actual.total() == DRAWS
    for split in expected | actual:  # 0.035 is at least seven standard deviations
        assert abs(expected[split] - actual[split]) < 0.035 * DRAWS, split
    assert len(actual) >= 5


def test_calls_differ_but_the_fields_of_one_agree():
    tokenizer = Tokenizer.from_str(spec(0.5))
    text = "abcd dcab " * 40
    encodings = [tokenizer.encode(text) for _ in range(5)]
    assert len({tuple(encoding.ids) for encoding in encodings}) == 5
    for encoding in encodings:
        assert [TOKENS[number] for number in encoding.ids] == encoding.tokens
        assert [text[start:end] for start, end in encoding.offsets] == encoding.tokens
