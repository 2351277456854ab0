import json
import pickle
import random

import tokenizers

import isotok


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
