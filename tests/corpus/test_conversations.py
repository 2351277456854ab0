import io
import json
import os
import subprocess
from itertools import chain

import numpy as np
import pyarrow.parquet
import pytest
from corpora import (
    TEMPLATE,
    contents,
    has_checkpoint,
    jsonl,
    make_conversations,
    read_rows,
    start,
    wait_until,
)

import isotok
from isotok.corpus import BadRecordError, processes, tokenize_corpus

CHATS = make_conversations(150)


def expected(model, chats, tools=None):
    """The ids of each, and the masks."""
    results = [model.encode_chat(chat, tools, return_assistant_tokens_mask=True) for chat in chats]
    return [encoding.ids for encoding, _ in results], [mask for _, mask in results]


def written(out):
    table = pyarrow.parquet.read_table(f"{out}.parquet")
    return table["input_ids"].to_pylist(), table["assistant_masks"].to_pylist()


def as_parquet(records):
    sink = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), sink)
    return sink.getvalue()


def as_lines(records):
    return "\n".join(map(json.dumps, records)).encode()


def turn(role, content, **fields):
    return {"role": role, "content": content, **fields}


@pytest.mark.parametrize("kind", ["megatron", "npy"])
def test_the_mask_is_an_array_beside_the_ids(kind, model, write, out):
    path = write("a.jsonl", jsonl(CHATS, "messages"))
    with pytest.raises(BadRecordError, match="for conversations, pass --chat"):
        tokenize_corpus(model, path, out)
    tokenize_corpus(model, path, out, format=kind, chat=True)
    ids, masks = expected(model, CHATS)
    assert read_rows(out, kind) == ids
    assert np.load(f"{out}.assistant_masks.npy").tolist() == list(chain(*masks))


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_sharegpt_gives_what_openai_does(name, model, write, out):
    call = {"name": "f", "arguments": {"x": 1}}
    turns = [("human", "a"), ("function_call", json.dumps(call)), ("observation", "b")]
    record = {
        "conversations": [{"from": who, "value": text} for who, text in [*turns, ("gpt", "c")]],
        "system": "s",
        "tools": json.dumps([{"name": "f"}]),
    }
    path = write(name, (as_lines if name == "a.jsonl" else as_parquet)([record]))
    tokenize_corpus(model, path, out, format="parquet", chat=True)
    calling = turn("assistant", "", tool_calls=[{"type": "function", "function": call}])
    chat = [turn("system", "s"), turn("user", "a"), calling, turn("tool", "b")]
    assert written(out) == expected(model, [[*chat, turn("assistant", "c")]], [{"name": "f"}])


def test_only_the_nulls_that_a_table_fills_in_are_dropped(model, write, tmp_path, small_blocks):
    def record(name, value):
        call = {"type": "function", "function": {"arguments": {name: value}, "name": "f"}}
        messages = [turn("user", "a"), turn("assistant", "b", tool_calls=[call])]
        return {"messages": messages, "tools": [{"name": "f", "properties": {name: {"of": "x"}}}]}

    def through(inputs):
        options = {"format": "parquet", "chat": True, "overwrite": True, "workers": 1}
        tokenize_corpus(model, inputs, tmp_path / "out", **options)
        return [model.decode(ids) for ids in written(tmp_path / "out")[0]]

    records = [record("x", 1), record("y", "z"), {"messages": CHATS[0], "tools": None}]
    texts = through(write("a.jsonl", as_lines(records)))
    assert through(write("a.parquet", as_parquet(records))) == texts
    assert '{"y": "z"}' in texts[1]
    assert '{"x": null}' in through([record("x", None)])[0]
    datasets = pytest.importorskip("datasets")
    table = datasets.Dataset(pyarrow.Table.from_pylist(records))
    assert through(table) == through(table.to_iterable_dataset()) == texts


