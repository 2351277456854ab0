import json
import pickle
import random
from array import array

import tokenizers

import isotok
from isotok.spec.writing import write_stage
from isotok.vocab.floats import parse_float


def scores(model):
    return [score for _, score in json.loads(model.__getstate__())["vocab"]]


def test_scores_come_back_from_the_parser_of_the_reference():
    rng = random.Random(0)
    numbers = [
        f"-{rng.randrange(10 ** rng.randrange(1, 24))}e{rng.randrange(-40, 5)}" for _ in range(5000)
    ]
    numbers += ["0", "-0.0", "5e-324", "1e-310", "1.7e308", "-3", "-123456789012345678901234567"]
    rows = ",".join(f'["t{i}",{number}]' for i, number in enumerate(numbers))
    source = f'{{"model":{{"vocab":[{rows}]}}}}'
    reference = tokenizers.Tokenizer.from_str(source)
    expected = scores(reference.model)
    # The reference's own output does not survive its parser, so shortest digits would not do.
    assert scores(tokenizers.Tokenizer.from_str(reference.to_str()).model) != expected
    written = isotok.Tokenizer.from_str(source).to_str()
    assert scores(tokenizers.Tokenizer.from_str(written).model) == expected
    assert [row[1] for row in isotok.spec.parse_spec(written).model.vocab] == expected


def test_scores_of_a_model_object_are_kept_exactly():
    rng = random.Random(0)
    vocab = [[f"t{i}", -20 * rng.random()] for i in range(2000)]
    tok = isotok.Tokenizer(tokenizers.models.Unigram(list(map(tuple, vocab)), 0))
    assert pickle.loads(pickle.dumps(tok)).to_spec().model.vocab == vocab


def test_scores_get_the_shortest_digits_where_those_come_back():
    rng = random.Random(1)
    numbers = [rng.uniform(-1, 1) * 2 ** rng.randrange(-9, 23) for _ in range(20_000)]
    numbers += array("f", numbers).tolist() + [round(n, rng.randrange(9)) for n in numbers]
    numbers += [2.0**n * near for n in range(-9, 23) for near in (1, 1 - 2**-53, 1 + 2**-52)]
    model = isotok.spec.models.Unigram([[str(i), n] for i, n in enumerate(numbers)])
    written = json.loads(write_stage(model), parse_float=str)["vocab"]
    for number, (_, digits) in zip(numbers, written, strict=True):
        if parse_float(repr(number)) == number or parse_float(digits) != number:
            assert digits == repr(number)


def test_tokens_are_escaped_as_the_reference_does():
    vocab = {f"{chr(code)}é": code for code in range(130)}
    model = tokenizers.models.WordLevel(vocab, "aé")
    for pretty in False, True:
        assert isotok.Tokenizer(model).to_str(pretty) == tokenizers.Tokenizer(model).to_str(pretty)


def test_a_large_vocabulary_is_written_alike_each_time_and_in_each_layout(tmp_path):
    vocab = {f"token {i}": i * 131 for i in range(60_000)}
    model = tokenizers.models.WordLevel(vocab, "token 0")
    ours, theirs = isotok.Tokenizer(model), tokenizers.Tokenizer(model)
    for number, pretty in enumerate((True, True, False, False, True)):
        for tok in ours, theirs:  # moves the vocabulary within the file
            tok.add_special_tokens([f"token {number}"])
        ours.save(tmp_path / "tokenizer.json", pretty)
        assert (tmp_path / "tokenizer.json").read_text("utf-8") == theirs.to_str(pretty)
    assert json.loads(ours.model.__getstate__())["vocab"] == vocab


def test_numbers_of_every_length_are_written_whole():
    vocab = {f"t{i}": i for n in range(10) for i in (10**n - 1, 10**n, 10**n + 1, 4 * 10**n)}
    assert json.loads(write_stage(isotok.spec.models.WordLevel(vocab, "t0")))["vocab"] == vocab
