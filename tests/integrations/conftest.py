import functools

import pytest
from model_folders import zoo_folder

import isotok


@pytest.fixture(autouse=True)
def _unpatched_afterwards():
    yield
    isotok.unpatch_transformers()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A function from the name of a tokenizer of the zoo to its folder."""
    return functools.cache(lambda name: zoo_folder(name, tmp_path_factory.mktemp(name)))


@pytest.fixture
def load():
    """Returns a stock tokenizer and a patched one, and leaves the patch on."""
    from transformers import AutoTokenizer

    def load_both(path, stages="file", **arguments):
        isotok.unpatch_transformers()
        stock = AutoTokenizer.from_pretrained(path, **arguments)
        isotok.patch_transformers(stages)
        patched = AutoTokenizer.from_pretrained(path, **arguments)
        assert type(patched) is type(stock)
        assert isinstance(patched.backend_tokenizer, isotok.Tokenizer)
        return stock, patched

    return load_both


@pytest.fixture
def logged(caplog):
    return lambda: [record.getMessage() for record in caplog.records if record.name == "isotok"]
