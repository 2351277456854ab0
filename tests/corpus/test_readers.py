import bz2
import gzip
import io
import json
import lzma
import re

import pyarrow
import pyarrow.parquet
import pytest
from corpora import expected_rows, jsonl, make_documents, read_rows
from hypothesis import given, settings
from hypothesis import strategies as st

from isotok.corpus import BadRecordError, records, tokenize_corpus
from isotok.corpus.inputs import Input
from isotok.corpus.readers import streams
from isotok.corpus.readers.jsonl import read_jsonl
from isotok.corpus.readers.text import read_text
from isotok.corpus.shards import plan_shards

DOCUMENTS = make_documents(120)
CLEAN = jsonl(DOCUMENTS)
BOM = b"\xef\xbb\xbf"


def zstd(data):
    return pyarrow.compress(data, "zstd", asbytes=True)


def parquet(column, **options):
    sink = io.BytesIO()
    table = pyarrow.table({"id": range(len(column)), "text": column})
    pyarrow.parquet.write_table(table, sink, row_group_size=7, **options)
    return sink.getvalue()


def with_metadata(value):
    return CLEAN.replace(b'{"text"', b'{"meta": %s, "text"' % value)


SAME_DOCUMENTS = {
    "clean.jsonl": CLEAN,
    "raw.JSONL": jsonl(DOCUMENTS, ensure_ascii=False),
    "bom.jsonl": BOM + CLEAN,
    "joined-boms.jsonl": BOM + jsonl(DOCUMENTS[:9]) + BOM + jsonl(DOCUMENTS[9:]),
    "crlf.jsonl": CLEAN.replace(b"\n", b"\r\n"),
    "blank.jsonl": b"\n" + CLEAN.replace(b"\n", b"\n\r\n\n"),
    "spaces.jsonl": CLEAN.replace(b"\n", b" \n \t\n  "),
    "unended.ndjson": CLEAN[:-1],
    "nested.jsonl": with_metadata(b'{"text": 1, "list": [{}]}'),
    "nan.jsonl": with_metadata(b"NaN"),
    "long-number.jsonl": with_metadata(b"9" * 5000),
    "members.json.gz": gzip.compress(BOM + CLEAN[:999]) + gzip.compress(CLEAN[999:]),
    "frames.jsonl.zst": zstd(CLEAN[:999]) + zstd(CLEAN[999:]),
    "streams.jsonl.bz2": bz2.compress(CLEAN[:999]) + bz2.compress(CLEAN[999:]),
    "a.jsonl.xz": lzma.compress(CLEAN),
    "string.parquet": parquet(DOCUMENTS),
    "large.parquet": parquet(pyarrow.array(DOCUMENTS, pyarrow.large_string())),
    "binary.parquet": parquet([text.encode() for text in DOCUMENTS], compression="zstd"),
    "dictionary.parquet": parquet(pyarrow.array(DOCUMENTS).dictionary_encode()),
}


