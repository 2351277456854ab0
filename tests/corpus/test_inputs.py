import functools
import gzip
import http.server
import os
import threading
import zipfile

import fsspec
import pytest
from corpora import expected_rows, jsonl, make_documents, read_rows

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


def test_input_format_stands_in_for_an_ending(model, write, out):
    path = write("code.py", b"pass")
    for name in (path, path.parent):
        with pytest.raises(ValueError, match="pass --input-format"):
            tokenize_corpus(model, name, out)
    tokenize_corpus(model, path.parent, out, input_format="text")
    assert read_rows(out) == expected_rows(["pass"])


@pytest.mark.parametrize("name", ["missing.jsonl", "missing/*.jsonl", "memory://missing/*.txt"])
def test_a_missing_input_is_named(name, model, out):
    with pytest.raises(FileNotFoundError, match="missing"):
        tokenize_corpus(model, name, out)
    assert not out.parent.exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused(model, tmp_path, out):
    os.mkfifo(tmp_path / "pipe.jsonl")
    with pytest.raises(ValueError, match="not a regular file"):
        tokenize_corpus(model, tmp_path / "pipe.jsonl", out)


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


def test_a_web_server_without_ranges_will_do(model, write, out):
    folder = [write(name, data) for name, data in FILES.items()][-1].parents[1]
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        host = f"me:secret@127.0.0.1:{server.server_port}"
        urls = [f"http://{host}/{name}?signature=secret" for name in FILES]
        try:
            tokenize_corpus(model, urls, out, shard_bytes=3000)
        finally:
            server.shutdown()
    assert "secret" not in out.with_suffix(".manifest.json").read_text()
    assert read_rows(out) == expected_rows(DOCUMENTS)
