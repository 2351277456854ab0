import pickle

import pytest
import tiktoken as reference
from folders import write
from processes import run_python

PLUGIN = """
from tiktoken.load import load_tiktoken_bpe
def letters():
    ranks = load_tiktoken_bpe("letters")
    return {"name": "letters", "pat_str": ".", "mergeable_ranks": ranks, "special_tokens": {}}
ENCODING_CONSTRUCTORS = {"letters": letters}
"""
LIBRARY = """
import tiktoken as tk
from tiktoken import Encoding, get_encoding as get
from tiktoken.model import MODEL_TO_ENCODING
MODEL_TO_ENCODING["mine"] = "letters"
early = Encoding("early", pat_str=".", mergeable_ranks={b"a": 0}, special_tokens={})
"""
CHECKS = """
import pickle, library, tiktoken, tiktoken.core
from isotok import tiktoken as ours
assert tiktoken is library.tk is ours
assert library.Encoding is tiktoken.core.Encoding is ours.Encoding
assert isinstance(library.early, tiktoken.Encoding)
assert library.MODEL_TO_ENCODING is ours.model.MODEL_TO_ENCODING
letters = tiktoken.encoding_for_model("mine")
assert letters is library.get("letters") and type(letters) is ours.Encoding
assert letters.encode("ba") == [1, 0]
with open("pickle", "rb") as file:
    stored = pickle.load(file)
assert type(stored) is ours.Encoding and stored.encode("hello") == [259]
"""


@pytest.mark.parametrize(
    "before", ["pass", "import library", "import sys; sys.modules['tiktoken'] = None"]
)
def test_programs_that_import_tiktoken_get_isotoks(tmp_path, small_arguments, before):
    files = {
        "library.py": LIBRARY,
        "tiktoken_ext/letters.py": PLUGIN,
        "letters": "YQ== 0\nYg== 1\n",
        "pickle": pickle.dumps(reference.Encoding(**small_arguments)),
    }
    program = f"{before}\nimport isotok\nisotok.patch_tiktoken()\nisotok.patch_tiktoken()\n{CHECKS}"
    run_python("-c", program, folder=write(tmp_path, files), TIKTOKEN_CACHE_DIR="")
