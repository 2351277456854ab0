import gzip
import os
import sqlite3
import sys
import threading
import zipfile

import fsspec
import pyarrow.parquet
import pytest
from corpora import expected_rows, jsonl, make_documents, parquet, read_rows

from isotok.corpus import tokenize_corpus


def test_folders_and_globs_are_read_in_the_order_of_their_paths(model, write, out):
    names = ["b.jsonl", "a/z.jsonl", "a/b/c.jsonl", "[x].jsonl", ".cache/hidden.jsonl"]
    folder = [write(name, jsonl([name])) for name in names[::-1]][-1].parent
    others = [write(name, b"no data") for name in ("README.md", "a/cover.png")]
    (folder / "a/loop").symlink_to(folder)
    inputs = [folder, folder / "a/*.jsonl", folder / "[x].jsonl"]
    manifest = tokenize_corpus(model, inputs, out)
    order = ["[x].jsonl", "a/b/c.jsonl", "a/z.jsonl", "b.jsonl", "a/z.jsonl", "[x].jsonl"]
    assert read_rows(out) == expected_rows(order)
    assert manifest["ignored"] == list(map(str, others))


def test_a_double_star_takes_each_file_once(model, write, out):
    folder = write("a/b/c.txt", b"c").parents[2]
    tokenize_corpus(model, folder / "**", out)
    assert read_rows(out) == expected_rows(["c"])


def test_a_folder_of_source_code_needs_one_option(model, read, write, out):
    code = {"__init__.py": "a", "_vendor/config.json": "b", "test_a.py": "c", "train.py": "d"}
    path = [write(name, text.encode()) for name, text in code.items()][-1]
    for name in ("__pycache__/a.pyc", "a.so", "b.so", "c.so", "d.so"):
        write(name, b"\x7fELF\0\0")
    write("logo.png", b"\x89PNG")
    with pytest.raises(ValueError, match="pass --input-format"):
        read(path)
    assert read(path.parent, input_format="text") == list("abcd")
    skipped = tokenize_corpus(model, path.parent, out, input_format="text")["skipped"]
    assert [bad["path"][-4:] for bad in skipped] == ["a.so", "b.so", "c.so", "d.so", ".png"]


@pytest.mark.parametrize("pattern", ["", "*", "**/*.parquet"])
def test_what_tools_leave_beside_data_is_passed_over(pattern, read, write):
    folder = write("part-0.parquet", parquet(["a"])).parent
    write("_lang=en/part-1.parquet", parquet(["b"]))
    for name in ("_temporary/0/part-0.parquet", "_old.parquet", "x.parquet._COPYING_", "_metadata"):
        write(name, parquet(["no"]))
    for name in ("_SUCCESS", "_delta_log/0.json", "config.json", "_notes.txt", "README.md"):
        write(name, b"{}")
    assert read(folder / pattern) == ["b", "a"]
    assert read(folder / "_temporary") == read(folder / "_o*") == ["no"]


@pytest.mark.parametrize("name", ["checksums.txt", "README_zh.md", "sizes.csv"])
def test_other_text_beside_records_is_asked_about(name, read, write):
    write("data/a.parquet", parquet(["a"]))
    notes = write(name, b"text")
    with pytest.raises(ValueError, match=f"is {name} data.*--input-format parquet"):
        read(notes.parent)
    assert read(notes.parent, input_format="parquet") == ["a"]
    assert read([notes.parent, notes]) == ["a"] + ["text"] * (notes.suffix != ".csv")


def test_a_format_picks_its_files_or_stands_for_all(read, write):
    folder = write("a.log", jsonl("a")).parent
    write("b", jsonl("b"))
    assert read(folder, input_format="jsonl") == ["a", "b"]
    write("c.jsonl", jsonl("c"))
    assert read(folder, input_format="jsonl") == ["b", "c"]


def test_parquet_is_read_under_any_name_and_shards_may_be_empty(read, write):
    names = ("000000_0", "b.parq", "c.parquet.snappy", "d.parquet/part.0")
    folder = [write(name, parquet([name])) for name in names[::-1]][-1].parent
    write("empty.parquet", parquet([]))
    pyarrow.parquet.write_table(pyarrow.table({}), folder / "no-columns.parquet")
    assert read(folder) == list(names)


SPLITS = [
    ("train-00000-of-00001.parquet", "test-00000-of-00001.parquet", "train"),
    ("data/train_sft-00000-of-00001.parquet", "data/train_gen-00000-of-00001.parquet", "train_sft"),
    ("en/dev/a.parquet", "en/training/test.parquet", "validation"),
    ("split=test/0", "split=train/0", "test"),
]


