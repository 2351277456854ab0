import itertools

import pytest
from corpora import read_rows, write_model

import isotok
from isotok.corpus import records, tokenize_corpus
from isotok.corpus.writing import packing, parquet


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def model(model_folder):
    return isotok.load(model_folder)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(records, "BLOCK_BYTES", 1000)
    for name, value in {"_GROUP_TOKENS": 1024, "_GROUP_ROWS": 16, "_PAGE_TOKENS": 256}.items():
        monkeypatch.setattr(parquet, name, value)
    monkeypatch.setattr(packing, "_FEWEST_TOKENS", 200)
    monkeypatch.setattr(packing, "_WINDOW_TOKENS", 2000)
    monkeypatch.setattr(packing, "_WINDOW_ROWS", 4)


@pytest.fixture
def write(tmp_path):
    def write(name, data):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out" / "train"


@pytest.fixture
def read(model, tmp_path):
    """The documents that a job writes for some inputs."""
    numbers = itertools.count()

    def read(inputs, **options):
        out = tmp_path / "read" / str(next(numbers))
        tokenize_corpus(model, inputs, out, eos=False, **options)
        return [model.decode(row[1:]) for row in read_rows(out)]

    return read
