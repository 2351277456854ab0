"""`train_new_from_iterator` under the patch."""

import json

import pytest
from generate.samples import PROSE

import isotok
from isotok.training.run import TrainingRun

BATCHES = [PROSE.splitlines()[start::3] for start in range(3)]


@pytest.mark.parametrize("name", ["roberta", "smollm2", "llama2", "bert-uncased", "t5"])
def test_isotok_trains_what_transformers_asks_for(name, load, folder, monkeypatch):
    runs, finish = [], TrainingRun.finish
    monkeypatch.setattr(TrainingRun, "finish", lambda run: runs.append(finish(run)))
    stock, patched = load(folder(name), stages="class")
    options = {"vocab_size": 600, "new_special_tokens": ["<new>"], "show_progress": False}
    ours = patched.train_new_from_iterator(iter(BATCHES), **options)
    isotok.unpatch_transformers()
    theirs = stock.train_new_from_iterator(iter(BATCHES), **options)
    assert len(runs) == 1
    assert isinstance(ours.backend_tokenizer, isotok.Tokenizer)
    assert ours.all_special_ids == theirs.all_special_ids
    files = [json.loads(each.backend_tokenizer.to_str()) for each in (ours, theirs)]
    if name in ("bert-uncased", "t5"):  # the reference's own vary, and Unigram's pieces differ
        assert len(ours(PROSE).input_ids) < 1.02 * len(theirs(PROSE).input_ids)
        for file in files:
            del file["model"]["vocab"]
    assert files[0] == files[1]