@pytest.mark.parametrize(("wanted", "other", "split"), SPLITS)
def test_splits_are_not_merged_unasked(wanted, other, split, read, write, tmp_path):
    write(wanted, parquet(["a"]))
    write(other, parquet(["b"]))
    folder = tmp_path / "in"
    with pytest.raises(ValueError, match=f"has the splits .*{split}.*--split"):
        read(folder)
    with pytest.raises(ValueError, match="has no split 'x'"):
        read(folder, split="x")
    with pytest.raises(ValueError, match="no input is a folder"):
        read(folder / wanted, split=split)
    assert read(folder, split=split) == ["a"]
    assert sorted(read(folder, split="all")) == ["a", "b"]


def test_datasets_are_read_in_memory_and_as_saved(read, tmp_path):
    datasets = pytest.importorskip("datasets")
    whole = datasets.Dataset.from_dict({"text": list("abcd")})
    splits = datasets.DatasetDict(train=whole.select([3, 1]), extra=whole)
    whole.save_to_disk(tmp_path / "set/train", num_shards=2)  # which the next save leaves behind
    splits.save_to_disk(tmp_path / "set")
    for inputs in (splits, tmp_path / "set"):
        with pytest.raises(ValueError, match="the splits"):
            read(inputs)
        assert read(inputs, split="train") == ["d", "b"]
    upper = whole.with_transform(lambda batch: {"text": [text.upper() for text in batch["text"]]})
    assert read(upper) == list("ABCD")
    for inputs in (whole.to_iterable_dataset(), whole.to_pandas(), whole["text"]):
        assert read(inputs) == list("abcd")


def test_an_iterator_gives_texts_records_or_names(model, read, write, out):
    paths = [write("a.txt", b"a"), write("b.txt", b"b")]
    database = sqlite3.connect(":memory:")  # which allows no other thread
    rows = (text for (text,) in database.execute("VALUES ('a'), ('b')"))
    for inputs in (rows, [{"text": "a"}, "b"], iter(paths), map(str, paths)):
        assert read(inputs) == ["a", "b"]
    database.close()
    with pytest.raises(FileNotFoundError):
        read(iter(["missing.jsonl"]))
    tokenize_corpus(model, iter("ab"), out)
    with pytest.raises(FileExistsError, match="may give other data"):
        tokenize_corpus(model, iter("cd"), out)


@pytest.mark.parametrize("name", ["missing.jsonl", "missing/*.jsonl", "memory://missing/*.txt"])
def test_a_missing_input_is_named(name, model, out):
    with pytest.raises(FileNotFoundError, match="missing"):
        tokenize_corpus(model, name, out)
    assert not out.parent.exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize(
    ("name", "data"),
    [("63", jsonl("ab")), ("63", gzip.compress(jsonl("ab"))), ("a.parquet", parquet(["a", "b"]))],
    ids=["lines", "packed", "parquet"],
)
def test_a_pipe_is_read(name, data, read, tmp_path):
    os.mkfifo(pipe := tmp_path / name)
    threading.Thread(target=pipe.write_bytes, args=(data,), daemon=True).start()
    assert read(pipe) == ["a", "b"]


def test_output_in_the_folder_of_the_inputs_is_not_read(model, write):
    folder = write("a.jsonl", jsonl(["a"])).parent
    for inputs in (folder, folder, folder / "*"):
        tokenize_corpus(model, inputs, folder / "tokens", format="parquet", overwrite=True)
        assert read_rows(folder / "tokens", "parquet") == expected_rows(["a"])


def test_an_input_is_never_replaced(model, write):
    path = write("train.parquet", b"precious")
    with pytest.raises(ValueError, match="is an input"):
        tokenize_corpus(model, path.parent, path.with_suffix(""), format="parquet", overwrite=True)
    assert path.read_bytes() == b"precious"


DOCUMENTS = make_documents(60)
FILES = {"a.jsonl": jsonl(DOCUMENTS[:50]), "b/c.jsonl.gz": gzip.compress(jsonl(DOCUMENTS[50:]))}


@pytest.mark.parametrize(
    "url", ["memory://set", "memory://set/**/*.jsonl*", "file://{}/in", "zip://**::{}/set.zip"]
)
def test_urls_are_read_through_fsspec(url, model, write, tmp_path, out):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name, data in FILES.items():
            fsspec.filesystem("memory").pipe(f"/set/{name}", data)
            archive.writestr(name, data)
            write(name, data)
    tokenize_corpus(model, url.format(tmp_path), out, shard_bytes=3000)
    assert read_rows(out) == expected_rows(DOCUMENTS)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_any_file_name_can_be_in_the_manifest(model, write, out):
    path = write(os.fsdecode(b"caf\xe9.txt"), b"a")
    assert tokenize_corpus(model, path.parent, out)["inputs"][0]["path"] == str(path)
