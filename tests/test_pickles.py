import json
import lzma
import pickle
import pickletools
import random
import subprocess
import sys
from pathlib import Path

import pytest
import zoo
from stored import make

import isotok
from isotok import pickles

STORED = sorted((Path(__file__).parent / "stored").glob("*.xz"))
CHAT = [{"role": "user", "content": "ab"}]
FIELDS = ("ids", "tokens", "offsets", "word_ids", "type_ids", "attention_mask", "sequence_ids")


def of_encoding(encoding):
    return [[getattr(each, name) for name in FIELDS] for each in (encoding, *encoding.overflowing)]


def observed(name, value):
    match name:
        case "tokenizer" | "unigram":
            return value.to_str(), of_encoding(value.encode("aaa NEW<s>ab"))
        case "model":
            return value.to_str(), value.eos_token_id, value.encode_chat(CHAT).ids
        case "encoding":
            return of_encoding(value)
        case "stream":
            return value.step(isotok.Tokenizer.from_str(json.dumps(make.FILE)), [2, 4])
        case "view" | "model view":
            return value.__getstate__()
        case "token":
            return value.as_tuple()
        case "patched":
            return value("abé").input_ids, value.get_vocab(), list(value._merges), value._vocab
    return value


@pytest.fixture(scope="module")
def expected():
    return {name: (type(each), observed(name, each)) for name, each in make.objects().items()}


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_stored_pickles_open_and_can_be_pickled_again(path, expected):
    stored = pickle.loads(lzma.decompress(path.read_bytes()))
    assert {name for name, _ in stored} == set(expected)
    for name, data in stored:
        for value in pickle.loads(data), pickle.loads(pickle.dumps(pickle.loads(data))):
            assert (type(value), observed(name, value)) == expected[name], name


def test_what_released_versions_stored_opens_in_a_new_process():
    script = zoo.shared_path("released/check.py")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_pickle_names_only_the_entry_point():
    for name, data in make.pickles([2]):
        found = {arg for op, arg, _ in pickletools.genops(data) if op.name == "GLOBAL"}
        assert {each for each in found if "isotok" in each} == {"isotok.pickles restore"}, name


def test_each_stable_name_is_where_the_table_says():
    for name, home in pickles.HOMES.items():
        kind = pickles.find(name)
        assert f"{kind.__module__}.{kind.__qualname__}" == home


def test_a_newer_format_is_refused():
    with pytest.raises(ValueError, match="newer isotok"):
        pickles.restore(pickles.VERSION + 1, "Tokenizer")


def test_equal_tokenizers_give_the_same_bytes():
    shuffled = make.FILE["model"] | {"vocab": dict(reversed(make.VOCAB.items()))}
    first = isotok.Tokenizer.from_str(json.dumps(make.FILE))
    second = isotok.Tokenizer.from_str(json.dumps(make.FILE | {"model": shuffled}, indent=1))
    for tokenizer in first, second:
        tokenizer.add_special_tokens(["<s>", "</s>"])
        tokenizer.enable_padding(pad_token="<s>")
    data = pickle.dumps(first)
    first.decode(first.encode("ab").ids), first.get_vocab(), first.model.tokenize("a")
    others = first, second, pickle.loads(data), isotok.Tokenizer.from_str(first.to_str())
    assert {pickle.dumps(other) for other in others} == {data}


@pytest.mark.parametrize("name", ["tokenizer", "unigram"])
def test_damaged_buffers_are_refused_or_give_a_tokenizer_that_works(name):
    restore, (version, kind, *buffers) = make.objects()[name]._state.assembly.__reduce__()
    rng, refused = random.Random(0), 0
    for _ in range(1500):
        damaged = [bytearray(buffer) for buffer in buffers]
        target = rng.choice([buffer for buffer in damaged if buffer])
        at = rng.randrange(len(target))
        target[at : at + rng.choice([1, 1, 1, 4])] = [rng.choice([0, 1, 2, 5, 0x80, 0xFF])]
        try:
            assembly = restore(version, kind, *map(bytes, damaged))
        except ValueError:
            refused += 1
        else:
            assert all(assembly.model.token_to_id(t) is not None for t in assembly.model.vocab())
    assert refused > 750