BAD = {
    "no assistant token": {"messages": [turn("user", "a")]},
    "has no messages": {"messages": []},
    "no field 'messages'": {"text": "a"},
    "has null, not an array": {"messages": None},
    "from 'alien'": {"messages": [{"from": "alien", "value": "a"}]},
    "not JSON": {"messages": CHATS[0], "tools": "{"},
    "cannot set chat_template": {
        "messages": CHATS[0],
        "chat_template_kwargs": {"chat_template": "{{ 1 }}"},
    },
    "--pack allows 999": {"messages": [turn("user", "a"), turn("assistant", "a " * 999)]},
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_conversations_are_bad_records(cause, model, out):
    records = [{"messages": CHATS[0]}, BAD[cause], CHATS[1]]
    manifest = tokenize_corpus(model, records, out, chat=True, skip_bad=True, pack=999)
    ((line, reason),) = [(bad["line"], bad["cause"]) for bad in manifest["skipped"]]
    assert (line, manifest["counts"]["documents"], cause in reason) == (2, 2, True), reason


def test_packing_keeps_each_conversation_whole(model, write, tmp_path, small_blocks):
    path = write("a.parquet", as_parquet([{"messages": chat} for chat in CHATS]))
    options = {"format": "parquet", "chat": True, "pack": 400, "validation": 0.1}
    for workers in (1, 2):
        tokenize_corpus(model, path, tmp_path / str(workers) / "a", workers=workers, **options)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    found = []
    for name in ("a.validation", "a"):
        rows = pyarrow.parquet.read_table(tmp_path / f"1/{name}.parquet").to_pylist()
        for row in rows:
            assert sum(row["seq_lengths"]) == len(row["input_ids"]) <= 400
            pieces = (
                np.split(row[key], np.cumsum(row["seq_lengths"])[:-1]) for key in list(row)[:2]
            )
            found += [(ids.tolist(), mask.tolist()) for ids, mask in zip(*pieces, strict=True)]
    assert sorted(found) == sorted(zip(*expected(model, CHATS), strict=True))
    assert sum(len(row["input_ids"]) for row in rows) > 0.85 * 400 * len(rows)


def test_the_template_is_part_of_the_job(model_folder, out):
    model = isotok.load(model_folder)
    path = out.parent.parent / "a.jsonl"
    path.write_bytes(jsonl(CHATS[:2], "messages"))
    tokenize_corpus(model, path, out, chat=True)
    model.chat_template = f"!{TEMPLATE}"
    with pytest.raises(FileExistsError, match="the chat template has changed"):
        tokenize_corpus(model, path, out, chat=True)
    with pytest.raises(ValueError, match="needs a model with a chat template"):
        tokenize_corpus(isotok.Tokenizer(model), path, out, chat=True)


def test_a_worker_that_dies_stops_the_job(model, write, out, small_blocks, monkeypatch):
    monkeypatch.setattr(processes, "_START", "raise SystemExit(3)")
    monkeypatch.setattr(processes, "serve", lambda encoder: os._exit(3))
    with pytest.raises(ChildProcessError, match="a worker has ended with status 3"):
        tokenize_corpus(model, iter(CHATS), out, chat=True, workers=2)


@pytest.mark.skipif(os.name == "nt", reason="waits for the end of an inherited pipe")
def test_resumes_after_kill_and_leaves_no_process(model_folder, write, out, tmp_path):
    path = write("a.jsonl", jsonl(CHATS, "messages") * 30)
    command = ("isotok", "corpus", model_folder, path, "--out", out, "--chat", "--pack", 999)
    with start(*command, "--shard-bytes", 20_000, "--workers", 2, stderr=subprocess.PIPE) as job:
        wait_until(lambda: has_checkpoint(out), job)
        job.kill()
        assert job.communicate(timeout=120)[1] == ""
    assert list(contents(out.parent)) == ["train.isotok-partial"]
    for place in (out, tmp_path / "fresh" / out.name):
        tokenize_corpus(model_folder, path, place, chat=True, pack=999, workers=1)
    assert contents(out.parent) == contents(tmp_path / "fresh")