@pytest.mark.parametrize("name", SAME_DOCUMENTS)
def test_every_form_of_a_file_gives_the_same_rows(name, model, write, out, small_blocks):
    data = SAME_DOCUMENTS[name]
    manifest = tokenize_corpus(model, write(name, data), out, shard_bytes=len(data) // 5)
    assert read_rows(out) == expected_rows(DOCUMENTS)
    assert manifest["counts"]["text_bytes"] == len("".join(DOCUMENTS).encode())


BAD_LINES = {
    b'{"text": "cut': "Unterminated string",
    b'{"text": "a"} {"text": "b"}': "Extra data at column 15",
    b'{"text": "a",': "not one JSON object on one line",
    b'{"body": "a"}': "no field 'text' among ['body']",
    b'{"text": null}': "is null, not a string",
    b'{"text": 5}': "is a number, not a string",
    b'{"text": ["a"]}': "is an array, not a string",
    b"[": "an array starts here",
    b'{"text": "a"}\r{"text": "b"}': "lines end in CR alone",
    b"null": "this is null",
    b'{"text": "caf\xe9"}': "not UTF-8 (byte 0xE9)",
    b'{"text": "\\ud800"}': "surrogate",
    b'{"text": "a"}\x00{"text": "b"}': "Extra data",
    b'{"text": ' + b"[" * 200_000: "nested too deeply",
}


@pytest.mark.parametrize("line", BAD_LINES, ids=range(len(BAD_LINES)))
def test_a_bad_line_stops_the_job_or_is_listed(line, model, write, out, small_blocks):
    path = write("a.jsonl", jsonl(DOCUMENTS[:100]) + b"\n" + line + b"\n" + jsonl(DOCUMENTS[100:]))
    with pytest.raises(BadRecordError, match=re.escape(BAD_LINES[line])) as caught:
        tokenize_corpus(model, path, out, shard_bytes=9000)
    assert (caught.value.path, caught.value.line) == (str(path), 102)
    assert not out.with_suffix(".bin").exists()
    manifest = tokenize_corpus(model, path, out, skip_bad=True)
    assert manifest["skipped"] == [{"path": str(path), "line": 102, "cause": caught.value.cause}]
    assert read_rows(out) == expected_rows(DOCUMENTS)


def test_bad_rows_of_parquet_are_counted_over_row_groups(model, write, out):
    rows = [text.encode() for text in DOCUMENTS]
    path = write("a.parquet", parquet([*rows[:50], None, *rows[50:], b"\n\xff"]))
    with pytest.raises(BadRecordError, match="row 51: the column 'text' is null"):
        tokenize_corpus(model, path, out, shard_bytes=3000)
    manifest = tokenize_corpus(model, path, out, shard_bytes=3000, skip_bad=True)
    assert [bad["line"] for bad in manifest["skipped"]] == [51, 122]
    assert read_rows(out) == expected_rows(DOCUMENTS)


DAMAGED = {
    "cut.jsonl.gz": (gzip.compress(CLEAN)[:-20], "cannot be unpacked as gzip"),
    "cut.jsonl.zst": (zstd(CLEAN)[:-20], "cannot be unpacked as zstd"),
    "cut.jsonl.xz": (lzma.compress(CLEAN)[:-20], "cannot be unpacked as xz"),
    "cut.jsonl.bz2": (bz2.compress(CLEAN)[:-20], "cannot be unpacked as bzip2"),
    "empty.jsonl.gz": (b"", "cannot be unpacked as gzip"),
    "plain.jsonl.gz": (CLEAN, "cannot be unpacked as gzip"),
    "cut.parquet": (parquet(DOCUMENTS)[:-20], "cannot be read as Parquet"),
    "numbers.parquet": (parquet([1, 2]), "holds int64, not strings"),
    "wide.jsonl": (CLEAN.decode().encode("utf-16"), "is UTF-16"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_never_skipped(name, model, write, out):
    data, cause = DAMAGED[name]
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        tokenize_corpus(model, write(name, data), out, skip_bad=True)


def test_field_names_the_column(model, write, out):
    inputs = [write("a.jsonl", jsonl(["x"], "body")), write("b.parquet", parquet(["y"]))]
    with pytest.raises(ValueError, match=r"no column 'body' among \['id', 'text'\]"):
        tokenize_corpus(model, inputs, out, field="body")
    tokenize_corpus(model, inputs[0], out, field="body")
    assert read_rows(out) == expected_rows(["x"])


def test_a_text_file_is_one_document_with_its_line_ends(model, write, out, small_blocks):
    texts = ["one\r\ntwo\n", "", "\n".join(DOCUMENTS), "x" * 5000]
    inputs = [write(f"{i}.txt", BOM + text.encode()) for i, text in enumerate(texts)]
    tokenize_corpus(model, inputs, out, shard_bytes=2000)
    assert read_rows(out) == expected_rows(texts)


@pytest.mark.parametrize("place", [10, 9000, 17_990])
def test_a_long_document_with_a_bad_byte_is_skipped_whole(place, model, write, out, small_blocks):
    long = b"the cat sat on a\r\n" * 1000
    spoiled = long[:place] + b"\xff" + long[place:] + b"\xfe"
    path = write("a.txt", b"first\n--\n" + spoiled + b"\n--\n" + long + b"\n--\n\xfd")
    manifest = tokenize_corpus(model, path, out, separator="\n--\n", skip_bad=True)
    assert [bad["line"] for bad in manifest["skipped"]] == [3 + place // 18, 2007]
    assert read_rows(out) == expected_rows(["first", long.decode()])


def spans_of(data, kind, shard_bytes):
    shards = plan_shards([Input("file", len(data), "", kind, None)], shard_bytes, True)
    return [span for shard in shards for span in shard.spans]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(["\n", "\r\n", "\r", "a", "b", "ab", " ", "é"]), max_size=50),
    st.sampled_from(["\n", "\n\n", "aa", "aba", "\na\n", "é", "a\n", "\r\n"]),
    *(st.integers(1, most) for most in (20, 12, 9)),
)
def test_spans_and_blocks_split_text_as_one_pass_does(parts, separator, shard, block, search):
    text = "".join(parts)
    pieces = re.split(separator.replace("\r", "").replace("\n", "\r?\n"), text)
    data, found, lines = text.encode(), [], 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "BLOCK_BYTES", block)
        patch.setattr(streams, "_SEARCH_BYTES", search)
        for span in spans_of(data, "text", shard):
            for each in read_text(io.BytesIO(data), span, separator, lambda text, at: None):
                texts = [text for _, text in each.records()]
                assert each.column().data == "".join(texts).encode()
                found += texts
                lines += each.count_lines()
    assert found == [piece for piece in pieces if piece.strip()]
    assert lines == text.count("\n")


JSON_PARTS = ['{"text":"a"}', '{"text":"b"', ',"x":{}', ',"x":', "{", "}", "[", "]", ",", "null"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from([*JSON_PARTS, *['{"text":"c"}\n', "\n", "\r\n"] * 3]), max_size=9))
def test_arrow_takes_only_blocks_that_json_takes_line_by_line(parts):
    data = "".join(parts).encode()
    for block in read_jsonl(io.BytesIO(data), *spans_of(data, "jsonl", 999), "text"):
        if column := block.column():
            texts = [json.loads(line)["text"] for line in block.data.splitlines() if line]
            assert bytes(column.data).decode() == "".join(texts)
            assert column.offsets.tolist() == list(range(len(texts) + 1))


@pytest.mark.parametrize("name", ["clean.jsonl", "bom.jsonl", "crlf.jsonl", "blank.jsonl"])
def test_usual_files_take_the_quick_way(name):
    data = SAME_DOCUMENTS[name]
    (block,) = read_jsonl(io.BytesIO(data), *spans_of(data, "jsonl", 1 << 20), "text")
    assert len(block.column().offsets) == len(DOCUMENTS) + 1


def test_a_value_over_two_lines_is_not_hidden_by_two_on_one():
    data = b'{"text":"a","x":{}\n}\n{"text":"b"} {"text":"c"}\n'
    (block,) = read_jsonl(io.BytesIO(data), *spans_of(data, "jsonl", 999), "text")
    assert block.column() is None
