import io
import json
import struct

import numpy as np
import pyarrow.parquet
import pytest
from corpora import contents, expected_rows, jsonl, make_documents, read_rows

import isotok
from isotok.corpus import read_manifest, tokenize_corpus
from isotok.corpus.writing import flat, formats

FORMATS = ["megatron", "npy", "parquet"]
FINGERPRINT = "sha256:2e5152276c3cc5a5450c41480688eafc7105f49eb97812ec08ef80bae4967904"


def word_model(vocab):
    model = {"type": "WordLevel", "vocab": vocab, "unk_token": "0"}
    document = {"version": "1.0", "pre_tokenizer": {"type": "WhitespaceSplit"}, "model": model}
    return isotok.Tokenizer.from_str(json.dumps(document))


def numbers(count):
    return word_model({str(i): i for i in range(count)})


def test_megatron_files_byte_for_byte(write, out):
    tokenize_corpus(numbers(300), write("a.jsonl", jsonl(["1 2 258", "", "7"])), out, eos=False)
    assert out.with_suffix(".bin").read_bytes() == b"\1\0\2\0\2\1\7\0"
    assert out.with_suffix(".idx").read_bytes() == b"".join(
        [
            b"MMIDIDX\0\0",
            struct.pack("<QB", 1, 8),  # version, type
            struct.pack("<2Q", 3, 4),  # sequences, documents + 1
            struct.pack("<3i", 3, 0, 1),  # lengths in tokens
            struct.pack("<3q", 0, 6, 6),  # offsets in bytes
            struct.pack("<4q", 0, 1, 2, 3),  # each document's first sequence
        ]
    )


def test_npy_files_are_what_numpy_saves(write, out):
    path = write("a.jsonl", jsonl(["1 2", "7"]))
    tokenize_corpus(numbers(300), path, out, format="npy", eos="9")
    arrays = {".npy": np.uint16([1, 2, 9, 7, 9]), ".starts.npy": np.int64([0, 3, 5])}
    for suffix, array in arrays.items():
        np.save(saved := io.BytesIO(), array)
        assert out.with_suffix(suffix).read_bytes() == saved.getvalue()


@pytest.mark.parametrize(
    ("size", "largest", "megatron", "others"),
    [
        (256, 255, "uint16", "uint8"),
        (65_499, 65_498, "uint16", "uint16"),
        (65_500, 65_499, "int32", "uint16"),
        (65_536, 65_535, "int32", "uint16"),
        (10, 65_536, "int32", "uint32"),
    ],
)
def test_integer_types(size, largest, megatron, others, write, tmp_path):
    model = word_model({str(i): i for i in [*range(size - 1), largest]})
    path = write("a.txt", b"1 %d" % largest)
    for kind, dtype in zip(FORMATS, (megatron, others, others), strict=True):
        manifest = tokenize_corpus(model, path, tmp_path / kind, format=kind, eos=False)
        assert (manifest["dtype"], read_rows(tmp_path / kind, kind)) == (dtype, [[1, largest]])
    assert np.load(tmp_path / "npy.npy").dtype == others
    assert pyarrow.parquet.read_schema(tmp_path / "parquet.parquet")[0].type.value_type == others


@pytest.mark.parametrize("kind", FORMATS)
def test_workers_and_shards_do_not_show(kind, model, write, tmp_path, small_blocks, monkeypatch):
    monkeypatch.setattr(flat, "_ROWS_AT_ONCE", 64)
    texts = make_documents(290) + make_documents(10, longest=2000)
    inputs = [write("a.jsonl", jsonl(texts[:280])), write("empty.jsonl", b"")]
    inputs += [write(f"{i}.txt", text.encode()) for i, text in enumerate(texts[280:])]
    for workers, shard_bytes in ((1, None), (2, 20_000), (7, 3000)):
        out = tmp_path / str(workers) / "train"
        tokenize_corpus(model, inputs, out, format=kind, workers=workers, shard_bytes=shard_bytes)
    assert contents(tmp_path / "1") == contents(tmp_path / "2") == contents(tmp_path / "7")
    assert read_rows(out, kind) == expected_rows(texts)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("lengths", [[0], [0, 0, 3, 0] * 99, [1024, 1025, 0, 4096, 300, 1]])
def test_rows_can_be_empty_or_fill_their_pages(lengths, kind, write, out, small_blocks):
    inputs = [write(f"{i}.txt", b"7 " * length) for i, length in enumerate(lengths)]
    tokenize_corpus(numbers(10), inputs, out, format=kind, eos=False)
    assert read_rows(out, kind) == [[7] * length for length in lengths]


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_a_document_too_long_for_the_format_is_refused(name, write, out, small_blocks, monkeypatch):
    monkeypatch.setattr(formats, "INT32_MAX", 2000)
    data = b"1 " * 2000 if name == "a.txt" else jsonl(["1 " * 2000])
    with pytest.raises(ValueError, match=f"{name}: this format holds up to 2,000 tokens"):
        tokenize_corpus(numbers(10), write(name, data), out, format="parquet", eos="9")
    tokenize_corpus(numbers(10), write(name, data), out, format="parquet", eos=False)
    assert read_rows(out, "parquet") == [[1] * 2000]


def first_manifest(path):
    """Version 1, as users have it stored. Add to it, but never change it."""
    counts = {"documents": 2, "tokens": 5, "text_bytes": 4}
    return {
        "format": "isotok-corpus",
        "format_version": 1,
        "isotok_version": "0.1.0",
        "tokenizer": {"name": None, "fingerprint": FINGERPRINT, "vocab_size": 10},
        "options": {"format": "megatron", "field": "text", "separator": None, "skip_bad": True},
        "framing": {"eos_token": "9", "eos_id": 9, "prefix_ids": [], "suffix_ids": [9]},
        "dtype": "uint16",
        "inputs": [
            {"path": str(path), "size": 33, "version": str(path.stat().st_mtime_ns)}
            | {"format": "jsonl", "compression": None}
            | counts
        ],
        "ignored": [],
        "outputs": [{"name": "train.bin", "size": 10}, {"name": "train.idx", "size": 82}],
        "counts": counts | {"skipped": 1},
        "skipped": [
            {
                "path": str(path),
                "line": 3,
                "cause": "no field 'text' among []: --field names another",
            }
        ],
    }


def test_the_manifest_keeps_its_format(write, out):
    path = write("a.jsonl", jsonl(["1 2", "7"]) + b"{}\n")
    manifest = tokenize_corpus(numbers(10), path, out, eos="9", skip_bad=True)
    stored = first_manifest(path)
    assert manifest == read_manifest(out) == stored | {"isotok_version": isotok.__version__}
    out.with_suffix(".manifest.json").write_text(json.dumps(stored))
    assert tokenize_corpus(numbers(10), path, out, eos="9", skip_bad=True) == stored


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "isotok-corpus", "format_version": 3}', "needs a later release"),
        ("[]", "not a manifest"),
        ('{"format"', "not JSON"),
    ],
)
def test_other_manifests_are_refused_and_kept(text, cause, model, write):
    path = write("train.manifest.json", text.encode())
    with pytest.raises(ValueError, match=cause):
        read_manifest(path)
    with pytest.raises(FileExistsError):
        tokenize_corpus(model, write("a.txt", b"a"), path.with_name("train"))
    assert path.read_text() == text
