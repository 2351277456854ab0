"""tiktoken's files and cache folder, with a server on loopback."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import tiktoken.load as reference
from folders import write

import isotok
from isotok import tiktoken
from isotok.cli import main
from isotok.loading import openai
from isotok.loading.formats.encodings import ENCODINGS
from isotok.tiktoken import load


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def server(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize(("first", "second"), [(load, reference), (reference, load)])
def test_the_libraries_find_each_others_downloads(server, tmp_path, first, second):
    write(tmp_path, {"file": b"abc"})
    digest = hashlib.sha256(b"abc").hexdigest()
    assert first.read_file_cached(f"{server}/file", digest) == b"abc"
    (tmp_path / "file").unlink()
    assert second.read_file_cached(f"{server}/file", digest) == b"abc"


def test_an_encoding_is_downloaded_checked_and_mended(
    server, tmp_path, cache, small_arguments, monkeypatch
):
    file = (
        write(tmp_path, {"encodings/r50k_base.tiktoken": b"YQ== 0\n"})
        / "encodings/r50k_base.tiktoken"
    )
    monkeypatch.setattr(openai, "SERVER", server)
    monkeypatch.setattr(tiktoken.registry, "ENCODINGS", {})
    with pytest.raises(ValueError, match="Hash mismatch"):
        tiktoken.get_encoding("r50k_base")
    with pytest.raises(ConnectionError, match=f"404.*put a copy at {cache}"):
        tiktoken.get_encoding("p50k_base")
    assert not cache.exists()

    load.dump_tiktoken_bpe(small_arguments["mergeable_ranks"], str(file))
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    monkeypatch.setitem(ENCODINGS, "r50k_base", ENCODINGS["r50k_base"]._replace(sha256=digest))
    assert tiktoken.encoding_for_model("ada").encode("hello") == [259]
    assert tiktoken.get_encoding("r50k_base") is tiktoken.encoding_for_model("ada")
    (copy,) = cache.iterdir()
    copy.write_bytes(b"damaged")
    with pytest.raises(ConnectionError, match="turned off"):
        openai.rank_file("r50k_base", local_files_only=True)
    assert openai.rank_file("r50k_base") == copy.read_bytes() == file.read_bytes()


def test_the_folder_follows_the_variables(tmp_path, monkeypatch):
    file = str(write(tmp_path, {"file": b"a"}) / "file")
    name = hashlib.sha1(file.encode()).hexdigest()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("DATA_GYM_CACHE_DIR", str(tmp_path / "gym"))
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    assert load.read_file_cached(file) == b"a"
    assert not list(tmp_path.rglob(name))
    for variable, folder in [
        ("TIKTOKEN_CACHE_DIR", "gym"),
        ("DATA_GYM_CACHE_DIR", "data-gym-cache"),
    ]:
        monkeypatch.delenv(variable)
        load.read_file_cached(file)
        assert (tmp_path / folder / name).exists()


def test_a_local_file_that_has_changed_is_read_again(tmp_path):
    file = tmp_path / "ranks"
    for ranks in ({b"a": 0}, {b"b": 7, b"\xff\x00": 1}):
        load.dump_tiktoken_bpe(ranks, str(file))
        assert load.load_tiktoken_bpe(str(file)) == ranks
    file.write_bytes(b"YQ== 0\nYg==\n")
    with pytest.raises(ValueError, match="Error parsing line 2"):
        load.load_tiktoken_bpe(str(file))


@pytest.mark.usefixtures("filled_cache")
def test_gpt2s_two_files():
    files = [
        f"{openai.SERVER}/gpt-2/encodings/main/{name}" for name in ("vocab.bpe", "encoder.json")
    ]
    expected = reference.data_gym_to_mergeable_bpe_ranks(*files)
    assert load.data_gym_to_mergeable_bpe_ranks(*files) == expected


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"(?s)Unknown encoding nope.*o200k_base"):
        tiktoken.get_encoding("nope")


@pytest.mark.usefixtures("filled_cache")
def test_isotok_load_takes_the_names_of_encodings_and_models(capsys):
    assert isotok.load("o200k_base").encode("hello world").ids == [24912, 2375]
    assert isotok.load("gpt-oss-20b").encode("<|start|>").ids == [200006]
    assert main(["count", "gpt-4-turbo", "hello world"]) == 0
    assert capsys.readouterr().out == "2\n"
    with pytest.raises(FileNotFoundError):
        isotok.load("gpt-5.json")
