import pytest

import isotok
from isotok.api.inner import assembly_of
from isotok.api.respelling import Speller
from isotok.spec import Spec, models


def spell(model, token, *forbidden):
    tokenizer = isotok.Tokenizer(Spec(model))
    speller = Speller(assembly_of(tokenizer), set(map(tokenizer.token_to_id, (token, *forbidden))))
    return list(map(tokenizer.id_to_token, speller.spell(tokenizer.token_to_id(token))))


def numbered(tokens):
    return {token: number for number, token in enumerate(tokens.split())}


def test_takes_the_fewest_tokens_that_are_allowed():
    model = models.BPE(numbered("< > e o s eos <eos <eos>"), [])
    assert spell(model, "<eos>") == ["<eos", ">"]
    assert spell(model, "<eos>", "<eos") == ["<", "eos", ">"]


def test_keeps_the_marks_of_a_word():
    pieces = models.WordPiece(numbered("[UNK] ab ##ab a b ##a ##b"))
    assert (spell(pieces, "ab"), spell(pieces, "##ab")) == (["a", "##b"], ["##a", "##b"])
    ends = models.BPE(numbered("a b b</w> ab ab</w>"), [], end_of_word_suffix="</w>")
    assert (spell(ends, "ab"), spell(ends, "ab</w>")) == (["a", "b"], ["a", "b</w>"])


def test_falls_back_on_bytes():
    model = models.BPE(numbered("a aé <0xC3> <0xA9>"), [], byte_fallback=True)
    assert spell(model, "aé") == ["a", "<0xC3>", "<0xA9>"]


@pytest.mark.parametrize(
    "model", [models.BPE(numbered("a ab"), []), models.WordLevel(numbered("a b ab"))]
)
def test_refuses_without_another_spelling(model):
    with pytest.raises(ValueError, match="can write 'ab' only as that token"):
        spell(model, "ab")
